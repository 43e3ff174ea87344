"""How often a duel that is looked at after every match ends in the wrong verdict, and when."""

import sys
from collections import Counter

import numpy as np
from tabulate import tabulate

from tests.simulation import duel

MARGIN = 0.05
BOARDS = 5
MATCHES = 2000


def smooth(spread):
    return lambda rng, gap, shape: rng.normal(gap, spread, shape)


def rare(size, rate):
    """Zero but on a few boards, where it is +size or -size."""

    def draw(rng, gap, shape):
        share = max(rate, abs(gap) / size)
        signs = np.where(rng.random(shape) < (1 + gap / size / share) / 2, 1, -1)
        return size * signs * (rng.random(shape) < share)

    return draw


def lopsided(size, rate):
    """A small steady loss, made up for by a rare large gain."""
    return lambda rng, gap, shape: gap + size * ((rng.random(shape) < rate) - rate)


def by_match(rng, gap, shape):
    """Half the variance is common to the boards of a match."""
    return rng.normal(gap, 0.2, shape) + rng.normal(0, 0.2, (shape[0], 1))


DIFFERENCES = {
    "normal, deviation 0.15": smooth(0.15),
    "normal, deviation 0.5": smooth(0.5),
    "alike within a match": by_match,
    "0, or 0.4 on 13% of boards": rare(0.4, 0.125),
    "0, or 1 on 5%": rare(1, 0.05),
    "0, or 2 on 2.5%": rare(2, 0.025),
    "steady loss, gain of 1 on 4%": lopsided(1, 0.04),
    "steady loss, gain of 2 on 4%": lopsided(2, 0.04),
    "0, or 5 on 1% (beyond the limit)": rare(5, 0.01),
}


def duels(differences, gap, trials, rng, margin=MARGIN, matches=MATCHES):
    """The share of each verdict, and the mean number of boards."""
    verdicts, boards = Counter(), 0
    for _ in range(trials):
        b = rng.normal(0, 0.3, (matches, BOARDS))
        test = duel(b + differences(rng, gap, b.shape), b, margin)
        verdicts[test.verdict] += 1
        boards += test.boards
    return Counter({verdict: n / trials for verdict, n in verdicts.items()}), boards / trials


def main(trials):
    rng = np.random.default_rng(2)
    rows = []
    for name, differences in DIFFERENCES.items():
        level, level_boards = duels(differences, 0, trials, rng)
        apart, apart_boards = duels(differences, MARGIN, trials, rng)
        wrong = level["better"] + level["worse"]
        rows.append([name, 100 * wrong, level_boards, 100 * apart["equal"], apart_boards])
    headers = ["A minus B on a board", "Gap 0: better or worse, %", "Boards"]
    headers += ["Gap 0.05: equal, %", "Boards"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".1f", ".0f", ".1f", ".0f")))
    endless, _ = duels(smooth(0.3), 0, trials, rng, margin=0)
    wrong = endless["better"] + endless["worse"]
    print(f"No margin, equal bots, {MATCHES * BOARDS:,} boards: better or worse {wrong:.1%}")
    for name, spread, gap in ("Identical bots", 0, 0), ("A gap of 2", 0.5, 2):
        verdicts, boards = duels(smooth(spread), gap, trials, rng)
        print(f"{name}: {dict(verdicts)} after {boards:.0f} boards")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
