"""Whether a rolling tournament treats new versions and veterans alike. Name the parts to run."""

import copy
import sys
import tracemalloc
from time import process_time

import numpy as np
from tabulate import tabulate

from arena.games import Chance
from arena.ratings.payoff.versus import versus
from arena.ratings.skill.revisit import revisit
from arena.ratings.skill.updates import PRIOR, Skill
from arena.ratings.skill.versions import shown_skills
from arena.scheduling.schedule import Schedule
from tests.ratings.contest import SimulatedContest, payoffs_covered
from tests.simulation import SimulatedField, ranked_rows, simulate


def mean_and_error(values):
    return f"{np.mean(values):+.2f} ± {np.std(values) / np.sqrt(len(values)):.2f}"


def after_resubmitting(contest, author, tries=1, enough=0):
    """The author's rank once a copy has had its matches. It tries again until that is `enough`."""
    contest = copy.deepcopy(contest)
    contest.rng = np.random.default_rng([author, tries, len(contest.arrays().tables)])
    for _ in range(tries):
        contest.submit_and_play(author, contest.strength(author))
        if (rank := contest.rank(author, ended=False)) <= enough:
            break
    return rank


def copies(trials=3):
    """16 authors, of whom 8 improve over 60 submissions. Then each of the others resubmits."""
    fields = {
        "five seats": SimulatedField(16),
        "two seats": SimulatedField(16, seats=2),
        "two seats, no luck": SimulatedField(16, seats=2, luck=0),
    }
    for name, field in fields.items():
        rng = np.random.default_rng(7)
        once, rerolled = [], []
        for _ in range(trials):
            contest = SimulatedContest(field, rng)
            contest.play(160 // field.seats)
            contest.improve(60, range(8, 16))
            for author in range(8):
                rank = contest.rank(author, ended=False)
                once.append(rank - after_resubmitting(contest, author))
                rerolled.append(
                    rank - after_resubmitting(contest, author, tries=5, enough=rank - 1)
                )
        print(f"Ranks gained at {name} by a copy: {mean_and_error(once)}")
        print(f"  and by up to five tries: {mean_and_error(rerolled)}")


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
            rolling.append(abs(contest.rank(author, ended=False) - contest.true_rank(author)))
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


def speed():
    """100 authors and 20,000 matches, with 2,000 versions and with 100."""
    for zero_sum in True, False:
        for submissions in 0, 1900:
            contest = SimulatedContest(
                SimulatedField(100, zero_sum=zero_sum), np.random.default_rng(10)
            )
            contest.play(20_000 - 10 * submissions)
            contest.improve(submissions, range(100))
            print(f"{100 + submissions} versions, {zero_sum=}:", *costs(contest), sep="\n  ")


def costs(contest):
    """A line for each calculation, with its CPU time and its peak of memory."""
    arrays = contest.arrays()
    versions = contest.versions
    stored = [Skill(25 + 10 * strength, 0.7) for strength in contest.strengths]

    def rows(all_versions):
        skills = shown_skills(stored, versions.predecessors, arrays.match_counts().tolist())
        return ranked_rows(arrays, skills, "rating", versions, all_versions)

    calls = {
        "standings": lambda: rows(all_versions=False),
        "standings of all versions": lambda: rows(all_versions=True),
        "versus": lambda: versus(arrays, versions.current),
        "versus of all versions": lambda: versus(arrays),
    }
    for name, call in calls.items():
        tracemalloc.start()
        call()
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        start = process_time()
        call()
        yield f"{name}: {process_time() - start:.2f} s, {megabytes:.0f} MB"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (copies, changed_bot, coverage, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
