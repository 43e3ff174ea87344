"""How often `run --until-settled` stops on a table that claims something false, and when."""

import sys
from itertools import pairwise

import numpy as np
from tabulate import tabulate

from arena.ratings.standings import settled, standings
from tests.simulation import Field, by_mean, first, simulate

MARGIN = 0.05
MATCHES = 4000
CASES = [
    ("2, equal", Field(2), 0),
    ("2, the margin apart", Field(2), MARGIN),
    ("5, equal", Field(5, neighbour=0.1), 0),
    ("5, each the margin apart", Field(5, neighbour=0.1), MARGIN),
    ("5, each 0.3 apart", Field(5, neighbour=0.1), 0.3),
    ("10, each the margin apart", Field(10, neighbour=0.1), MARGIN),
]


def stop(arrays):
    """The first prefix that is settled, looking after every match at first and then every 10%."""
    matches = 1
    while matches <= len(arrays.tables):
        prefix = first(arrays, matches)
        if settled(prefix, by_mean(prefix), MARGIN):
            return prefix
        matches += max(1, matches // 10)
    return None


def misleads(arrays, truth):
    """Is either thing that the stop may be read as saying of two neighbours false?

    A gap seen to be over half the margin can only have been settled as separated, and one under
    half only as within the margin.
    """
    for upper, lower in pairwise(standings(arrays, by_mean(arrays))):
        seen, true = upper.payoff - lower.payoff, truth[upper.bot] - truth[lower.bot]
        wrong_way = seen * true < 1e-12
        too_far = abs(true) > MARGIN - 1e-12
        if wrong_way if abs(seen) > MARGIN / 2 else too_far:
            return True
    return False


def runs(field, step, trials, rng):
    """The shares of runs that settled and that misled, and their mean length."""
    lengths, wrong = [], 0
    # With house bots the two are always at one table, so their gap is that of their strengths.
    spacing = step * (1 if field.bots <= field.seats else (1 - 1 / field.bots) / 0.8)
    for _ in range(trials):
        arrays, truth = simulate(field, MATCHES, rng, spacing * np.arange(field.bots))
        if prefix := stop(arrays):
            lengths.append(len(prefix.tables))
            wrong += misleads(prefix, truth)
    return len(lengths) / trials, wrong / trials, np.mean(lengths)


def main(trials):
    rng = np.random.default_rng(3)
    rows = []
    for name, field, step in CASES:
        done, wrong, matches = runs(field, step, trials, rng)
        rows.append([name, 100 * done, 100 * wrong, matches])
    headers = ["Bots", f"Settled within {MATCHES:,} matches, %", "Misleading, %", "Matches"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".1f", ".1f", ".0f")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
