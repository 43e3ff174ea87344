"""A tournament's plan: its game, its entrants, and the boards that its seed deals."""

import json
import secrets
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from arena.games import Chance
from arena.model.entrants import HOUSE, Entrant
from arena.model.limits import Limits
from arena.model.match import Board, Deals, Forfeit, GameSpec, MatchSpec, Partners, Played
from arena.model.rows import RankBy
from arena.scheduling.schedule import Table


@dataclass(frozen=True, kw_only=True)
class Plan(ABC):
    """The data from which any match of a tournament can be set up. Each kind has a subclass.

    It is fixed when the tournament starts, except that a rolling tournament gains entrants.
    """

    kind: ClassVar[str]
    """The kind's name, in the database and in JSON."""
    gains_entrants: ClassVar[bool] = False
    """Whether entrants join after the start. They may then be many, and are read on demand."""
    faults_kept: ClassVar[int | None] = None
    """How many of one bot's newest faults are stored. None keeps them all."""
    logs_follow_renames: ClassVar[bool] = True
    """Whether faults and output are kept under the league's present name for a bot."""

    game: GameSpec
    boards: int
    """How many boards a match has. A gauntlet's later matches have a multiple of it."""
    limits: Limits
    sandbox: str
    """The sandbox mode: "auto", "required" or "off"."""
    entrants: Sequence[Entrant]
    house: str
    """The digest of the house bot, which fills the seats for which there is no entrant."""
    seed: str = field(repr=False)
    opening: int = 0
    """How many random moves begin each board."""
    deals: Deals = "duplicate"
    forfeit: Forfeit = "match"
    partners: Partners = "same"
    title: str = ""

    @property
    def table_size(self) -> int:
        """How many positions a table has, and so how many legs a match has."""
        return self.game.table_size(self.partners)

    @property
    def mixes_partners(self) -> bool:
        """Whether the game has sides, on which different entrants sit together."""
        return bool(self.game.sides) and self.partners == "mixed"

    @property
    def usual_rank_by(self) -> RankBy:
        """What to rank by, unless the organiser says.

        TrueSkill takes a tie between partners for a sign of equal skill, so it cannot rank those
        that are mixed.
        """
        return "payoff" if self.mixes_partners else "rating"

    @property
    def in_process(self) -> bool:
        """Whether the bots run inside the referee's process, with no sandbox and no clock."""
        return False

    @property
    def fixed_entrants(self) -> Sequence[Entrant]:
        """The entrants without which the tournament cannot be played."""
        return self.entrants

    @abstractmethod
    def seatings(self, match: int) -> tuple[Table, ...]:
        """For each board of the match, the table's positions in clockwise order."""

    def limits_of(self, match: int) -> Limits:
        return self.limits

    def chance(self, match: int, board: int) -> Chance:
        """The source of everything that is random on that board."""
        return Chance(self.seed).fork("board", match, board)

    def chance_in(self, match: int, played: Played) -> Chance:
        """The source of everything that was random in one game of that match."""
        board = Board(self.chance(match, played.board), played.positions, self.deals)
        return board.chance_in(played.leg)

    def spec(self, match: int, table: Table) -> MatchSpec:
        """All that a worker needs to play that match."""
        bots = [self.entrant(number) for number in table]
        sides = self.game.whole_sides(self.partners)
        boards = tuple(
            Board(self.chance(match, board), seating, self.deals, sides)
            for board, seating in enumerate(self.seatings(match))
        )
        return MatchSpec(
            game=self.game,
            bots=tuple(bot.digest for bot in bots),
            boards=boards,
            limits=self.limits_of(match),
            legs=self.table_size,
            opening=self.opening,
            forfeit=self.forfeit,
            params=tuple(bot.params for bot in bots),
            in_process=self.in_process,
        )

    def fill(self, table: Table) -> Table:
        """The table, with a house bot in each position that it lacks."""
        return table + (HOUSE,) * (self.table_size - len(table))

    def entrant(self, number: int) -> Entrant:
        """The entrant with that number. A negative number is a house bot."""
        return Entrant("house", 0, self.house) if number < 0 else self.entrants[number]

    def name(self, entrant: int) -> str:
        """What tables and messages call the entrant. For house bots, see `number_house_bots`."""
        return f"house:{-entrant}" if entrant < 0 else self._entrant_name(entrant)

    def names(self, table: Table) -> tuple[str, ...]:
        return tuple(map(self.name, number_house_bots(table)))

    def _entrant_name(self, entrant: int) -> str:
        return self._names[entrant]

    @cached_property
    def _names(self) -> list[str]:
        """Each entrant's name, with its version or parameters if another has the same name."""
        namesakes = defaultdict(list)
        for entrant in self.entrants:
            namesakes[entrant.name].append(entrant)
        return [_tell_apart(entrant, namesakes[entrant.name]) for entrant in self.entrants]


def number_house_bots(table: Table) -> Table:
    """The table with its house bots told apart: -1 for the first, -2 for the second, and so on."""
    return tuple(
        -table[: position + 1].count(HOUSE) if entrant == HOUSE else entrant
        for position, entrant in enumerate(table)
    )


def _tell_apart(entrant: Entrant, namesakes: Sequence[Entrant]) -> str:
    """The entrant's name, with whatever it takes to tell it from the others of that name."""
    name = entrant.name
    if entrant.version and any(other.version != entrant.version for other in namesakes):
        name += f"@{entrant.version}"
    params = show_params(entrant.params)
    same_version = [other for other in namesakes if other.version == entrant.version]
    if any(show_params(other.params) != params for other in same_version):
        name += f" {params}"
    return name.rstrip()


def show_params(params: Mapping[str, Any]) -> str:
    """Write parameters as `name=value`, with the values in JSON and spaces between them."""
    return " ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in params.items()
    )


def choose_seed(given: int | str | None) -> str:
    """The seed that the user gave, or else a new secret one."""
    return secrets.token_hex(32) if given is None else str(given)
