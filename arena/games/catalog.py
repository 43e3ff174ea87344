"""Finds a game by its name, or in the text of a file."""

import sys
import traceback
from functools import cache
from hashlib import sha256
from inspect import isabstract
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from arena.errors import suggest
from arena.games import kaggle
from arena.games.base import Game
from arena.games.blotto import Blotto
from arena.games.dilemma import Dilemma
from arena.games.options import GameError
from arena.games.programs import game as programs
from arena.games.programs.game_toml import read_game_toml
from arena.games.racehorse import Racehorse
from arena.games.watchdog import StuckError, run_watched
from protocol.kaggle import PREFIX as KAGGLE

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

DEFAULT = Racehorse.name
_BUILT_IN: dict[str, type[Game]] = {game.name: game for game in (Racehorse, Dilemma, Blotto)}
_BUILT_IN_PROGRAMS = {"orchard": Path(__file__).with_name("orchard")}
"""The folders of the game programs that come with the arena."""
LOAD_SECONDS = 60  # Time enough to import a large library from a slow disk.
_ENTRY_POINTS = "arena.games"
_OPENSPIEL = "openspiel:"
_TEXTARENA = "textarena:"


def names() -> list[str]:
    """Return the names of the built-in games, and then of those that installed packages add."""
    built_in = [*_BUILT_IN, *_BUILT_IN_PROGRAMS]
    return [*built_in, *sorted(_installed().names.difference(built_in))]


def _installed() -> "EntryPoints":
    from importlib.metadata import entry_points  # Here, since it would slow every command.

    return entry_points(group=_ENTRY_POINTS)


@cache
def find(name: str) -> type[Game]:
    """Return the class of the game called `name`, or raise GameError.

    The name is that of a built-in or installed game, or it begins with "openspiel:", "kaggle:" or
    "textarena:".
    """
    if name.lower() == DEFAULT:
        return Racehorse
    if name.lower().startswith(_OPENSPIEL):
        try:
            from arena.games import openspiel
        except ImportError as error:
            raise GameError(
                f"{name} needs OpenSpiel ({error}). Install it with: pip install open-spiel"
            ) from None
        return openspiel.game_class(name[len(_OPENSPIEL) :])
    if name.lower().startswith(KAGGLE):
        return kaggle.game_class(name[len(KAGGLE) :])
    if name.lower().startswith(_TEXTARENA):
        from arena.games import textarena

        return textarena.game_class(name[len(_TEXTARENA) :])
    for entry in _installed().select(name=name):
        try:
            return _checked(entry.load(), entry.value)
        except GameError:
            raise
        except Exception as error:
            raise GameError(f"The game {name} ({entry.value}) failed to load: {error}") from None
    # The other built-in games come after installed packages, so that a league that plays a
    # package's own "blotto" goes on playing that one.
    if name.lower() in _BUILT_IN:
        return _BUILT_IN[name.lower()]
    if name.lower() in _BUILT_IN_PROGRAMS:
        return from_folder(_BUILT_IN_PROGRAMS[name.lower()])
    raise GameError(
        f"There is no game {name!r}. {suggest(name, names())}"
        " A path to a .py file, a folder with a game.toml, openspiel:NAME, kaggle:NAME or"
        " textarena:NAME also names a game."
    )


def from_folder(folder: Path) -> type[Game]:
    """Return the class of the game program in `folder`, or raise GameError. Nothing is run."""
    return programs.game_class(read_game_toml(folder), folder)


@cache
def from_source(source: str, filename: str) -> type[Game]:
    """Run the Python text `source`, and return the one Game class that it defines.

    `filename` is what errors call the text. Raises GameError if it cannot be loaded.
    """
    module = ModuleType(f"arena_game_{sha256(source.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module  # Dataclasses look their module up by name.
    try:
        code = compile(source, filename, "exec")
        run_watched(
            work=lambda: exec(code, module.__dict__), progress=lambda: None, seconds=LOAD_SECONDS
        )
    except StuckError as stuck:
        lines = [frame.lineno for frame in stuck.stack if frame.filename == filename]
        where = f", near line {lines[-1]}" if lines else ""
        raise GameError(
            f"{filename} has not loaded after {LOAD_SECONDS:g} seconds. Look for an endless loop,"
            f" or a wait for input{where}."
        ) from None
    except (Exception, SystemExit) as error:
        raise GameError(f"{filename} failed to load: {explain(error, filename)}") from None
    games = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Game)
        and value.__module__ == module.__name__
    }
    # A class that another in the file extends is only a base, and does not count.
    leaves = [game for game in games if not games.intersection(game.__subclasses__())]
    if len(leaves) != 1:
        raise GameError(
            f"{filename} must define one class that extends arena.games.Game, not {len(leaves)}."
        )
    return _checked(leaves[0], filename)


def explain(error: BaseException, filename: str) -> str:
    """Describe an exception in one line, with the last line of `filename` that it came through."""
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    return f"{text} (line {lines[-1]})" if lines else text


def _checked(game: object, origin: str) -> type[Game]:
    """Return `game` if it is a complete Game class. Otherwise a GameError names its `origin`."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise GameError(f"{origin} is not a class that extends arena.games.Game.")
    if isabstract(game):
        raise GameError(f"{origin}: {game.__name__} needs a method new_state(self, chance).")
    if not isinstance(getattr(game, "name", None), str):
        raise GameError(f'{origin}: {game.__name__} needs a name, such as name = "mygame".')
    return game
