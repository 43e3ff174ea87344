"""A tournament as frozen at its start. Match k is a pure function of it and of k."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property

from arena.games import Chance
from arena.model.limits import Limits
from arena.model.match import Board, GameSpec, MatchSpec
from arena.ratings.skill import HOUSE
from arena.scheduling.schedule import Schedule


@dataclass(frozen=True)
class Entrant:
    name: str
    version: int
    digest: str


@dataclass(frozen=True)
class Tournament:
    game: GameSpec
    boards: int
    limits: Limits
    sandbox: str
    entrants: tuple[Entrant, ...]
    house: str
    """The house bot's digest."""
    seed: str = field(repr=False)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(len(self.entrants), self.game.players, Chance(self.seed).fork("schedule"))

    def table(self, match: int) -> tuple[int, ...]:
        """The entrant at each position."""
        table = self.schedule.table(match)
        return table + (HOUSE,) * (self.game.players - len(table))

    def names(self, table: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(
            f"house:{table[: position + 1].count(HOUSE)}"
            if entrant == HOUSE
            else self.entrants[entrant].name
            for position, entrant in enumerate(table)
        )

    def digests(self, table: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(self.house if e == HOUSE else self.entrants[e].digest for e in table)

    def spec(self, match: int) -> MatchSpec:
        orders = self.schedule.seating(match, self.boards)
        boards = tuple(Board(self.chance(match, n), order) for n, order in enumerate(orders))
        bots = self.digests(self.table(match))
        return MatchSpec(self.game, bots, boards, self.limits, legs=self.game.players)

    def chance(self, match: int, board: int) -> Chance:
        return Chance(self.seed).fork("board", match, board)


def choose_seed(given: int | str | None) -> str:
    return secrets.token_hex(32) if given is None else str(given)
