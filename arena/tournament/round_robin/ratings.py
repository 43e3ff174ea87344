"""Rates a round robin, and says when its leaderboard is settled."""

import logging
from collections.abc import Container
from typing import TYPE_CHECKING

from arena.model.entrants import HOUSE
from arena.model.match import Scoreline
from arena.model.rows import Leaderboard, Meeting, RankBy
from arena.ratings.skill.updates import Skill, rate_match
from arena.tournament.ratings import Ratings

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_log = logging.getLogger(__name__)
_MATCHES_A_STEP = 50
"""How many matches are rated in one transaction. It is small so that no other writer waits long."""
QUICK_BOARDS = 2000
"""Revisiting this many boards takes a few seconds."""


class RoundRobinRatings(Ratings):
    """Ratings of a fixed field, in which every entrant starts from the same prior.

    During a run, matches are folded into a checkpoint, one at a time and in order. When it ends,
    they are revisited all together, which gives the final skills.
    """

    def leaderboard(self, rank_by: RankBy, all_versions: bool) -> Leaderboard:
        from arena.ratings.standings import rank_entrants  # NumPy is slow to import.

        field = rank_entrants(self.arrays(), self.skills_to_show(), rank_by)
        totals = self.stored.entrants.totals()
        rows = tuple(self._standing(ranked, totals[ranked.entrant]) for ranked in field.rows)
        return Leaderboard(rows, rank_by, self._names_of(field.disagreement))

    def meetings(self) -> list[Meeting]:
        return self._meetings_in(self.arrays())

    def skills_to_show(self) -> list[Skill]:
        """Each entrant's skill as the leaderboard has it. Call it inside a transaction."""
        return self.stored.skills.final() or self._folded()

    def arrays(self) -> "ScoreArrays":
        """The results of all matches. Disqualified bots are marked."""
        return self.stored.arrays().disqualify(self.stored.entrants.disqualified())

    def mark_out_of_date(self) -> None:
        self.stored.skills.rewind(0)
        # A tournament of format 1 has no final skills, and is not given any: it stays rated in
        # one pass.
        if self.stored.skills.final():
            self.stored.skills.discard_final()

    def is_settled(self, margin: float, rank_by: RankBy) -> bool:
        """Whether all neighbours on the leaderboard are separated, or within the margin."""
        from arena.ratings.standings import settled  # NumPy is slow to import.

        def looks_settled() -> bool:
            with self.stored.database.transaction(write=False):
                return settled(self.arrays(), self.skills_to_show(), margin, rank_by)

        if not looks_settled():
            return False
        self.conclude()  # The final ratings may make other bots neighbours.
        return looks_settled()

    def rate_some(self) -> bool:
        """Rate the next few matches into the checkpoint. Returns whether there may be more.

        It stops at the first match that is not stored yet. The work is done outside the writing
        transaction, and is thrown away if another command has changed the ratings meanwhile.
        """
        stored = self.stored
        with stored.database.transaction(write=False):
            first = stored.skills.rated()
            unranked = stored.entrants.disqualified()
            lines = stored.scorelines(first, _MATCHES_A_STEP)
            # Keep only those before the first gap in the numbers.
            lines = [line for match, line in enumerate(lines, first) if line.match == match]
            if not lines:
                return False
            skills = self.stored.skills.checkpoint()
            changes: dict[int, dict[int, Skill]] = {}  # By match, then entrant.
            for line in lines:
                changes[line.match] = self._fold(skills, line, unranked)
        with stored.database.transaction():
            if stored.skills.rated() != first or stored.entrants.disqualified() != unranked:
                return True  # Another command changed them in the meantime.
            for match, changed in changes.items():
                stored.skills.advance(match, changed)
        return len(lines) == _MATCHES_A_STEP

    def is_quick_to_conclude(self) -> bool:
        """Whether `conclude` would take only a few seconds."""
        return self.stored.counts().done * self.stored.plan.boards <= QUICK_BOARDS

    def conclude(self) -> None:
        """Work out the final ratings, which do not depend on the order of the matches."""
        stored = self.stored
        while self.rate_some():
            pass
        if not stored.skills.is_revisit_due():
            return

        def basis() -> object:
            """What the final ratings rest on, and another command might change."""
            return stored.counts(), stored.entrants.disqualified()

        with stored.database.transaction(write=False):
            before = basis()
            folded = self._folded()
            arrays = self.arrays()
        final = self._revisit(arrays, folded)
        with stored.database.transaction():
            if basis() == before:  # If not, whoever changed it works them out again.
                stored.skills.set_final(final)

    def _fold(
        self, skills: list[Skill], line: Scoreline, unranked: Container[int]
    ) -> dict[int, Skill]:
        """Rate one match into `skills`, and return those that it touched."""
        table = [HOUSE if entrant in unranked else entrant for entrant in line.table]
        changes = rate_match(skills, table, line.forfeited, line.scores)
        for entrant, skill in changes.items():
            skills[entrant] = skill
        return changes

    def _folded(self) -> list[Skill]:
        """The skills after one pass through every match. Call it inside a transaction."""
        skills = self.stored.skills.checkpoint()
        unranked = self.stored.entrants.disqualified()
        for line in self.stored.scorelines(self.stored.skills.rated()):
            self._fold(skills, line, unranked)
        return skills

    def _revisit(self, arrays: "ScoreArrays", folded: list[Skill]) -> list[Skill]:
        from arena.ratings.skill.revisit import revisit  # NumPy is slow to import.

        if (boards := len(arrays.tables) * self.stored.plan.boards) > QUICK_BOARDS:
            _log.info(
                "Rating all %s boards together, so that their order plays no part.", f"{boards:,}"
            )
        return revisit(arrays, folded)
