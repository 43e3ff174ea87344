"""How often `run --until-settled` stops on a table that claims something false, and when."""

import sys

import numpy as np
from tabulate import tabulate

from tests.ratings.trials import MARGIN, MATCHES_TO_SETTLE, settling_runs
from tests.simulation import SimulatedField

CASES = [
    ("2, equal", SimulatedField(2), 0),
    ("2, the margin apart", SimulatedField(2), MARGIN),
    ("5, equal", SimulatedField(5, neighbour=0.1), 0),
    ("5, each the margin apart", SimulatedField(5, neighbour=0.1), MARGIN),
    ("5, each 0.3 apart", SimulatedField(5, neighbour=0.1), 0.3),
    ("10, each the margin apart", SimulatedField(10, neighbour=0.1), MARGIN),
]


def main(trials):
    rng = np.random.default_rng(3)
    rows = []
    for name, field, step in CASES:
        done, wrong, matches = settling_runs(field, step, trials, rng)
        rows.append([name, 100 * done, 100 * wrong, matches])
    headers = [
        "Bots",
        f"Settled within {MATCHES_TO_SETTLE:,} matches, %",
        "Misleading, %",
        "Matches",
    ]
    print(tabulate(rows, headers, "github", floatfmt=("", ".1f", ".1f", ".0f")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
