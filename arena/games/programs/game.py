"""A game program as a Game, which gives its name, its seats and its options, but has no State."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from arena.games.base import Game, State
from arena.games.chance import Chance
from arena.games.options import GameError, Option

Payoff = Literal["place", "score"]
"""What a seat is paid: for the seats that it finished above and below, or its own score."""
Rule = bool | int | float | str


@dataclass(frozen=True)
class ProgramSpec:
    """What a game.toml says, but for its commands. A tournament is read with this alone.

    The names of its fields are stored in the database, so they never change.
    """

    name: str
    min_players: int
    max_players: int
    payoff: Payoff
    ejected_score: float | None
    """The score by which the program says that it threw a bot out, if it has one."""
    house_bot: str
    """Its path within the game's folder."""
    starters: str | None
    """Likewise, the folder of starter bots."""
    description: str
    defaults: Mapping[str, Rule]
    """By name: the value of each rule that the organiser does not set."""
    lowest_score: float | None = None
    """The worst score that a bot can get by playing a game to its end, if game.toml says."""
    digest: str = ""
    """That of the arena's copy of the folder. Empty until a command that plays has made one."""


class GameProgram(Game):
    """A game whose matches are played by relaying lines. See `referee/programs/`."""

    house_bot = "sample:house"
    program: ClassVar[ProgramSpec]
    folder: ClassVar[Path | None]
    """Where the user keeps its files. None if it was set up again from a stored tournament."""

    def new_state(self, chance: Chance) -> State:
        raise GameError(
            f"{self.name} is a game program, so it has no State. It plays only in a league's"
            " commands, such as `arena duel`."
        )


def game_class(program: ProgramSpec, folder: Path | None = None) -> type[GameProgram]:
    """The class of the game that `program` describes."""
    attributes = {
        "program": program,
        "folder": folder,
        "name": program.name,
        "summary": _first_sentence(program.description),
        "description": program.description,
        "min_players": program.min_players,
        "max_players": program.max_players,
        "usual_players": max(2, program.min_players),
        "options": tuple(_OneLineOption(*rule) for rule in program.defaults.items()),
    }
    return type(GameProgram.__name__, (GameProgram,), attributes)


class _OneLineOption(Option):
    """An option whose value is sent to the program as part of one line."""

    def read(self, given: object) -> object:
        value = super().read(given)
        if not str(value).isprintable():
            raise GameError(f"The rule {self.name} must be one line of text, not {given!r}.")
        return value


def _first_sentence(markdown: str) -> str:
    """The first sentence of the first paragraph that is not a heading."""
    for paragraph in markdown.split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith("#")]
        if text := " ".join(" ".join(lines).split()):
            sentence, full_stop, _ = text.partition(". ")
            return (sentence + full_stop).strip()
    return ""
