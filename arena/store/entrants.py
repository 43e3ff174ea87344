"""A tournament's entrants, and each one's sums over its matches."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import asdict
from typing import Any, NamedTuple

from arena.model.entrants import Entrant
from arena.model.match import MatchResult, add_tally
from arena.model.move_times import TimeSpent
from arena.ratings.skill.updates import PRIOR
from arena.store.database import Database

_TOTALS = "matches, faults, forfeits"


class Totals(NamedTuple):
    """How many matches, faults and forfeits an entrant has had."""

    matches: int
    faults: int
    forfeits: int


class Habits(NamedTuple):
    """How an entrant has played, summed over its matches."""

    move_times: Counter[int]
    """Its moves by bucket of time."""
    tally: dict[str, float]
    """The sum of the game's own counts."""
    fault_kinds: Counter[str]
    time_spent: TimeSpent


class Entrants:
    """Reads and writes one tournament's entrants. Each is known by its number."""

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def _select(self, columns: str, condition: str = "TRUE", *values: object) -> list[Any]:
        return self._database.query(
            f"SELECT {columns} FROM entrants WHERE tournament = ? AND {condition} ORDER BY number",
            [self._tournament, *values],
        )

    def add(self, number: int, entrant: Entrant) -> None:
        self._database.insert(
            "entrants",
            tournament=self._tournament,
            number=number,
            name=entrant.name,
            version=entrant.version,
            digest=entrant.digest,
            params=json.dumps(entrant.params),
            mu=PRIOR.mu,
            sigma=PRIOR.sigma,
        )

    def read(self) -> tuple[Entrant, ...]:
        return tuple(
            Entrant(name, version, digest, json.loads(params))
            for name, version, digest, params in self._select("name, version, digest, params")
        )

    def name(self, number: int) -> str:
        """The entrant's name as it is now. A bot may have been renamed since the plan was read."""
        return str(self._select("name", "number = ?", number)[0][0])

    def current(self) -> set[int]:
        """The entrants in the field: all but those that a rolling tournament has dropped."""
        return {number for (number,) in self._select("number", "in_field")}

    def set_current(self, numbers: Collection[int]) -> None:
        for number in self.current().symmetric_difference(numbers):
            where = {"tournament": self._tournament, "number": number}
            self._database.update("entrants", where, in_field=number in numbers)

    def disqualified(self) -> set[int]:
        """The entrants that are versions of a disqualified bot of the league."""
        condition = "version > 0 AND name IN (SELECT name FROM bots WHERE disqualified)"
        return {number for (number,) in self._select("number", condition)}

    def totals(self) -> list[Totals]:
        """Every entrant's totals, by its number."""
        return [Totals(*row) for row in self._select(_TOTALS)]

    def totals_of(self, number: int) -> Totals:
        return Totals(*self._select(_TOTALS, "number = ?", number)[0])

    def habits(self, number: int) -> Habits:
        [row] = self._select("move_times, tally, fault_kinds, time_spent", "number = ?", number)
        move_times, tally, fault_kinds, time_spent = map(json.loads, row)
        buckets = Counter({int(bucket): moves for bucket, moves in move_times.items()})
        return Habits(buckets, tally, Counter(fault_kinds), TimeSpent(**time_spent))

    def add_result(self, number: int, position: int, result: MatchResult) -> None:
        """Add a match to the sums of the entrant that played it at `position`."""
        move_times, tally, fault_kinds, time_spent = self.habits(number)
        faults = [fault.kind.value for fault in result.faults if fault.position == position]
        move_times.update(result.move_times[position])
        add_tally(tally, result.tallies[position])
        fault_kinds.update(faults)
        if result.time_spent:
            time_spent += result.time_spent[position]
        self._database.query(
            "UPDATE entrants SET matches = matches + 1, faults = faults + :faults,"
            " forfeits = forfeits + :forfeits, move_times = :move_times, tally = :tally,"
            " fault_kinds = :fault_kinds, time_spent = :time_spent"
            " WHERE tournament = :tournament AND number = :number",
            {
                "faults": len(faults),
                "forfeits": 1 if result.forfeited()[position] else 0,
                "move_times": json.dumps(move_times),
                "tally": json.dumps(tally),
                "fault_kinds": json.dumps(fault_kinds),
                "time_spent": json.dumps(asdict(time_spent)),
                "tournament": self._tournament,
                "number": number,
            },
        )
