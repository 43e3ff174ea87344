"""How far the order of the matches moves a rating, after one pass and after the revisit."""

from time import process_time

import numpy as np
from tabulate import tabulate

from arena.ratings.skill.revisit import revisit
from tests.simulation import SimulatedField, fold, simulate

CASES = [
    ("5 at two seats, no luck", SimulatedField(5, seats=2, luck=0), 10),
    ("10 at two seats, no luck", SimulatedField(10, seats=2, luck=0), 900),
    ("30, no luck", SimulatedField(30, luck=0), 57),
    ("30", SimulatedField(30), 57),
    ("30", SimulatedField(30), 400),
]


def main():
    rng = np.random.default_rng(11)
    rows = []
    for name, field, matches in CASES:
        arrays, _ = simulate(field, matches, rng)
        once, again = [], []
        for _ in range(3):
            shuffled = arrays.select(rng.permutation(matches))
            folded = fold(shuffled)
            start = process_time()
            revisited = revisit(shuffled, folded)
            seconds = process_time() - start
            once.append([skill.rating for skill in folded])
            again.append([skill.rating for skill in revisited])
        spreads = [np.ptp(ratings, axis=0).max() for ratings in (once, again)]
        rows.append([name, matches, *spreads, seconds, 1000 * seconds / matches])
    headers = ["Bots", "Matches", "Spread, one pass", "Revisited", "CPU s", "ms a match"]
    print(tabulate(rows, headers, "github", ".2f"))


if __name__ == "__main__":
    main()
