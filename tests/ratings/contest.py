"""A made-up rolling tournament on the real chooser, rated as the runner rates it."""

import numpy as np

from arena.games import Chance
from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.skill.revisit import revisit_rolling
from arena.ratings.skill.updates import PRIOR
from arena.ratings.skill.versions import (
    PROVISIONAL_UNDER,
    Versions,
    is_due,
    rate_rolling_match,
    shown_skills,
)
from arena.ratings.standings import standings
from arena.scheduling.chooser import Chooser


class Contest:
    """Authors who submit versions of known strength. `field` is a `simulation.Field`."""

    def __init__(self, field, rng, strengths=None):
        self.field, self.rng = field, rng
        self.strengths, self.predecessors, self.current = [], [], [None] * field.bots
        self._luck, self._effects, self._pairs = [], [], {}
        self._tables, self._scores, self._forfeited = [], [], []
        self.crashing = set()
        self._skills, self._rated = [], 0
        if strengths is None:
            strengths = rng.normal(0, field.strength, field.bots)
        for author, strength in enumerate(strengths):
            self.submit(author, strength)
        self._chooser = Chooser(field.seats, Chance(int(rng.integers(2**53))), self.current)

    def submit(self, author, strength):
        self.predecessors.append(self.current[author])
        self.current[author] = len(self.strengths)
        self.strengths.append(strength)
        self._luck.append(self.field.luck * self.rng.uniform(0.6, 1.4))
        self._effects.append(self.rng.normal(0, self.field.strength / 2))
        return self.current[author]

    def strength(self, author):
        return self.strengths[self.current[author]]

    def place(self, author, strength):
        """Submit, and play until that version is no longer provisional. Returns the matches."""
        version, before = self.submit(author, strength), len(self._tables)
        while sum(version in table for table in self._tables[before:]) < PROVISIONAL_UNDER:
            self.play(1)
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
            self._scores.append(means + noise - field.zero_sum * noise.mean(axis=1, keepdims=True))
            self._tables.append(table)
            self._forfeited.append([bot in self.crashing for bot in table])

    def _gain(self, bot, other):
        """What the bot makes off one opponent."""
        if bot == other:
            return 0
        field, key = self.field, (min(bot, other), max(bot, other))
        if key not in self._pairs:
            self._pairs[key] = self.rng.normal(0, field.pair, 2)
        mine, theirs = (0 if each == HOUSE else self.strengths[each] for each in (bot, other))
        if field.zero_sum:
            return (mine - theirs) / field.seats + self._pairs[key][0] * np.sign(other - bot)
        effect = 0 if other == HOUSE else self._effects[other]
        return mine / (field.seats - 1) + effect + self._pairs[key][int(bot < other)]

    def truth(self, version):
        """Its payoff against the other authors' current versions."""
        first = version
        while self.predecessors[first] is not None:
            first = self.predecessors[first]
        rivals = [bot for author, bot in enumerate(self.current) if author != first]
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

    def skills(self, ended=True):
        """As shown, while the run goes on or once it has ended."""
        arrays, skills = self.arrays(), self._skills
        skills += [PRIOR] * (arrays.bots - len(skills))
        for match in range(self._rated, len(self._tables)):
            line = self._tables[match], self._forfeited[match], self._scores[match].tolist()
            for bot, skill in rate_rolling_match(skills, self.predecessors, *line).items():
                skills[bot] = skill
            if is_due(match + 1):
                skills[:] = revisit_rolling(
                    arrays.select(slice(match + 1)), skills, self.predecessors
                )
        self._rated = len(self._tables)
        if ended:
            skills[:] = revisit_rolling(arrays, skills, self.predecessors)
        return shown_skills(skills, self.predecessors, arrays.match_counts().tolist())

    def rank(self, author, ended=True):
        skills = self.skills(ended)
        mine = skills[self.current[author]].rating
        return 1 + sum(skills[bot].rating > mine for bot in self.current)

    def true_rank(self, author):
        return 1 + sum(self.strengths[bot] > self.strength(author) for bot in self.current)

    def money(self, all_versions=False):
        """The rows by payoff, which need no ratings."""
        skills = [PRIOR] * len(self.strengths)
        return standings(self.arrays(), skills, "payoff", self.versions, all_versions)


def money_covered(field, submissions, trials, rng):
    """The shares of intervals that hold the truth: veterans', other current ones', old ones'."""
    covered = {"veterans": [], "current": [], "replaced": []}
    for _ in range(trials):
        contest = Contest(field, rng)
        contest.play(10 * field.bots // min(field.bots, field.seats))
        for _ in range(4):
            contest.improve(submissions // 4, range(field.bots // 4, field.bots))
            for row in contest.money(all_versions=True):
                kind = "current" if row.bot in contest.current else "replaced"
                kind = "veterans" if row.bot < field.bots // 4 else kind
                if row.payoff_low is not None:
                    covered[kind].append(
                        row.payoff_low <= contest.truth(row.bot) <= row.payoff_high
                    )
    return {kind: float(np.mean(hits)) for kind, hits in covered.items() if hits}
