"""A tournament's plan: its game, its entrants, and the boards that its seed deals."""

import json
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from arena.games import Chance
from arena.model.entrants import HOUSE, Entrant
from arena.model.limits import Limits
from arena.model.match import Board, GameSpec, MatchSpec
from arena.scheduling.schedule import Schedule, Table


class Kind(StrEnum):
    ROUND_ROBIN = "round robin"
    ROLLING = "rolling"
    GAUNTLET = "gauntlet"


@dataclass(frozen=True)
class Tournament:
    """All of it is frozen at the start, but for a rolling tournament's entrants, which grow."""

    game: GameSpec
    boards: int
    limits: Limits
    sandbox: str
    entrants: tuple[Entrant, ...]
    house: str
    """The house bot's digest."""
    seed: str = field(repr=False)
    opening: int = 0
    title: str = ""
    kind: Kind = Kind.ROUND_ROBIN

    @cached_property
    def schedule(self) -> Schedule:
        # A rolling tournament takes only its seatings from it, which do not depend on the field.
        entrants = 1 if self.kind is Kind.ROLLING else len(self.entrants)
        return Schedule(entrants, self.game.players, Chance(self.seed).fork("schedule"))

    @cached_property
    def predecessors(self) -> list[int | None]:
        """By entrant: the one before it that was a version of the same bot."""
        latest: dict[str, int] = {}
        found = []
        for number, entrant in enumerate(self.entrants):
            found.append(latest.get(entrant.name))
            latest[entrant.name] = number
        return found

    def table(self, match: int) -> Table:
        """The entrant at each position. A rolling tournament has its tables stored instead."""
        return self.fill(self.schedule.table(match))

    def fill(self, table: Table) -> Table:
        return table + (HOUSE,) * (self.game.players - len(table))

    def name(self, entrant: int) -> str:
        """A house bot is numbered as by `number_house_bots`."""
        return f"house:{-entrant}" if entrant < 0 else self._names[entrant]

    @cached_property
    def _names(self) -> list[str]:
        """With what tells apart the entrants of one name, where they can meet or be compared."""
        if self.kind is Kind.ROLLING:
            return [entrant.name for entrant in self.entrants]
        namesakes = defaultdict(list)
        for entrant in self.entrants:
            namesakes[entrant.name].append(entrant)
        return [_tell_apart(entrant, namesakes[entrant.name]) for entrant in self.entrants]

    def names(self, table: Table) -> tuple[str, ...]:
        return tuple(map(self.name, number_house_bots(table)))

    def entrant(self, number: int) -> Entrant:
        return Entrant("house", 0, self.house) if number < 0 else self.entrants[number]

    def spec(self, match: int, table: Table | None = None) -> MatchSpec:
        bots = [self.entrant(number) for number in table or self.table(match)]
        return MatchSpec(
            self.game,
            tuple(bot.digest for bot in bots),
            tuple(Board(self.chance(match, n), it) for n, it in enumerate(self.seatings(match))),
            self.limits_of(match),
            legs=self.game.players,
            opening=self.opening,
            params=tuple(bot.params for bot in bots),
        )

    def seatings(self, match: int) -> tuple[Table, ...]:
        """One for each board."""
        return self.schedule.seating(match, self.boards)

    def limits_of(self, match: int) -> Limits:
        return self.limits

    def chance(self, match: int, board: int) -> Chance:
        return Chance(self.seed).fork("board", match, board)


def number_house_bots(table: Table) -> Table:
    """The table with its house bots told apart: -1 for the first, -2 for the second, and so on."""
    return tuple(
        -table[: position + 1].count(HOUSE) if entrant == HOUSE else entrant
        for position, entrant in enumerate(table)
    )


def _tell_apart(it: Entrant, namesakes: Sequence[Entrant]) -> str:
    name = it.name
    if it.version and any(other.version != it.version for other in namesakes):
        name += f"@{it.version}"
    params = show_params(it.params)
    if any(o.version == it.version and show_params(o.params) != params for o in namesakes):
        name += f" {params}"
    return name.rstrip()


def show_params(params: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={json.dumps(it, ensure_ascii=False)}" for name, it in params.items())


def choose_seed(given: int | str | None) -> str:
    return secrets.token_hex(32) if given is None else str(given)
