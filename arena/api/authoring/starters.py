"""Writes a starter bot."""

import shutil
from pathlib import Path

from arena.api.authoring.program_starters import refuse_if_taken, write_starter
from arena.api.resolve import sample_path
from arena.errors import InputError, suggest
from arena.games import Game
from arena.games.blotto import Blotto
from arena.games.dilemma import Dilemma
from arena.games.kaggle import KaggleGame
from arena.games.programs.game import GameProgram
from arena.games.racehorse import Racehorse
from arena.settings.settings import Settings

_FILES = Path(__file__).with_name("starter_files")
_SUFFIXES = {
    ".py": "python",
    ".js": "javascript",
    ".c": "c",
    ".java": "java",
    ".cpp": "c++",
    ".rs": "rust",
}
_PYTHON_STARTERS: dict[type[Game], str] = {
    Racehorse: "racehorse",
    Dilemma: "dilemma",
    Blotto: "blotto",
}
"""The games that have a Python starter of their own, with its name in _FILES."""
_KAGGLE_STARTERS = {
    f"kaggle:{name}": name for name in ("connectx", "halite", "hungry_geese", "rps")
}
"""Likewise for Kaggle's games."""
# The one file of each language's sample that knows Racehorse. _FILES has one for any game.
_STRATEGIES = {"javascript": "strategy.mjs", "c": "strategy.h", "java": "Strategy.java"}


def new_bot(
    path: str | Path, language: str | None = None, game: Game | str | Path | None = None
) -> Path:
    """Write a working bot, and return its path: one file for Python, C++ or Rust, else a folder.

    The language is python, javascript, c, c++, rust or java. By default it follows the extension.
    The game is a Game, or is named as for `--game`. By default it is Racehorse. A game program has
    starters of its own, in whichever languages it likes.
    """
    path = Path(path)
    if not isinstance(game, Game):
        game = Settings(str(game or Racehorse.name)).load_game()
    if isinstance(game, GameProgram):
        assert game.folder  # Only a stored tournament's game has none.
        return write_starter(game.program, game.folder, path, language)
    implied = _SUFFIXES.get(path.suffix.lower())
    language = (language or implied or "python").lower()
    language = _SUFFIXES.get(f".{language}", language)
    if language not in _SUFFIXES.values():
        raise InputError(f"There is no {language} starter. {suggest(language, _SUFFIXES.values())}")
    if implied not in (None, language):
        raise InputError(f"{path} is named for {implied}, but the language is {language}.")
    if implied and language in _STRATEGIES:
        path = path.with_suffix("")
    refuse_if_taken(path)
    if language in _STRATEGIES:
        _write_folder(path, language, game)
        return path
    [suffix] = [suffix for suffix, name in _SUFFIXES.items() if name == language]
    file = path if implied else path / f"bot{suffix}"
    file.parent.mkdir(parents=True, exist_ok=True)
    text = python_starter(game) if language == "python" else _described(f"bot{suffix}", game, "//")
    file.write_text(text, encoding="utf-8")
    return path


def python_starter(game: Game) -> str:
    """The text of a Python bot for `game`, with the game's description as a comment."""
    name = _PYTHON_STARTERS.get(type(game), "any")
    if isinstance(game, KaggleGame):
        name = _KAGGLE_STARTERS.get(game.name, "kaggle")
    return _described(f"{name}.py", game, "#")


def _described(starter: str, game: Game, comment_mark: str) -> str:
    """The text of one of _FILES, with the game's description after its first paragraph."""
    text = (_FILES / f"{starter}.txt").read_text(encoding="utf-8")
    lines = game.description.splitlines()
    comment = "".join(f"{comment_mark} {line}".rstrip() + "\n" for line in lines)
    heading, _, code = text.partition("\n\n")
    parts = [heading + "\n", comment, code]
    return "\n".join(part for part in parts if part)


def _write_folder(path: Path, language: str, game: Game) -> None:
    """Copy the language's sample bot, and fit it to the game."""
    shutil.copytree(sample_path(language), path, dirs_exist_ok=True)
    if type(game) is not Racehorse:
        shutil.copyfile(_FILES / _STRATEGIES[language], path / _STRATEGIES[language])
    if game.description:
        (path / "game.txt").write_text(game.description + "\n", encoding="utf-8")
