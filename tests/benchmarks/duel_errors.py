"""How often a duel that is looked at after every match ends in the wrong verdict, and when."""

import sys

import numpy as np
from tabulate import tabulate

from tests.ratings.trials import (
    DIFFERENCES,
    DUEL_BOARDS,
    DUEL_MATCHES,
    MARGIN,
    duels,
    head_to_head,
    smooth,
)


def main(trials, growth):
    rng = np.random.default_rng(2)
    rows = []
    for name, differences in DIFFERENCES.items():
        level, level_boards = duels(differences, 0, trials, rng, growth=growth)
        apart, apart_boards = duels(differences, MARGIN, trials, rng, growth=growth)
        wrong = level["better"] + level["worse"]
        rows.append([name, 100 * wrong, level_boards, 100 * apart["equal"], apart_boards])
    headers = ["A minus B on a board", "Gap 0: better or worse, %", "Boards"]
    headers += ["Gap 0.05: equal, %", "Boards"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".1f", ".0f", ".1f", ".0f")))
    endless, _ = duels(smooth(0.3), 0, trials, rng, margin=0, growth=growth)
    wrong = endless["better"] + endless["worse"]
    print(
        f"No margin, equal bots, {DUEL_MATCHES * DUEL_BOARDS:,} boards: better or worse {wrong:.1%}"
    )
    for name, spread, gap in ("Identical bots", 0, 0), ("A gap of 2", 0.5, 2):
        verdicts, boards = duels(smooth(spread), gap, trials, rng, growth=growth)
        print(f"{name}: {dict(verdicts)} after {boards:.0f} boards")


def two_seats(trials, growth):
    rng = np.random.default_rng(2)
    for draws in 0.8, 0.95, 0.98:
        level, boards = head_to_head(draws, 0, trials, rng, growth=growth)
        apart, _ = head_to_head(draws, MARGIN, trials, rng, growth=growth)
        print(
            f"Head to head, {draws:.0%} draws: better or worse at gap 0 "
            f"{level['better'] + level['worse']:.1%}, after {boards:.0f} boards; "
            f"equal at gap {MARGIN} {apart['equal']:.1%}"
        )


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    for growth in (10, 3, 1):
        print(f"Matches that grow {growth}-fold")
        main(trials, growth)
        two_seats(trials // 2, growth)
