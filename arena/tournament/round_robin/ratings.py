"""Rates a round robin, and says when its leaderboard is settled."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena.model.match import Scoreline
from arena.model.rows import RankBy
from arena.ratings.skill.updates import Skill, rate_match
from arena.tournament.ratings import QUICK_BOARDS, Ratings

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_log = logging.getLogger(__name__)


class RoundRobinRatings(Ratings):
    """Ratings of a fixed field, in which every entrant starts from the same prior."""

    def _rate(
        self, skills: Sequence[Skill], table: Sequence[int], line: Scoreline
    ) -> dict[int, Skill]:
        return rate_match(skills, table, line.forfeited, line.scores)

    def _revisit(self, arrays: "ScoreArrays", folded: list[Skill]) -> list[Skill]:
        from arena.ratings.skill.revisit import revisit  # NumPy is slow to import.

        if (boards := len(arrays.tables) * self.stored.plan.boards) > QUICK_BOARDS:
            _log.info(
                "Rating all %s boards together, so that their order plays no part.", f"{boards:,}"
            )
        return revisit(arrays, folded)

    def start_again(self) -> None:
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
