"""A rolling tournament's plan. Its tables are chosen as it goes, and are stored."""

from dataclasses import dataclass
from functools import cached_property

from arena.games import Chance
from arena.model.entrants import Entrant
from arena.scheduling.plan import Plan
from arena.scheduling.schedule import Schedule, Table


@dataclass(frozen=True, kw_only=True)
class RollingPlan(Plan):
    """A plan whose entrants are all the versions that have ever joined, in order of arrival."""

    kind = "rolling"
    gains_entrants = True
    faults_kept = 1000

    @property
    def fixed_entrants(self) -> tuple[Entrant, ...]:
        return ()  # It plays on with whichever bots the league has.

    def seatings(self, match: int) -> tuple[Table, ...]:
        return self._seating_schedule.seating(match, self.boards)

    @cached_property
    def _seating_schedule(self) -> Schedule:
        # Seatings do not depend on the number of entrants, so any number will do.
        return Schedule(1, self.table_size, Chance(self.seed).fork("schedule"))

    def _entrant_name(self, entrant: int) -> str:
        # Two versions of one bot are never in the field together, so its name is enough.
        return self.entrants[entrant].name
