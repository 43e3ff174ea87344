"""Who plays next in a rolling tournament, whose field changes as it runs."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from arena.games import Chance
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.scheduling.schedule import Schedule, Table

_LONGEST_RUSH = 2 * PROVISIONAL_UNDER
"""Tables at which new arrivals have half the seats or more, before the round robin gets every
other one. So those who keep submitting cannot stop the rest from meeting each other."""


@dataclass
class _Record:
    """What the chooser remembers of a current version."""

    late: bool
    """Whether it arrived after the chooser was made."""
    matches: int = 0
    last: int = -1
    """Its latest match."""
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
        self._records = {entrant: _Record(late=False) for entrant in sorted(current)}
        self._match = 0
        for table in pairings:
            self._count(table)
        self._place = self._match
        """In the round robin, which stands still while provisional versions are seated."""
        self._rush = 0
        self._schedule: tuple[int, Schedule] | None = None

    def next_table(self, current: Collection[int]) -> Table:
        """The next match's entrants, which count as having played it. All, if there are few."""
        if not current:
            raise ValueError("a table needs at least one entrant")
        records = self._records = {
            entrant: self._records.get(entrant) or _Record(late=True) for entrant in sorted(current)
        }
        chance = self._chance.fork("table", self._match)
        if self._rush < _LONGEST_RUSH and any(record.provisional for record in records.values()):
            table = self._around_newest(chance.shuffled(records))
            arrivals = sum(records[e].late and records[e].provisional for e in table)
            self._rush += 2 * arrivals >= len(table)
        else:
            table = self._round_robin()
            self._rush = max(0, self._rush - 1)
        self._count(table)
        return tuple(chance.shuffled(table))

    def void(self, table: Table) -> None:
        """That match had no result, so it brings nobody nearer to being placed."""
        for entrant in self._records.keys() & table:
            self._records[entrant].matches = max(0, self._records[entrant].matches - 1)

    def _round_robin(self) -> Table:
        entrants = list(self._records)
        if self._schedule is None or self._schedule[0] != len(entrants):
            schedule = Schedule(len(entrants), self._seats, self._chance.fork("schedule"))
            self._schedule = len(entrants), schedule
        self._place += 1
        return tuple(entrants[label] for label in self._schedule[1].table(self._place - 1))

    def _around_newest(self, waiting: list[int]) -> Table:
        """The version with the fewest matches, and opponents that it has seen little of."""
        records = self._records
        # Provisional versions may share tables, but not so often that they meet nobody else.
        usual = (self._seats - 1) / max(1, len(waiting) - 1)
        most = min(2 * usual, (1 + usual) / 2)
        turn = -(-len(waiting) // self._seats)
        table: list[int] = []
        met: dict[int, int] = {}
        too_often: set[int] = set()

        def claim(entrant: int) -> tuple[bool, int, int, int]:
            record = records[entrant]
            return (
                entrant in too_often,
                min(record.matches, PROVISIONAL_UNDER),
                met.get(entrant, 0),
                record.last // turn,  # Coarse, or the same groups would come round again.
            )

        while waiting and len(table) < self._seats:
            table.append(min(waiting, key=claim))
            waiting.remove(table[-1])
            if (seated := records[table[-1]]).provisional:
                for opponent, times in seated.met.items():
                    met[opponent] = met.get(opponent, 0) + times
                    if times > most * seated.matches:
                        too_often.add(opponent)
        return tuple(table)

    def _count(self, table: Table) -> None:
        for entrant in self._records.keys() & table:
            record = self._records[entrant]
            if record.provisional:
                record.met.update(table)
            record.matches += 1
            record.last = self._match
        self._match += 1
