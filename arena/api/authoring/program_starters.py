"""Finds and copies the starter bots that come with a game program."""

import shutil
from pathlib import Path

from arena.bots.languages import LANGUAGES
from arena.bots.unpack.files import names_in, walk
from arena.bots.unpack.trees import FolderTree
from arena.errors import InputError
from arena.games.programs.game import ProgramSpec

_SUFFIXES = {language.name.lower(): language.suffixes for language in LANGUAGES}
"""By a language's name: those of its files."""


def starters_of(program: ProgramSpec, folder: Path) -> list[Path]:
    """The starters of the game in `folder`. Each is a file or a folder, and plays as it is."""
    if program.starters is None:
        return []
    home = folder / program.starters
    paths = [home / name for name in names_in(FolderTree(home), "")]
    is_for_reading = (".md", ".txt")
    return [path for path in paths if path.suffix.lower() not in is_for_reading]


def write_starter(program: ProgramSpec, folder: Path, path: Path, language: str | None) -> Path:
    """Copy one of the game's starters to `path`, and return the path of the new bot.

    It is the one in `language`, or else the one that the extension implies, or else in Python.
    """
    starters = starters_of(program, folder)
    if not starters:
        raise InputError(
            f'{program.name} has no starters. Its game.toml can name some: starters = "starters"'
        )
    if language is None and not path.suffix:
        starter = starter_in("python", starters) or starters[0]
    elif found := starter_in(language or path.suffix, starters):
        starter = found
    else:
        raise InputError(
            f"{program.name} has no starter in {language or path.suffix}. It has:"
            f" {', '.join(starter.name for starter in starters)}"
        )
    if path.suffix and starter_in(path.suffix, [starter]) is None:
        raise InputError(f"{path} is named for another language than {language}.")

    if starter.is_dir():
        path = path.with_suffix("")
    refuse_if_taken(path)
    if starter.is_dir():
        shutil.copytree(starter, path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return path
    file = path if path.suffix else path / starter.name
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(starter, file)
    return file


def starter_in(language: str, starters: list[Path]) -> Path | None:
    """The first starter with a file in that language, which is a name or an extension."""
    name = language.lower()
    extension = f".{name.removeprefix('.')}"
    alike = next((suffixes for suffixes in _SUFFIXES.values() if extension == suffixes[0]), ())
    wanted = {extension, *_SUFFIXES.get(name, alike)}
    for starter in starters:
        files = walk(FolderTree(starter), "") if starter.is_dir() else [starter]
        if any(Path(file.name).suffix.lower() in wanted for file in files):
            return starter
    return None


def refuse_if_taken(path: Path) -> None:
    """Raise InputError unless a new bot can be written at `path`."""
    if path.is_symlink() or (path.exists() and (path.is_file() or any(path.iterdir()))):
        raise InputError(f"{path} already exists. Choose another name.")
