"""A round robin's plan: every table follows from the seed and the match's number."""

from dataclasses import dataclass
from functools import cached_property

from arena.games import Chance
from arena.scheduling.plan import Plan
from arena.scheduling.schedule import Schedule, Table


@dataclass(frozen=True, kw_only=True)
class RoundRobinPlan(Plan):
    """A plan with a fixed field, and a schedule that gives the table of every match."""

    kind = "round robin"

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(len(self.entrants), self.table_size, Chance(self.seed).fork("schedule"))

    def table(self, match: int) -> Table:
        """The entrant at each position."""
        return self.fill(self.schedule.table(match))

    def seatings(self, match: int) -> tuple[Table, ...]:
        return self.schedule.seating(match, self.boards)
