"""How often the leaderboard's intervals and rank ranges hold the truth, and what they cost."""

import sys
from time import process_time

import numpy as np
from tabulate import tabulate

from arena.ratings.skill.updates import Skill
from arena.ratings.standings import standings
from tests.ratings.trials import MIXED, copies_separated, leads_covered, rates
from tests.simulation import Field, simulate

CASES = [
    ("2 and house bots", Field(2, neighbour=0.1), (1, 10, 100)),
    ("5", Field(5, neighbour=0.1), (1, 10, 100)),
    ("5, one board a match", Field(5, boards=1), (5, 50)),
    ("6", Field(6, **MIXED), (4, 12, 63)),
    ("7", Field(7, **MIXED), (10, 21, 115)),
    ("8", Field(8, **MIXED), (16, 56, 300)),
    ("10", Field(10, **MIXED), (10, 21, 500)),
    ("30", Field(30, **MIXED), (30, 57, 1000)),
    ("10, nearly equal", Field(10, strength=0.005), (10, 21, 500)),
    ("8, large table effects", Field(8, table=0.3), (16, 40, 300)),
    ("10, large table effects", Field(10, table=0.3), (10, 21, 500)),
    ("30, large table effects", Field(30, table=0.3), (30, 57, 1000)),
    ("10, large pair effects", Field(10, pair=0.15), (10, 21, 500)),
    ("30, large pair effects", Field(30, pair=0.15), (30, 57, 1000)),
    ("7, not zero-sum", Field(7, zero_sum=False, **MIXED), (10, 21, 115)),
    ("10, not zero-sum", Field(10, zero_sum=False, **MIXED), (21, 28, 500)),
    ("30, not zero-sum", Field(30, zero_sum=False, **MIXED), (45, 57, 1000)),
    ("12 at two seats", Field(12, seats=2, pair=0.1), (30, 66, 300)),
]


def milliseconds(field, matches, rng):
    arrays, _ = simulate(field, matches, rng)
    times = []
    for _ in range(5):
        start = process_time()
        standings(arrays, [Skill(bot, 0) for bot in range(field.bots)])
        times.append(process_time() - start)
    return 1000 * min(times)


def main(trials):
    rng = np.random.default_rng(1)
    rows = []
    for name, field, lengths in CASES:
        results = 100 * np.array([rates(field, matches, trials, rng) for matches in lengths])
        cells = [" / ".join(f"{rate:.1f}" for rate in column) for column in results.T]
        rows.append([name, " / ".join(map(str, lengths)), *cells])
    headers = ["Bots", "Matches", "Money covered, %", "Rank covered, %", "Interval given, %"]
    print(tabulate(rows, headers, "github"))


def other_figures(trials):
    rng = np.random.default_rng(1)
    for bots, matches in (2, 10), (5, 10), (10, 21), (30, 57):
        share = copies_separated(Field(bots), matches, trials, rng)
        print(f"Two copies separated among {bots} bots after {matches} matches: {share:.1%}")
    for bots, matches in (2, 1), (5, 10), (10, 21), (30, 57):
        share = leads_covered(Field(bots, neighbour=0.1 * (bots > 5)), matches, trials // 2, rng)
        print(f"Leads in versus covered, {bots} bots and {matches} matches: {share:.1%}")
    for bots, matches in (30, 200), (30, 20_000), (300, 6_000):
        took = milliseconds(Field(bots), matches, rng)
        print(f"standings() on {bots} bots and {matches:,} matches: {took:.0f} ms")


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    main(trials)
    other_figures(trials)
