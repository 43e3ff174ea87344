"""A tournament's entrants, and each one's sums over its matches."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple, overload

from arena.model.entrants import Entrant
from arena.model.gateway import CallTotals
from arena.model.match import MatchResult, add_tally
from arena.model.move_times import TimeSpent
from arena.ratings.skill.updates import PRIOR
from arena.store.database import Database, listed

_ENTRANT = "name, version, digest, params"


class Totals(NamedTuple):
    """How many matches, faults and forfeits an entrant has had, and its calls to models."""

    matches: int
    faults: int
    forfeits: int
    calls: int
    input_tokens: int
    output_tokens: int
    call_seconds: float

    @property
    def of_calls(self) -> CallTotals:
        return CallTotals(self.calls, self.input_tokens, self.output_tokens, self.call_seconds)


_TOTALS = ", ".join(Totals._fields)


class EntrantSummary(NamedTuple):
    """What a rolling tournament's leaderboard needs of an entrant, beside its standing."""

    name: str
    version: int
    record: int
    totals: Totals
    """Its own, and those of the earlier entrants whose record it continues."""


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
        # The + keeps SQLite from reading every entrant in order, where an index would find a few.
        return self._database.query(
            f"SELECT {columns} FROM entrants WHERE tournament = ? AND {condition} ORDER BY +number",
            [self._tournament, *values],
        )

    def add(self, number: int, entrant: Entrant) -> None:
        params = json.dumps(entrant.params)
        of_same_copy = self._select(
            "record", "name = ? AND digest = ? AND params = ?", entrant.name, entrant.digest, params
        )
        self._database.insert(
            "entrants",
            tournament=self._tournament,
            number=number,
            name=entrant.name,
            version=entrant.version,
            digest=entrant.digest,
            params=params,
            record=of_same_copy[-1][0] if of_same_copy else number,
            mu=PRIOR.mu,
            sigma=PRIOR.sigma,
        )

    def count(self) -> int:
        sql = "SELECT coalesce(max(number) + 1, 0) FROM entrants WHERE tournament = ?"
        return int(self._database.query(sql, [self._tournament])[0][0])

    def read(self) -> tuple[Entrant, ...]:
        """Every entrant, by its number."""
        return tuple(_entrant(*row) for row in self._select(_ENTRANT))

    def get(self, number: int) -> Entrant:
        return _entrant(*self._select(_ENTRANT, "number = ?", number)[0])

    def versions_of(self, bot: str) -> dict[int, int]:
        """The numbers of a bot's entrants, by version, oldest first."""
        return dict(self._select("version, number", "name = ?", bot))

    def number_of(self, bot: str, version: int) -> int | None:
        """The entrant that is this version of the bot, if there is one."""
        rows = self._select("number", "name = ? AND version = ?", bot, version)
        return int(rows[0][0]) if rows else None

    def count_bots(self) -> int:
        """How many different bots have entered."""
        sql = (
            "SELECT count(*) FROM aliases"
            " WHERE EXISTS (SELECT 1 FROM entrants WHERE name = bot AND tournament = ?)"
        )
        return int(self._database.query(sql, [self._tournament])[0][0])

    def summaries(self, numbers: Collection[int] | None = None) -> dict[int, EntrantSummary]:
        """The summaries of those entrants, or else of all, by number."""
        sums = ", ".join(
            f"(SELECT sum({column}) FROM entrants AS same INDEXED BY entrants_by_record"
            " WHERE same.tournament = entrants.tournament AND same.record = entrants.record"
            " AND same.number <= entrants.number)"
            for column in Totals._fields
        )
        condition = "TRUE" if numbers is None else f"number IN ({listed(numbers)})"
        rows = self._select(f"number, name, version, record, {sums}", condition)
        return {
            number: EntrantSummary(name, version, record, Totals(*totals))
            for number, name, version, record, *totals in rows
        }

    def playing_since(self, match: int) -> set[int]:
        """The entrants that have played that match or a later one."""
        return {number for (number,) in self._select("number", "last_match >= ?", match)}

    def of_same_record(self, number: int) -> list[int]:
        """The entrant, and the earlier ones whose record it continues."""
        [(record,)] = self._select("record", "number = ?", number)
        rows = self._select("number", "record = ? AND +number <= ?", record, number)
        return [same for (same,) in rows]

    def records_before(self, number: int, bot: str) -> list[int]:
        """The records of the bot's entrants before that one, newest first."""
        rows = self._select("record", "name = ? AND +number < ?", bot, number)
        return [record for (record,) in reversed(rows)]

    def match_span(self, number: int) -> range:
        """The numbers from the entrant's first match to its last."""
        [(first, last)] = self._select("first_match, last_match", "number = ?", number)
        return range(0) if first is None else range(first, last + 1)

    def name(self, number: int) -> str:
        """The entrant's name as it is now. A bot may have been renamed since the plan was read."""
        return str(self._select("name", "number = ?", number)[0][0])

    def current(self) -> set[int]:
        """The entrants in the field: all but those that a rolling tournament has dropped."""
        return {number for (number,) in self._select("number", "in_field = TRUE")}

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

    def forfeited_games(self, number: int) -> int:
        """How many games the entrant has forfeited, where a forfeit costs only its game."""
        games: int = self._select("forfeited_games", "number = ?", number)[0][0]
        return games

    def habits(self, number: int) -> Habits:
        [row] = self._select("move_times, tally, fault_kinds, time_spent", "number = ?", number)
        move_times, tally, fault_kinds, time_spent = map(json.loads, row)
        buckets = Counter({int(bucket): moves for bucket, moves in move_times.items()})
        return Habits(buckets, tally, Counter(fault_kinds), TimeSpent(**time_spent))

    def add_result(self, number: int, match: int, position: int, result: MatchResult) -> None:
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
            " forfeited_games = forfeited_games + :forfeited_games,"
            " fault_kinds = :fault_kinds, time_spent = :time_spent,"
            " calls = calls + :calls, call_seconds = call_seconds + :call_seconds,"
            " input_tokens = input_tokens + :input_tokens,"
            " output_tokens = output_tokens + :output_tokens,"
            " first_match = min(coalesce(first_match, :match), :match),"
            " last_match = max(coalesce(last_match, :match), :match)"
            " WHERE tournament = :tournament AND number = :number",
            {
                "faults": len(faults),
                "forfeits": 1 if result.forfeited()[position] else 0,
                "forfeited_games": sum(board[position] for board in result.forfeited_games()),
                "move_times": json.dumps(move_times),
                "tally": json.dumps(tally),
                "fault_kinds": json.dumps(fault_kinds),
                "time_spent": json.dumps(asdict(time_spent)),
                **result.calls_of(position)._asdict(),
                "tournament": self._tournament,
                "number": number,
                "match": match,
            },
        )


def _entrant(name: str, version: int, digest: str, params: str) -> Entrant:
    return Entrant(name, version, digest, json.loads(params))


def with_alias(entrant: Entrant, aliases: Mapping[str, str]) -> Entrant:
    return replace(entrant, name=aliases[entrant.name]) if entrant.name in aliases else entrant


class EntrantsOnDemand(Sequence[Entrant]):
    """A tournament's entrants by number, each read when it is first wanted.

    A rolling tournament may have tens of thousands, of which a page needs a few. The database
    must stay open while this is in use.
    """

    def __init__(self, entrants: Entrants, aliases: Mapping[str, str]) -> None:
        """An entrant whose name is in `aliases` gets that in its place."""
        self._entrants = entrants
        self._aliases = aliases
        self._count = entrants.count()
        self._known: dict[int, Entrant] = {}

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Entrant: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Entrant]: ...
    def __getitem__(self, index: int | slice) -> Entrant | Sequence[Entrant]:
        if isinstance(index, slice):
            return tuple(self)[index]
        number = range(self._count)[index]
        if number not in self._known:
            self._known[number] = with_alias(self._entrants.get(number), self._aliases)
        return self._known[number]

    def __iter__(self) -> Iterator[Entrant]:
        if len(self._known) < self._count:
            for number, entrant in enumerate(self._entrants.read()[: self._count]):
                self._known[number] = with_alias(entrant, self._aliases)
        return (self._known[number] for number in range(self._count))
