"""What goes into a match and what comes out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from arena.games import Chance, Game, GameError, catalog
from arena.games.base import Sides
from arena.games.programs.game import ProgramSpec, game_class
from arena.model.faults import FaultRecord
from arena.model.gateway import CallTotals, ProcessCalls
from arena.model.limits import Limits
from arena.model.move_times import ClosestCall, TimeSpent
from arena.model.printout import Span

Deals = Literal["duplicate", "fresh"]
"""Whether every leg of a board has the same deal, or each has its own."""
Forfeit = Literal["match", "game"]
"""What a forfeit costs a bot: its whole match, or only the game in which it fails."""
Partners = Literal["same", "mixed"]
"""In a game with sides: whether one entrant fills a whole side, or each seat has its own."""


@dataclass(frozen=True)
class GameSpec:
    """All it takes to set a game up again, on any machine.

    The names of its fields are stored in the database, so they never change.
    """

    name: str
    players: int
    rules: Mapping[str, Any]
    version: str
    """The version of the game's rules."""
    unit: str
    """What payoffs are counted per, such as "hand"."""
    units: int
    """How many of those one game holds."""
    source: str | None = None
    """The text of a game that came from a file. `name` is then the file's."""
    sides: Sides = ()
    """Empty unless it is a partnership game. Formats 1 and 2 stored none."""
    program: ProgramSpec | None = None
    """Set if it is a game program."""

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> "GameSpec":
        """The spec whose fields, as plain data, are `values`."""
        program = values.get("program")
        return cls(**{**values, "program": program and ProgramSpec(**program)})

    @property
    def digests(self) -> tuple[str, ...]:
        """Those of the copies that it needs: a game program's own, or else none."""
        return (self.program.digest,) if self.program else ()

    def is_same_game(self, other: "GameSpec") -> bool:
        """Whether both have the same name and the same code, whatever their players and rules."""
        return (self.name, self.source, self.digests) == (other.name, other.source, other.digests)

    def whole_sides(self, partners: Partners) -> Sides:
        """The sides that one bot each fills. Empty if each bot fills one seat."""
        return self.sides if partners == "same" else ()

    def table_size(self, partners: Partners) -> int:
        """How many positions a table has: one for each whole side, or else for each seat."""
        return len(self.whole_sides(partners)) or self.players

    def load(self) -> Game:
        if self.program:
            return game_class(self.program)(self.players, self.rules)
        if self.source is None:
            return catalog.find(self.name)(self.players, self.rules)
        return catalog.from_source(self.source, self.name)(self.players, self.rules)

    def check_version(self) -> None:
        """Raise GameError if the installed game has another version.

        Call it before playing on: one tournament must not mix two versions of the rules.
        """
        if (version := str(self.load().version)) != self.version:
            raise GameError(
                f"The tournament is for version {self.version} of {self.name},"
                f" but version {version} is installed."
            )


@dataclass(frozen=True)
class Board:
    """One seed and one seating order. A bot is known by its position at the table."""

    chance: Chance = field(repr=False)
    order: tuple[int, ...]
    """The position in each seat in the first leg, or on each side if there are `sides`."""
    deals: Deals = "duplicate"
    sides: Sides = ()
    """The sides that one position each fills. Empty if each fills one seat."""

    def chance_in(self, leg: int) -> Chance:
        """The source of all that is random in that leg's game: deal, opening and bots' seeds."""
        return self.chance.fork("leg", leg) if self.deals == "fresh" else self.chance

    def positions(self, leg: int) -> tuple[int, ...]:
        """The position in each seat: everyone moves on by one seat, or one side, with each leg."""
        size = len(self.order)
        rotated = tuple(self.order[(index - leg) % size] for index in range(size))
        if not self.sides:
            return rotated
        by_seat = {seat: rotated[index] for index, side in enumerate(self.sides) for seat in side}
        return tuple(by_seat[seat] for seat in sorted(by_seat))


@dataclass(frozen=True)
class MatchSpec:
    """All it takes to play one match, on any machine."""

    game: GameSpec
    bots: tuple[str, ...]
    """The bots' digests, by position."""
    boards: tuple[Board, ...]
    limits: Limits
    legs: int
    opening: int = 0
    """The number of random moves that begin each board."""
    params: tuple[Mapping[str, Any], ...] = ()
    """Each bot's parameters, by position. Empty if none has any."""
    in_process: bool = False
    """Whether the bots run inside the referee's process, with no sandbox and no clock."""
    forfeit: Forfeit = "match"

    @property
    def digests(self) -> tuple[str, ...]:
        """Those of all the copies that a machine must have in order to play it."""
        return self.bots + self.game.digests


@dataclass(frozen=True)
class Played:
    """One game that was played. With its board, `choices` replays it."""

    leg: int
    board: int
    positions: tuple[int, ...]
    """The position in each seat. One that fills a side is in each of its seats."""
    payoffs: tuple[float, ...]
    """By seat: those that count."""
    choices: tuple[int | bytes, ...]
    """Each decision: an index into its list of legal actions, or a packed open action."""
    opening: int = 0
    """How many of the first choices were drawn at random, and not made by bots."""
    forfeited: tuple[int, ...] = ()
    """The seats that forfeited it. Always empty where a forfeit costs the match."""
    played_out: tuple[float, ...] = ()
    """If any did: the payoffs with which the game ended, after default actions had finished it."""
    transcript: bytes = b""
    """In a game program: the packed Transcript, which stands in place of `choices`."""


@dataclass(frozen=True)
class LegOutput:
    """What one bot printed during one leg."""

    position: int
    leg: int
    output: bytes
    spans: tuple[Span, ...] = ()
    """The parts of `output` that were printed at moves."""


@dataclass(frozen=True)
class MatchResult:
    """Everything that happened in one match."""

    games: tuple[Played, ...]
    faults: tuple[FaultRecord, ...]
    logs: tuple[LegOutput, ...]
    move_times: tuple[Mapping[int, int], ...]
    """By position: how many moves fell in each bucket of arena.model.move_times."""
    tallies: tuple[Mapping[str, float], ...]
    """By position: the sums of the game's own counts, such as bids made."""
    time_spent: tuple[TimeSpent, ...] = ()
    """By position. Empty if it was not measured."""
    starting: float = 0.0
    """The real seconds for which the legs waited until every bot had said hello."""
    warnings: tuple[tuple[str, ...], ...] = ()
    """By position: what the bot had to tell its author. Only a trial asks, so it is not stored."""
    calls: tuple[ProcessCalls, ...] = ()
    """The bots' calls to language models."""
    closest_calls: tuple[ClosestCall, ...] = ()
    """By position, in a game program. Only a trial asks for this too."""
    program_failures: tuple[str, ...] = ()
    """How a game program failed in games that a bot had forfeited already. It is only logged."""

    def calls_of(self, position: int) -> CallTotals:
        """The sums of the calls that the bot at that position made."""
        processes = [process for process in self.calls if process.position == position]
        return CallTotals.of(call for process in processes for call in process.calls)

    def forfeited(self) -> tuple[bool, ...]:
        """By position: whether the bot forfeited the match, which may be game by game."""
        if by_board := self.forfeited_games():
            return tuple(sum(counts) == len(self.games) for counts in zip(*by_board, strict=True))
        forfeiters = {fault.position for fault in self.faults if fault.forfeit}
        return tuple(position in forfeiters for position in range(len(self.tallies)))

    def forfeited_games(self) -> list[list[int]]:
        """By board, then position: how many games the bot forfeited. Empty if nobody did."""
        if not any(game.forfeited for game in self.games):
            return []
        counts = [[0] * len(self.tallies) for _ in range(self.games[-1].board + 1)]
        for game in self.games:
            for position in {game.positions[seat] for seat in game.forfeited}:
                counts[game.board][position] += 1
        return counts

    def scores(self, units: int) -> list[list[float]]:
        """By board, then position: the mean payoff per unit over the rotations.

        A position that fills a side gets the mean of that side's payoffs, not their sum.
        """
        boards = self.games[-1].board + 1
        units_per_board = units * len(self.games) // boards
        sums = [[0.0] * len(self.tallies) for _ in range(boards)]
        for game in self.games:
            for position, payoff in zip(game.positions, game.payoffs, strict=True):
                sums[game.board][position] += payoff / game.positions.count(position)
        return [[total / units_per_board for total in board] for board in sums]


class Scoreline(NamedTuple):
    """All that ratings need to know of a match. A void match has no scores."""

    match: int
    table: tuple[int, ...]
    """The entrant at each position."""
    forfeited: tuple[bool, ...]
    """By position."""
    scores: Sequence[Sequence[float]]
    """By board, then position: the mean payoff per unit."""
    forfeited_games: Sequence[Sequence[int]] = ()
    """By board, then position: how many games the bot forfeited. Empty if nobody did."""


def add_tally(totals: dict[str, float], tally: Mapping[Any, float]) -> None:
    """Add a game's own counts to `totals`, in place. Keys become text, as JSON needs."""
    for key, value in tally.items():
        totals[str(key)] = totals.get(str(key), 0) + float(value)
