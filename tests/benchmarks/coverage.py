"""How often the leaderboard's intervals and rank ranges hold the truth, and what they cost."""

import sys
from time import process_time

import numpy as np
from tabulate import tabulate

from arena.ratings.skill.updates import Skill
from tests.ratings.trials import MIXED, copies_separated, coverage_rates, leads_covered
from tests.simulation import SimulatedField, ranked_rows, simulate

CASES = [
    ("2 and house bots", SimulatedField(2, neighbour=0.1), (1, 10, 100)),
    ("5", SimulatedField(5, neighbour=0.1), (1, 10, 100)),
    ("5, one board a match", SimulatedField(5, boards=1), (5, 50)),
    ("6", SimulatedField(6, **MIXED), (4, 12, 63)),
    ("7", SimulatedField(7, **MIXED), (10, 21, 115)),
    ("8", SimulatedField(8, **MIXED), (16, 56, 300)),
    ("10", SimulatedField(10, **MIXED), (10, 21, 500)),
    ("30", SimulatedField(30, **MIXED), (30, 57, 1000)),
    ("10, nearly equal", SimulatedField(10, strength=0.005), (10, 21, 500)),
    ("8, large table effects", SimulatedField(8, table=0.3), (16, 40, 300)),
    ("10, large table effects", SimulatedField(10, table=0.3), (10, 21, 500)),
    ("30, large table effects", SimulatedField(30, table=0.3), (30, 57, 1000)),
    ("10, large pair effects", SimulatedField(10, pair=0.15), (10, 21, 500)),
    ("30, large pair effects", SimulatedField(30, pair=0.15), (30, 57, 1000)),
    ("7, not zero-sum", SimulatedField(7, zero_sum=False, **MIXED), (10, 21, 115)),
    ("10, not zero-sum", SimulatedField(10, zero_sum=False, **MIXED), (21, 28, 500)),
    ("30, not zero-sum", SimulatedField(30, zero_sum=False, **MIXED), (45, 57, 1000)),
    ("12 at two seats", SimulatedField(12, seats=2, pair=0.1), (30, 66, 300)),
]


def milliseconds(field, matches, rng):
    """The least CPU time, of five tries, to rank such a tournament."""
    arrays, _ = simulate(field, matches, rng)
    times = []
    for _ in range(5):
        start = process_time()
        ranked_rows(arrays, [Skill(bot, 0) for bot in range(field.bots)])
        times.append(process_time() - start)
    return 1000 * min(times)


def main(trials):
    rng = np.random.default_rng(1)
    rows = []
    for name, field, lengths in CASES:
        results = 100 * np.array(
            [coverage_rates(field, matches, trials, rng) for matches in lengths]
        )
        cells = [" / ".join(f"{rate:.1f}" for rate in column) for column in results.T]
        rows.append([name, " / ".join(map(str, lengths)), *cells])
    headers = ["Bots", "Matches", "Payoff covered, %", "Rank covered, %", "Interval given, %"]
    print(tabulate(rows, headers, "github"))


def after_a_disqualification(trials):
    """How the others' intervals change when bot 0 is disqualified, and how often they are right."""
    rng = np.random.default_rng(1)
    for bots, matches in (6, 63), (10, 21), (10, 500), (30, 57), (30, 1000):
        field, ratios, covered = SimulatedField(bots, table=0.05, neighbour=0.1), [], []
        for _ in range(trials):
            strengths = rng.normal(0, field.strength, bots)
            arrays, truth = simulate(field, matches, rng, strengths)
            # Each bot's rivals no longer include bot 0, which moves their mean strength.
            rivals_before = (strengths.sum() - strengths) / (bots - 1)
            rivals_after = (strengths[1:].sum() - strengths) / (bots - 2)
            truth += (rivals_before - rivals_after) * (field.seats - 1) / field.seats
            skills = [Skill(0, 0)] * bots
            before = {row.entrant: row for row in ranked_rows(arrays, skills)}
            for row in ranked_rows(arrays.disqualify([0]), skills):
                width_before = before[row.entrant].payoff_high - before[row.entrant].payoff_low
                ratios.append((row.payoff_high - row.payoff_low) / width_before)
                covered.append(row.payoff_low <= truth[row.entrant] <= row.payoff_high)
        print(
            f"{bots} bots and {matches} matches, one disqualified:"
            f" {np.mean(ratios):.2f} times as wide, {np.mean(covered):.1%} covered"
        )


def other_figures(trials):
    after_a_disqualification(trials // 5)
    rng = np.random.default_rng(1)
    for bots, matches in (2, 10), (5, 10), (10, 21), (30, 57):
        share = copies_separated(SimulatedField(bots), matches, trials, rng)
        print(f"Two copies separated among {bots} bots after {matches} matches: {share:.1%}")
    for bots, matches in (2, 1), (5, 10), (10, 21), (30, 57):
        share = leads_covered(
            SimulatedField(bots, neighbour=0.1 * (bots > 5)), matches, trials // 2, rng
        )
        print(f"Leads in versus covered, {bots} bots and {matches} matches: {share:.1%}")
    for bots, matches in (30, 200), (30, 20_000), (300, 6_000):
        took = milliseconds(SimulatedField(bots), matches, rng)
        print(f"Ranking of {bots} bots and {matches:,} matches: {took:.0f} ms")


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    main(trials)
    other_figures(trials)
