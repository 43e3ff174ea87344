"""A made-up rolling tournament on the real chooser, rated as the runner rates it."""

import copy

import numpy as np

from arena.games import Chance
from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.records import Lineage, window_size
from arena.ratings.rolling import work_out_standings
from arena.ratings.skill.updates import PRIOR
from arena.ratings.skill.versions import PROVISIONAL_UNDER, Versions
from arena.scheduling.chooser import Arrival, Chooser
from tests.simulation import ranked_rows


class SimulatedContest:
    """Authors who submit versions of known strength. `field` is a `simulation.SimulatedField`."""

    def __init__(self, field, rng, strengths=None):
        self.field = field
        self.rng = rng
        self.current = [None] * field.bots  # By author.
        self.crashing = set()  # Versions that forfeit every match.
        # By version.
        self.strengths = []
        self.predecessors = []
        self._luck = []
        self._effects = []
        self._authors = []
        self._records = []
        # By match.
        self._tables = []
        self._scores = []
        self._forfeited = []
        self._pair_effects = {}
        if strengths is None:
            strengths = rng.normal(0, field.strength, field.bots)
        for author, strength in enumerate(strengths):
            self.submit(author, strength)
        chance = Chance(int(rng.integers(2**53)))
        self._chooser = Chooser(field.seats, chance, self.current, arrival=self._arrival)

    def _arrival(self, version):
        # An author's first version has the author's own number.
        return Arrival(self._authors[version], self.matches_of(version))

    def matches_of(self, version):
        """The matches of the version's record."""
        same_code = {
            other for other, record in enumerate(self._records) if record == self._records[version]
        }
        return sum(not same_code.isdisjoint(table) for table in self._tables)

    def submit(self, author, strength):
        """Replace the author's version. Returns the new one's number."""
        self.predecessors.append(self.current[author])
        self.current[author] = len(self.strengths)
        self.strengths.append(strength)
        self._authors.append(author)
        self._records.append(self.current[author])
        self._luck.append(self.field.luck * self.rng.uniform(0.6, 1.4))
        self._effects.append(self.rng.normal(0, self.field.strength / 2))
        return self.current[author]

    def go_back(self, author, version):
        """Submit that version's code again."""
        again = self.submit(author, self.strengths[version])
        self._records[again] = self._records[version]
        self._luck[again] = self._luck[version]
        self._effects[again] = self._effects[version]

    def strength(self, author):
        return self.strengths[self.current[author]]

    def submit_and_play(self, author, strength):
        """Submit, and play until that version is no longer provisional. Returns the matches."""
        self.submit(author, strength)
        return self.play_until(author, PROVISIONAL_UNDER)

    def play_until(self, author, matches):
        """Play until the author's version has that many matches. Returns the matches played."""
        before = len(self._tables)
        while (lacking := matches - self.matches_of(self.current[author])) > 0:
            self.play(lacking)
        return len(self._tables) - before

    def improve(self, submissions, authors, matches=10):
        """Each time one of those authors submits something that is usually a little better."""
        for author in self.rng.choice(authors, submissions):
            step = self.rng.normal(1 / 3, 1 / 3) * self.field.strength
            self.submit(author, self.strength(author) + step)
            self.play(matches)

    def play(self, matches):
        field = self.field
        for _ in range(matches):
            table = self._chooser.next_table(self.current)
            table += (HOUSE,) * (field.seats - len(table))
            means = [sum(self._gain(bot, other) for other in table) for bot in table]
            luck = [field.luck if bot == HOUSE else self._luck[bot] for bot in table]
            noise = self.rng.normal(0, luck, (field.boards, field.seats))
            noise += self.rng.normal(0, field.table, field.seats)
            scores = means + noise
            if field.zero_sum:
                scores -= noise.mean(axis=1, keepdims=True)
            self._scores.append(scores)
            self._tables.append(table)
            self._forfeited.append([bot in self.crashing for bot in table])

    def _gain(self, bot, other):
        """What the bot makes off one opponent."""
        if bot == other:
            return 0
        field = self.field
        key = min(bot, other), max(bot, other)
        if key not in self._pair_effects:
            self._pair_effects[key] = self.rng.normal(0, field.pair, 2)
        of_later, of_earlier = self._pair_effects[key]
        mine = 0 if bot == HOUSE else self.strengths[bot]
        theirs = 0 if other == HOUSE else self.strengths[other]
        if field.zero_sum:
            return (mine - theirs) / field.seats + of_later * np.sign(other - bot)
        effect = 0 if other == HOUSE else self._effects[other]
        return mine / (field.seats - 1) + effect + (of_earlier if bot < other else of_later)

    def truth(self, version):
        """Its payoff against the other authors' current versions."""
        first_version = version
        while self.predecessors[first_version] is not None:
            first_version = self.predecessors[first_version]
        # An author's first version has the author's own number.
        rivals = [bot for author, bot in enumerate(self.current) if author != first_version]
        seated = min(len(rivals), self.field.seats - 1)
        gains = sum(self._gain(version, rival) for rival in rivals) * seated / max(1, len(rivals))
        return gains + (self.field.seats - 1 - seated) * self._gain(version, HOUSE)

    @property
    def versions(self):
        return Versions(self.predecessors, self.current)

    def arrays(self):
        seats = self.field.seats
        return ScoreArrays(
            len(self.strengths),
            np.array(self._tables, int).reshape(-1, seats),
            np.array(self._forfeited, bool).reshape(-1, seats),
            np.array(self._scores).reshape(-1, self.field.boards, seats),
        )

    def standings(self):
        """The standing of each author's current version."""
        field, arrays = self.field, self.arrays()
        window = arrays.select(slice(-window_size(field.bots, field.seats, field.boards), None))
        lineages = {
            version: Lineage(str(self._authors[version]), record, matches=0)
            for version, record in enumerate(self._records)
        }
        by_record = work_out_standings(window, lineages, self.current).by_record
        return [by_record[self._records[version]] for version in self.current]

    def ratings(self):
        return [standing.figures.skill.rating for standing in self.standings()]

    def rank(self, author):
        ratings = self.ratings()
        return 1 + sum(rating > ratings[author] for rating in ratings)

    def true_rank(self, author):
        return 1 + sum(self.strengths[bot] > self.strength(author) for bot in self.current)

    def rows_by_payoff(self, all_versions=False):
        """The rows by payoff, which need no ratings."""
        skills = [PRIOR] * len(self.strengths)
        return ranked_rows(self.arrays(), skills, "payoff", self.versions, all_versions)


def payoffs_covered(field, submissions, trials, rng):
    """The shares of intervals that hold the truth: veterans', other current ones', old ones'.

    The first quarter of the authors are veterans, who never submit again.
    """
    covered = {"veterans": [], "current": [], "replaced": []}
    for _ in range(trials):
        contest = SimulatedContest(field, rng)
        contest.play(10 * field.bots // min(field.bots, field.seats))
        for _ in range(4):
            contest.improve(submissions // 4, range(field.bots // 4, field.bots))
            for row in contest.rows_by_payoff(all_versions=True):
                if row.entrant < field.bots // 4:
                    kind = "veterans"
                elif row.entrant in contest.current:
                    kind = "current"
                else:
                    kind = "replaced"
                if row.payoff_low is not None:
                    covered[kind].append(
                        row.payoff_low <= contest.truth(row.entrant) <= row.payoff_high
                    )
    return {kind: float(np.mean(hits)) for kind, hits in covered.items() if hits}


def ranks_gained_by_tries(contest, author, look_at, bad_between, wanted=1):
    """What an author gains by up to five copies of their bot, each with a comment changed.

    They look at each copy once it has `look_at` matches, and keep the first that has gained
    `wanted` ranks. Returns the gain then, and once that copy has 30 matches.
    """
    contest = copy.deepcopy(contest)
    contest.rng = contest.rng.spawn(author + 1)[author]
    strength, before = contest.strength(author), contest.rank(author)
    for _ in range(5):
        if bad_between:
            contest.submit_and_play(author, strength - 6 * contest.field.strength)
        contest.submit(author, strength)
        contest.play_until(author, look_at)
        if (gain := before - contest.rank(author)) >= wanted:
            break
    if not contest.play_until(author, 30):
        return gain, gain
    return gain, before - contest.rank(author)


def ranks_gained_by_going_back(contest, author):
    """What an author gains by trying five copies, and going back to the one that ranked best.

    Returns the gain then, and once that copy has 30 matches.
    """
    contest = copy.deepcopy(contest)
    contest.rng = contest.rng.spawn(author + 1)[author]
    before, ranks = contest.rank(author), {}
    for _ in range(5):
        contest.submit_and_play(author, contest.strength(author))
        ranks[contest.current[author]] = contest.rank(author)
    contest.go_back(author, min(ranks, key=ranks.get))
    gain = before - contest.rank(author)
    contest.play_until(author, 30)
    return gain, before - contest.rank(author)
