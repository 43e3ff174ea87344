"""The rolling tournament as a kind of tournament."""

import logging

from arena.errors import InputError
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.scheduling.length import Goal, Length
from arena.scheduling.plan import Plan
from arena.scheduling.rolling import RollingPlan
from arena.store.tournament import StoredTournament
from arena.tournament.kind import RatedKind, Run
from arena.tournament.rolling.ratings import RollingRatings
from arena.tournament.rolling.scheduler import RollingScheduler
from arena.tournament.rolling.window import recent_matches

_log = logging.getLogger(__name__)


class Rolling(RatedKind):
    """Plays the league's active bots at their newest versions, and takes new ones as they come."""

    plan_type = RollingPlan
    follows_league = True

    def check_length(self, length: Length) -> None:
        if length.rounds or length.until_settled:
            raise InputError(
                "A rolling tournament has no rounds, and is never settled for good."
                " Give --matches, --for, --until or no length."
            )

    def first_goal(self, plan: Plan, length: Length) -> Goal:
        return Goal()  # Its scheduler adds to the goal, a match at a time.

    def prepare_to_resume(self, stored: StoredTournament, length: Length) -> Length:
        if not stored.standings.exist():
            # Store the ratings of format 2 before a new match ends them. Old versions keep theirs.
            self.ratings(stored).conclude()
        return length

    def scheduler(self, stored: StoredTournament, run: Run) -> RollingScheduler:
        return RollingScheduler(stored, run.length, run.verify)

    def is_finished(self, stored: StoredTournament) -> bool:
        """Whether every pairing is played, and no current version is provisional."""
        ranked = stored.entrants.current() - stored.entrants.disqualified()
        none_provisional = all(
            stored.entrants.totals_of(entrant).matches >= PROVISIONAL_UNDER
            or recent_matches(stored, entrant, PROVISIONAL_UNDER) == PROVISIONAL_UNDER
            for entrant in ranked
        )
        return none_provisional and len(ranked) >= 2 and super().is_finished(stored)

    def ratings(self, stored: StoredTournament) -> RollingRatings:
        return RollingRatings(stored)

    def describe_field(self, stored: StoredTournament) -> str:
        return "rolling"

    def warn_if_left_behind(self, stored: StoredTournament) -> None:
        _log.warning(
            "This run starts a new tournament, from nothing. To carry on the rolling one"
            " instead: arena resume --tournament %d",
            stored.number,
        )
