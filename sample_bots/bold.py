"""Steady, but it bids lighter."""

from protocol import run
from sample_bots.steady import Steady


class Bold(Steady):
    daring = 1.0


if __name__ == "__main__":
    run(Bold, batch=True)
