"""The hands that fresh deals take for an interval as narrow as duplicate deals give.

It plays real Racehorse. The hands needed grow with the variance of a board's score, and fresh deals
are the same games regrouped: each leg's game is taken from a different board.
"""

import sys

import numpy as np
from tabulate import tabulate

from arena.games import Chance
from arena.scheduling.schedule import Schedule
from tests.simulation import play_board, steady

TABLES = {
    "close: daring 0, 0.1, 0.2, 0.3 and 0.4": (0, 0.1, 0.2, 0.3, 0.4),
    "mixed: daring -0.5, 0, 0.25, 0.5 and 1": (-0.5, 0, 0.25, 0.5, 1),
}
SEATS = 5
RESAMPLES = 1000


def price(payoffs):
    """The variance of a board's score with fresh deals, over that with duplicate ones.

    `payoffs` is [boards, legs, positions].
    """
    duplicate = payoffs.mean(axis=1).var(axis=0, ddof=1).mean()
    fresh = payoffs.var(axis=0, ddof=1).mean() / SEATS
    return fresh / duplicate


def main(boards):
    rng = np.random.default_rng(5)
    orders = Schedule(SEATS, SEATS, Chance("fresh")).seating(0, boards)
    rows = []
    for name, darings in TABLES.items():
        bots = [steady(daring) for daring in darings]
        payoffs = np.array([play_board(bots, order, seed) for seed, order in enumerate(orders)])
        resampled = [price(rng.choice(payoffs, boards)) for _ in range(RESAMPLES)]
        rows.append([name, price(payoffs), *np.quantile(resampled, [0.025, 0.975])])
    print(tabulate(rows, ["Table", "Times the hands", "Low", "High"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
