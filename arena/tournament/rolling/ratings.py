"""Rates a rolling tournament, in which each version follows on from the one before."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena.model.match import Scoreline
from arena.ratings.skill.updates import Skill
from arena.ratings.skill.versions import (
    PROVISIONAL_UNDER,
    Versions,
    is_due,
    rate_rolling_match,
    shown_skills,
)
from arena.scheduling.rolling import RollingPlan
from arena.tournament.ratings import Ratings

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_FAR_BEHIND = 1000
"""No revisit is made while this many later matches wait to be rated: it would soon be stale."""


class RollingRatings(Ratings):
    """Ratings in which a new version starts from the skill of the one that it replaces."""

    @property
    def _predecessors(self) -> list[int | None]:
        return self.stored.plan_as(RollingPlan).predecessors

    def _rate(
        self, skills: Sequence[Skill], table: Sequence[int], line: Scoreline
    ) -> dict[int, Skill]:
        return rate_rolling_match(skills, self._predecessors, table, line.forfeited, line.scores)

    def _is_revisit_due(self, matches: int) -> bool:
        # A rolling tournament may never end, so it revisits its latest matches as it goes.
        if not is_due(matches):
            return False
        is_far_behind = bool(self.stored.scorelines(first=matches + _FAR_BEHIND, most=1))
        return not is_far_behind

    def _revisit(self, arrays: "ScoreArrays", folded: list[Skill]) -> list[Skill]:
        from arena.ratings.skill.revisit import revisit_rolling  # NumPy is slow to import.

        return revisit_rolling(arrays, folded, self._predecessors)

    def start_again(self) -> None:
        self.stored.skills.rewind(0)
        self.stored.skills.discard_final()

    def versions(self) -> Versions:
        return Versions(self._predecessors, self.stored.entrants.current())

    def is_provisional(self, matches: int) -> bool:
        return matches < PROVISIONAL_UNDER

    def skills_to_show(self) -> list[Skill]:
        skills = super().skills_to_show()
        matches = [totals.matches for totals in self.stored.entrants.totals()]
        return shown_skills(skills, self._predecessors, matches)
