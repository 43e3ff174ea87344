"""Chooses who plays next in a rolling tournament, whose field changes as it runs.

A version is provisional until it has played PROVISIONAL_UNDER matches. While any is, tables are
built around the provisional ones, so that their authors soon see a rank. Otherwise tables come from
a round robin of the current versions.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from math import ceil

from arena.games import Chance
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.scheduling.schedule import Schedule, Table

_LONGEST_RUSH = 2 * PROVISIONAL_UNDER
"""How many tables new arrivals may dominate before the round robin gets every other table.

They dominate a table when they have half its seats or more. Without this limit, authors who keep
submitting could stop the rest from ever meeting each other.
"""


@dataclass
class _History:
    """What the chooser remembers of a current version."""

    late: bool
    """Whether it arrived after the chooser was made. Only such a version counts toward a rush."""
    matches: int = 0
    last: int = -1
    """The number of its latest match."""
    met: Counter[int] = field(default_factory=Counter)
    """Its meetings with each opponent, counted while it is provisional."""

    @property
    def provisional(self) -> bool:
        return self.matches < PROVISIONAL_UNDER


class Chooser:
    """Seats provisional versions first, and otherwise follows a round robin of the current ones.

    To resume, make a new one from the pairings so far: in order, and without the void ones.
    """

    def __init__(
        self, seats: int, chance: Chance, current: Collection[int], pairings: Iterable[Table] = ()
    ) -> None:
        self._seats = seats
        self._chance = chance
        self._histories = {entrant: _History(late=False) for entrant in sorted(current)}
        self._match = 0
        """The number of the next match."""
        for table in pairings:
            self._count(table)
        self._round_robin_match = self._match
        """The round robin's next match. It stands still while provisional versions are seated."""
        self._rush = 0
        """Goes up with each table that new arrivals dominate, and down with each round robin's."""
        self._schedule: Schedule | None = None

    def next_table(self, current: Collection[int]) -> Table:
        """Choose the next match's entrants from `current`, and count them as having played it.

        If there are fewer entrants than seats, the table has them all, and is short.
        """
        if not current:
            raise ValueError("a table needs at least one entrant")
        # Add the versions that have joined, and forget those that have left.
        histories = self._histories = {
            entrant: self._histories.get(entrant) or _History(late=True)
            for entrant in sorted(current)
        }
        chance = self._chance.fork("table", self._match)
        any_provisional = any(history.provisional for history in histories.values())
        if any_provisional and self._rush < _LONGEST_RUSH:
            table = self._around_newest(chance.shuffled(histories))
            seated = [histories[entrant] for entrant in table]
            arrivals = sum(1 for history in seated if history.late and history.provisional)
            if 2 * arrivals >= len(table):
                self._rush += 1
        else:
            table = self._round_robin()
            self._rush = max(0, self._rush - 1)
        self._count(table)
        return tuple(chance.shuffled(table))

    def void(self, table: Table) -> None:
        """Take back a match that had no result, so that it is not counted for its entrants."""
        for entrant in self._histories.keys() & table:
            self._histories[entrant].matches = max(0, self._histories[entrant].matches - 1)

    def _round_robin(self) -> Table:
        """The next table of a round robin among the current versions."""
        entrants = list(self._histories)
        if self._schedule is None or self._schedule.entrants != len(entrants):
            self._schedule = Schedule(len(entrants), self._seats, self._chance.fork("schedule"))
        indexes = self._schedule.table(self._round_robin_match)
        self._round_robin_match += 1
        return tuple(entrants[index] for index in indexes)

    def _around_newest(self, waiting: list[int]) -> Table:
        """Build a table from the version with the fewest matches, and opponents new to it.

        Seats are filled one at a time. `waiting` is shuffled, and its order breaks ties.
        """
        histories = self._histories
        # Provisional versions may share tables, but not so often that they meet nobody else. In a
        # round robin, a version would meet any one opponent in `usual_share` of its matches. It
        # may do so twice as often, but no more than halfway from that to always.
        usual_share = (self._seats - 1) / max(1, len(waiting) - 1)
        highest_share = min(2 * usual_share, (1 + usual_share) / 2)
        matches_to_seat_all = ceil(len(waiting) / self._seats)
        table: list[int] = []
        # These two are about meetings with the provisional versions that are seated so far.
        meetings: dict[int, int] = {}
        met_too_often: set[int] = set()

        def priority(entrant: int) -> tuple[bool, int, int, int]:
            """The lowest gets the next seat. Each item only breaks ties in those before it."""
            history = histories[entrant]
            return (
                entrant in met_too_often,
                min(history.matches, PROVISIONAL_UNDER),
                meetings.get(entrant, 0),
                # Whoever has waited longest. It is rounded, since by the exact match the bots of
                # one table would all come round together again.
                history.last // matches_to_seat_all,
            )

        while waiting and len(table) < self._seats:
            chosen = min(waiting, key=priority)
            table.append(chosen)
            waiting.remove(chosen)
            seated = histories[chosen]
            if seated.provisional:
                for opponent, times in seated.met.items():
                    meetings[opponent] = meetings.get(opponent, 0) + times
                    if times > highest_share * seated.matches:
                        met_too_often.add(opponent)
        return tuple(table)

    def _count(self, table: Table) -> None:
        """Note that this table plays the next match."""
        for entrant in self._histories.keys() & table:
            history = self._histories[entrant]
            if history.provisional:
                history.met.update(table)
            history.matches += 1
            history.last = self._match
        self._match += 1
