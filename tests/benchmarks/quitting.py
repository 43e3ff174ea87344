"""The most that any kind of quitter gains in each figure, against the same bot playing on."""

import sys
from collections import defaultdict
from itertools import product

import numpy as np
from tabulate import tabulate

from tests.ratings.trials import MIXED, QUITTERS, quitting_gains
from tests.simulation import SimulatedField

CASES = [
    (SimulatedField(2, seats=2), 40),
    (SimulatedField(5), 10),
    (SimulatedField(10, **MIXED), 100),
    (SimulatedField(6, seats=2, zero_sum=False), 90),
]
DEFAULTS = (-0.5, 0, 0.5)
"""How much more than the quitter the default actions score."""


def main(trials, forfeit):
    rng = np.random.default_rng(6)
    table = defaultdict(list)
    for default in DEFAULTS:
        gains_by_figure = defaultdict(list)
        for (field, matches), quitter in product(CASES, QUITTERS.values()):
            by_figure = quitting_gains(field, matches, quitter, default, trials, rng, forfeit)
            for figure, gains in by_figure.items():
                gains_by_figure[figure].append(gains[~np.isnan(gains)])
        for figure, cases in gains_by_figure.items():
            table[figure] += [
                max(gains.mean() for gains in cases),
                100 * np.mean(np.concatenate(cases) > 1e-9),
            ]
    headers = ["Figure"]
    for default in DEFAULTS:
        headers += [f"Default {default:+}: largest mean gain", "Gained, %"]
    print(tabulate([[figure, *row] for figure, row in table.items()], headers, "github", ".3f"))


if __name__ == "__main__":
    for forfeit in sys.argv[2:] or ("match", "game"):
        print(f"\nWhere a forfeit costs the {forfeit}:\n")
        main(int(sys.argv[1]) if sys.argv[1:] else 30, forfeit)
