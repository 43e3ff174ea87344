"""Finds the bot that a user means: a path, a submitted name, `name@2` or `sample:NAME`."""

import os
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import sample_bots
from arena.api.home import Home
from arena.bots.manifest import read_manifest
from arena.bots.shelf import Shelf
from arena.errors import BotError, InputError
from arena.games.options import suggest
from arena.store.roster import Roster, Version
from arena.text import printable
from arena.tournament.plan import Entrant

BotRef = str | Path
SAMPLE = "sample:"
SAMPLES = Path(sample_bots.__file__).parent
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Found:
    name: str
    digest: str
    origin: str
    shelf: Shelf

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, 0, self.digest)


def find_bot(home: Home, given: BotRef, scratch: Shelf) -> Found:
    """A bot that the league does not hold is copied to `scratch`."""
    text = str(given)
    if text.startswith(SAMPLE):
        name = text.removeprefix(SAMPLE)
        return _copy(home, sample_path(name), text, scratch, name)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (it leaves an unknown ~user as it is)
    for candidate in (path, home.folder / path) if text else ():
        if os.path.lexists(candidate):
            return _from_path(home, candidate, scratch)
    version = _submitted(home, text)
    return Found(version.name, version.digest, version.origin, home.shelf)


def find_name(home: Home, given: BotRef, names: Collection[str]) -> str:
    """Which of `names` is meant. Nothing is copied, so a bot that has since changed is found."""
    text = tidy_name(str(given))
    for name in (text, text.removeprefix(SAMPLE), text.rpartition("@")[0]):
        if name in names:
            return name
    origin = _origin(home, _absolute(Path(given)))
    with home.database() as database:
        for version in Roster(database).newest():
            if version.origin in (origin, text) and version.name in names:
                return version.name
    raise InputError(f"There is no bot {text!r} here. {suggest(text, names)}")


def sample_path(name: str) -> Path:
    samples = {p.stem: p for p in sorted(SAMPLES.iterdir()) if not p.name.startswith(("_", "py."))}
    if name not in samples:
        raise InputError(f"There is no sample {name!r}. {suggest(name, samples)}")
    return samples[name]


def _from_path(home: Home, path: Path, scratch: Shelf) -> Found:
    path = _absolute(path)
    generic = path.stem.lower() in ("bot", "main")
    name = path.name if path.is_dir() else path.parent.name if generic else path.stem
    return _copy(home, path, _origin(home, path), scratch, name)


def _absolute(path: Path) -> Path:
    path = Path(os.path.normpath(path.absolute()))
    return path.parent.resolve() / ("" if path.name == "bot.toml" else path.name)


def _origin(home: Home, path: Path) -> str:
    """Relative where it can be, so that a league may be moved."""
    return printable(str(path.relative_to(home.folder) if home.folder in path.parents else path))


def _copy(home: Home, path: Path, origin: str, scratch: Shelf, name: str) -> Found:
    digest = scratch.add(path)
    name = read_manifest(scratch.source(digest)).name or name
    shelf = home.shelf if home.shelf.source(digest).is_dir() else scratch
    return Found(tidy_name(name), digest, origin, shelf)


def _submitted(home: Home, text: str) -> Version:
    names = []
    if home.exists():
        with home.database() as database:
            roster = Roster(database)
            if versions := roster.versions(tidy_name(text)):
                return versions[-1]
            name, _, number = tidy_name(text).rpartition("@")
            if versions := roster.versions(name):
                for version in versions:
                    if str(version.version) == number:
                        return version
                raise InputError(f"{name} has no version {number}. Its newest is {len(versions)}.")
            names = [version.name for version in roster.newest()]
    if (SAMPLES / f"{text[:_LONGEST_NAME]}.py").is_file():
        hint = f"Did you mean {SAMPLE}{text}?"
    else:
        hint = (
            suggest(text, names) if names else f"Give a path, or a sample such as {SAMPLE}random."
        )
    raise InputError(f"There is no file, folder or submitted bot {text!r}. {hint}")


def tidy_name(name: str) -> str:
    """One spelling for accents and spaces, and nothing that could steer a terminal."""
    return printable(" ".join(unicodedata.normalize("NFC", name).split()))


def check_name(name: str) -> None:
    if not 1 <= len(name) <= _LONGEST_NAME or name.lower().startswith((SAMPLE, "house:")):
        raise BotError(
            f"A bot's name has 1 to {_LONGEST_NAME} characters, and does not begin with"
            f" {SAMPLE} or house:. Give another with --name."
        )
