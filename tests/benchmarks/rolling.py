"""Whether a rolling tournament treats new versions and veterans alike. Name the parts to run."""

import sys
from functools import partial

import numpy as np
from tabulate import tabulate

from arena.games import Chance
from arena.ratings.skill.revisit import revisit
from arena.ratings.skill.updates import PRIOR
from arena.scheduling.schedule import Schedule
from tests.ratings.contest import (
    SimulatedContest,
    payoffs_covered,
    ranks_gained_by_going_back,
    ranks_gained_by_tries,
)
from tests.simulation import SimulatedField, simulate


def mean_and_error(values):
    return f"{np.mean(values):+.2f} ± {np.std(values) / np.sqrt(len(values)):.2f}"


def rank_errors(field, matches, rng, strengths):
    """Each bot's error in ranks after a new tournament."""
    arrays, truth = simulate(field, matches, rng, strengths)
    ratings = [skill.rating for skill in revisit(arrays, [PRIOR] * field.bots)]
    return abs(np.argsort(np.argsort(ratings)) - np.argsort(np.argsort(truth))).tolist()


def changed_bot(trials=6):
    """One bot of 30 changes. Its error in ranks, against that in a new tournament."""
    rng = np.random.default_rng(8)
    field = SimulatedField(30)
    size = Schedule(30, 5, Chance(0)).round_size
    rng_of_shorter = np.random.default_rng(9)
    matches, rolling, anew, shorter = [], [], [], []
    for _ in range(trials):
        contest = SimulatedContest(field, rng)
        contest.play(60)
        for author in range(30):
            matches.append(contest.submit_and_play(author, rng.normal(0, field.strength)))
            rolling.append(abs(contest.rank(author) - contest.true_rank(author)))
        anew += rank_errors(field, size, rng, contest.strengths[30:])
        for _ in range(2):
            shorter += rank_errors(field, 40, rng_of_shorter, contest.strengths[30:])
    print(f"Error in ranks after {np.mean(matches):.1f} rolling matches: {mean_and_error(rolling)}")
    print(f"After a new tournament of {size} matches: {mean_and_error(anew)}")
    print(f"After one of 40: {mean_and_error(shorter)}")


def coverage(trials=40):
    """60 submissions, 10 matches apart. A quarter of the authors never resubmit."""
    mixed = {"pair": 0.03, "table": 0.05}
    fields = {
        "16": SimulatedField(16, **mixed),
        "40": SimulatedField(40, **mixed),
        "5": SimulatedField(5, **mixed),
        "3 and house bots": SimulatedField(3),
        "16, large pair effects": SimulatedField(16, pair=0.15),
        "16, large table effects": SimulatedField(16, table=0.3),
        "16, not zero-sum": SimulatedField(16, zero_sum=False, **mixed),
        "12 at two seats": SimulatedField(12, seats=2, pair=0.1),
    }
    rng = np.random.default_rng(9)
    rows = [
        {"Authors": name} | payoffs_covered(field, 60, trials, rng)
        for name, field in fields.items()
    ]
    print(tabulate(rows, "keys", "github", ".1%"))


def tries(trials=2):
    """In a close field, each of 30 authors in turn tries up to five copies for a better rank."""
    ways = {
        "looks at 10 matches": partial(ranks_gained_by_tries, look_at=10, bad_between=False),
        "and a bad version between": partial(ranks_gained_by_tries, look_at=10, bad_between=True),
        "holds out for 3 ranks": partial(
            ranks_gained_by_tries, look_at=10, bad_between=False, wanted=3
        ),
        "looks at 30 matches": partial(ranks_gained_by_tries, look_at=30, bad_between=False),
        "at 30, a bad version between": partial(
            ranks_gained_by_tries, look_at=30, bad_between=True
        ),
        "goes back to the best of five": ranks_gained_by_going_back,
    }
    rng, contests = np.random.default_rng(11), []
    for _ in range(trials):
        contests.append(SimulatedContest(SimulatedField(30, strength=0.1, luck=0.3), rng))
        contests[-1].play(300)
    for name, ranks_gained in ways.items():
        gains = [ranks_gained(contest, author) for contest in contests for author in range(30)]
        when_kept, at_30 = map(mean_and_error, zip(*gains, strict=True))
        print(f"{name}: {when_kept} ranks when it is kept, {at_30} at 30 matches", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (changed_bot, coverage, tries)}
    for name in sys.argv[1:] or parts:
        parts[name]()
