"""How often the leaderboard's intervals and rank ranges hold the truth, and what they cost."""

import sys
from time import process_time

import numpy as np
from tabulate import tabulate

from arena.ratings.skill import Skill
from arena.ratings.standings import standings
from tests.simulation import Field, simulate

MIXED = {"pair": 0.03, "table": 0.05, "neighbour": 0.1}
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
    ("5, one forfeits 30%", Field(5, forfeits=0.3), (10, 100)),
    ("10, one forfeits 30%", Field(10, forfeits=0.3, **MIXED), (21, 500)),
]


def rates(field, matches, trials, rng):
    """The shares of intervals and of rank ranges that are right, and of bots that have them."""
    money, ranks = [], []
    for _ in range(trials):
        arrays, truth = simulate(field, matches, rng)
        for row in standings(arrays, _by_money(arrays)):
            if row.payoff_low is not None:
                money.append(row.payoff_low <= truth[row.bot] <= row.payoff_high)
                ranks.append(row.rank_low <= 1 + sum(truth > truth[row.bot]) <= row.rank_high)
    return np.mean(money), np.mean(ranks), len(money) / (trials * field.bots)


def copies_separated(field, matches, trials, rng):
    """How often the rank ranges of two copies of a bot do not overlap."""
    separated = 0
    for _ in range(trials):
        # The rest are far off, so that only the copies' own comparison can join their ranges.
        strengths = np.append([0, 0], 3.0 * np.arange(1, field.bots - 1))
        arrays, _ = simulate(field, matches, rng, strengths)
        upper, lower = (row for row in standings(arrays, _by_money(arrays)) if row.bot < 2)
        separated += upper.rank_high < lower.rank_low
    return separated / trials


def _by_money(arrays):
    """Ratings in the money's own order: any other could only widen the rank ranges."""
    rows = standings(arrays, [Skill(0, 0)] * arrays.bots)
    return [Skill(row.payoff or 0, 0) for row in rows]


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
    for bots, matches in (2, 10), (5, 10), (10, 21), (30, 57):
        share = copies_separated(Field(bots), matches, trials, rng)
        print(f"Two copies separated among {bots} bots after {matches} matches: {share:.1%}")
    for bots, matches in (30, 200), (30, 20_000), (300, 6_000):
        took = milliseconds(Field(bots), matches, rng)
        print(f"standings() on {bots} bots and {matches:,} matches: {took:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
