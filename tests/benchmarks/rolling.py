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
from arena.ratings.standings import standings
from arena.scheduling.schedule import Schedule
from tests.ratings.contest import Contest, money_covered
from tests.simulation import Field, simulate


def mean(values):
    return f"{np.mean(values):+.2f} ± {np.std(values) / np.sqrt(len(values)):.2f}"


def after_resubmitting(contest, author, tries=1, enough=0):
    """The author's rank once a copy is placed. It tries again until its rank is `enough`."""
    contest = copy.deepcopy(contest)
    contest.rng = np.random.default_rng([author, tries, len(contest.arrays().tables)])
    for _ in range(tries):
        contest.place(author, contest.strength(author))
        if (rank := contest.rank(author, ended=False)) <= enough:
            break
    return rank


def copies(trials=3):
    """16 authors, of whom 8 improve over 60 submissions. Then each of the others resubmits."""
    fields = {
        "five seats": Field(16),
        "two seats": Field(16, 2),
        "two seats, no luck": Field(16, 2, luck=0),
    }
    for name, field in fields.items():
        rng = np.random.default_rng(7)
        once, rerolled = [], []
        for _ in range(trials):
            contest = Contest(field, rng)
            contest.play(160 // field.seats)
            contest.improve(60, range(8, 16))
            for author in range(8):
                rank = contest.rank(author, ended=False)
                once.append(rank - after_resubmitting(contest, author))
                rerolled.append(rank - after_resubmitting(contest, author, 5, rank - 1))
        print(f"Places gained at {name}: a copy {mean(once)}, up to five tries {mean(rerolled)}")


def misplaced(field, matches, rng, strengths):
    """Each bot's error in places after a new tournament."""
    arrays, truth = simulate(field, matches, rng, strengths)
    ratings = [skill.rating for skill in revisit(arrays, [PRIOR] * field.bots)]
    return abs(np.argsort(np.argsort(ratings)) - np.argsort(np.argsort(truth))).tolist()


def placing(trials=6):
    """One bot of 30 changes. Its error in places, against that in a new tournament."""
    rng, field = np.random.default_rng(8), Field(30)
    size = Schedule(30, 5, Chance(0)).round_size
    other = np.random.default_rng(9)
    matches, rolling, anew, shorter = [], [], [], []
    for _ in range(trials):
        contest = Contest(field, rng)
        contest.play(60)
        for author in range(30):
            matches.append(contest.place(author, rng.normal(0, field.strength)))
            rolling.append(abs(contest.rank(author, ended=False) - contest.true_rank(author)))
        anew += misplaced(field, size, rng, contest.strengths[30:])
        for _ in range(2):
            shorter += misplaced(field, 40, other, contest.strengths[30:])
    print(f"Error in places after {np.mean(matches):.1f} rolling matches: {mean(rolling)}")
    print(f"After a new tournament of {size} matches: {mean(anew)}; of 40: {mean(shorter)}")


def coverage(trials=40):
    """60 submissions, 10 matches apart. A quarter of the authors never resubmit."""
    mixed = {"pair": 0.03, "table": 0.05}
    fields = {
        "16": Field(16, **mixed),
        "40": Field(40, **mixed),
        "5": Field(5, **mixed),
        "3 and house bots": Field(3),
        "16, large pair effects": Field(16, pair=0.15),
        "16, large table effects": Field(16, table=0.3),
        "16, not zero-sum": Field(16, zero_sum=False, **mixed),
        "12 at two seats": Field(12, 2, pair=0.1),
    }
    rng = np.random.default_rng(9)
    rows = [{"Authors": name} | money_covered(f, 60, trials, rng) for name, f in fields.items()]
    print(tabulate(rows, "keys", "github", ".1%"))


def speed():
    """100 authors and 20,000 matches, with 2,000 versions and with 100."""
    for zero_sum in True, False:
        for submissions in 0, 1900:
            contest = Contest(Field(100, zero_sum=zero_sum), np.random.default_rng(10))
            contest.play(20_000 - 10 * submissions)
            contest.improve(submissions, range(100))
            print(f"{100 + submissions} versions, {zero_sum=}:", *costs(contest), sep="\n  ")


def costs(contest):
    arrays, versions = contest.arrays(), contest.versions
    stored = [Skill(25 + 10 * strength, 0.7) for strength in contest.strengths]

    def rows(all_versions):
        skills = shown_skills(stored, versions.predecessors, arrays.match_counts().tolist())
        return standings(arrays, skills, "rating", versions, all_versions)

    calls = {
        "standings": lambda: rows(False),
        "standings of all versions": lambda: rows(True),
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
    parts = {part.__name__: part for part in (copies, placing, coverage, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
