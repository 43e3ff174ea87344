"""Makes a Game class of one of TextArena's games, with its arguments as the rules."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, ClassVar, cast

from arena.games.base import Game, State
from arena.games.chance import Chance
from arena.games.options import GameError, Option
from arena.games.textarena.environment import Environment, package, registry
from arena.games.textarena.snapshot import Snapshot
from arena.games.textarena.state import EMPTY_TEXT, LOSS, TextArenaState, show_players

_PREFIX = "textarena:"
_USUAL_SUFFIX = "-v0"
_SEEDS = 1 << 256
_MOST_PLAYERS = 15
_TRIAL_MOVES = 3
"""The `moves_per_seat` of a trial. It is low, since each move may cost a call to a model."""
_PLAYER_COUNT_ARGUMENTS = ("num_players", "default_num_players")
"""The arguments in which a game names its usual number of players."""
_IN_TWO_TEAMS = ("textarena.envs.Taboo.env",)
"""The games in which the first half of the seats plays against the second."""
_OWN_OPTIONS = (
    Option("moves_per_seat", 500, "the arena ends a game after this many for each seat", minimum=1),
    Option("longest_move", 2000, "the characters at a move's end that the game gets", minimum=1),
)
_DESCRIPTION = """\
{game_id}, from TextArena.

The view has one key, observation: a text with the game's rules, and then what has happened so far.
An action is any text. The rules say how to write a move in it, usually in square brackets.
The game deals with an invalid move itself. Most games ask once more, and then the seat loses."""


class TextArenaGame(Game):
    """One of the games in the installed TextArena."""

    environment: ClassVar[Environment]
    counts_of_players: ClassVar[Sequence[int]]

    def __init__(
        self, players: int | None = None, rules: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(players, rules)
        if self.players not in self.counts_of_players:
            counts = ", ".join(map(str, self.counts_of_players))
            raise GameError(f"{self.name} is not for {self.players} players. It takes {counts}.")
        self._arguments = {
            name: self.rules.get(name, value) for name, value in self.environment.arguments.items()
        }
        if self.environment.module.__name__ in _IN_TWO_TEAMS:
            seats = tuple(range(self.players))
            self.sides = (seats[: self.players // 2], seats[self.players // 2 :])

    def new_state(self, chance: Chance) -> TextArenaState:
        # A game without chance draws no seed, which is how the arena knows that its games repeat.
        seed = chance.below(_SEEDS) if self.environment.has_chance else 0
        return TextArenaState(
            Snapshot(self.environment, self._arguments, self.players, seed),
            sides=self.sides,
            most_moves=self.rules["moves_per_seat"] * self.players,
            longest_move=self.rules["longest_move"],
        )

    def lowest_payoff(self) -> float:
        return LOSS

    def trial_rules(self) -> Mapping[str, Any]:
        return {**self.rules, "moves_per_seat": min(self.rules["moves_per_seat"], _TRIAL_MOVES)}

    def tally(self, state: State) -> Sequence[Mapping[str, float]]:
        tallies = [{"moves": 0, "invalid": 0} for _ in range(self.players)]
        for move in cast(TextArenaState, state).moves:
            tallies[move.seat]["moves"] += 1
            tallies[move.seat]["invalid"] += bool(move.why_invalid)
        return tallies

    def figures(self, totals: Mapping[str, float]) -> Mapping[str, float | None]:
        moves = totals.get("moves", 0)
        return {"invalid moves, %": 100 * totals["invalid"] / moves if moves else None}

    def show_game(self, state: State, names: Sequence[str]) -> str:
        played = cast(TextArenaState, state)
        lines = [show_players(names), ""]
        for move in played.moves:
            # As JSON, so that a move is one line. The game's messages follow it, indented.
            lines.append(f"{names[move.seat]}: {json.dumps(move.text, ensure_ascii=False)}")
            lines += [textwrap.indent(text.strip("\n"), "    ") for text in move.game_messages]
        return "\n".join([*lines, "", played.ending()])

    def show_view(self, view: Mapping[str, Any], names: Sequence[str]) -> str:
        return str(view["observation"])

    def read_action(self, typed: str) -> str:
        return json.dumps(typed)  # The caller parses this as JSON. In quotes, [4] stays text.


def game_class(name: str) -> type[Game]:
    """Return a Game class for the game that TextArena calls `name`, with or without its "-v0"."""
    try:
        version = package().__version__
    except ImportError as error:
        raise GameError(
            f"{_PREFIX}{name} needs TextArena ({error}). Install it with: pip install textarena"
        ) from None
    game_id = _find_id(name.strip())
    try:
        environment = Environment(game_id)
        counts = _counts_of_players(environment)
    except GameError as reason:
        raise GameError(f"{_PREFIX}{game_id} cannot be played: {reason}.") from None
    named = [environment.arguments.get(argument) for argument in _PLAYER_COUNT_ARGUMENTS]
    members = {
        "name": f"{_PREFIX}{game_id}",
        "summary": f"TextArena's {game_id}",
        "description": _DESCRIPTION.format(game_id=game_id),
        "version": f"textarena {version}",
        "min_players": counts[0],
        "max_players": counts[-1],
        "usual_players": next((count for count in named if count in counts), None),
        "options": (*_options(environment.arguments), *_OWN_OPTIONS),
        "environment": environment,
        "counts_of_players": counts,
    }
    return type(game_id, (TextArenaGame,), members)


def _find_id(name: str) -> str:
    """Return the id in TextArena's registry that `name` stands for, or raise GameError."""
    ids = {game_id.lower(): game_id for game_id in registry()}
    spellings = (name.lower(), f"{name.lower()}{_USUAL_SUFFIX}")
    for spelling in spellings:
        if spelling in ids:
            return ids[spelling]
    # With no name, the suffix alone would be close to some short id.
    close = get_close_matches(spellings[-1], ids, n=1) if name else []
    hint = (
        f"Did you mean {ids[close[0]]}?" if close else "Give one of its ids, such as TicTacToe-v0."
    )
    raise GameError(f"TextArena has no game {name!r}. {hint}")


def _counts_of_players(environment: Environment) -> list[int]:
    """Return the numbers of players with which the game starts, and takes a first move.

    TextArena does not declare them. Raises GameError, with a clause, if there is none.
    """
    counts: list[int] = []
    errors = []
    for players in range(2, _MOST_PLAYERS + 1):
        try:
            snapshot = Snapshot(environment, environment.arguments, players, seed=0)
        except Exception as error:
            errors.append(error)
            continue
        if snapshot.env.state.num_players != players:  # Some games ignore the number.
            continue
        try:
            if not counts:
                snapshot.after(EMPTY_TEXT)
        except Exception as error:
            raise GameError(f"it fails at its first move ({_describe(error)})") from None
        counts.append(players)
    if not counts:
        cause = _describe(errors[0]) if errors else "it is for one player"
        raise GameError(f"it fails to start ({cause})")
    return counts


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _options(arguments: Mapping[str, Any]) -> list[Option]:
    """Make an Option of each argument whose value is a number, a string or a boolean."""
    return [
        Option(name, default=value)
        for name, value in arguments.items()
        if isinstance(value, int | float | str) and name not in _PLAYER_COUNT_ARGUMENTS
    ]
