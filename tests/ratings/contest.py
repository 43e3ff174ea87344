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
from arena.scheduling.chooser import Chooser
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
        self._skills = []
        # By match.
        self._tables = []
        self._scores = []
        self._forfeited = []
        self._pair_effects = {}
        self._rated_matches = 0
        if strengths is None:
            strengths = rng.normal(0, field.strength, field.bots)
        for author, strength in enumerate(strengths):
            self.submit(author, strength)
        self._chooser = Chooser(field.seats, Chance(int(rng.integers(2**53))), self.current)

    def submit(self, author, strength):
        """Replace the author's version. Returns the new one's number."""
        self.predecessors.append(self.current[author])
        self.current[author] = len(self.strengths)
        self.strengths.append(strength)
        self._luck.append(self.field.luck * self.rng.uniform(0.6, 1.4))
        self._effects.append(self.rng.normal(0, self.field.strength / 2))
        return self.current[author]

    def strength(self, author):
        return self.strengths[self.current[author]]

    def submit_and_play(self, author, strength):
        """Submit, and play until that version is no longer provisional. Returns the matches."""
        version = self.submit(author, strength)
        before = len(self._tables)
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

    def skills(self, ended=True):
        """The skills as the leaderboard shows them, while the run goes on or once it has ended."""
        arrays = self.arrays()
        skills = self._skills
        skills += [PRIOR] * (arrays.bots - len(skills))
        for match in range(self._rated_matches, len(self._tables)):
            line = self._tables[match], self._forfeited[match], self._scores[match].tolist()
            for bot, skill in rate_rolling_match(skills, self.predecessors, *line).items():
                skills[bot] = skill
            if is_due(match + 1):
                skills[:] = revisit_rolling(
                    arrays.select(slice(match + 1)), skills, self.predecessors
                )
        self._rated_matches = len(self._tables)
        if ended:
            skills[:] = revisit_rolling(arrays, skills, self.predecessors)
        return shown_skills(skills, self.predecessors, arrays.match_counts().tolist())

    def rank(self, author, ended=True):
        skills = self.skills(ended)
        mine = skills[self.current[author]].rating
        return 1 + sum(skills[bot].rating > mine for bot in self.current)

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
