"""Finds the bot that a user means: a path, a submitted name, `name@2` or `sample:NAME`."""

import os
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sample_bots
from arena.api.folder import LeagueFolder
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from arena.errors import BotError, InputError, suggest
from arena.scheduling.plan import Entrant
from arena.store.roster import Roster, Version
from arena.text import printable

BotRef = str | Path
SAMPLE = "sample:"
SAMPLES = Path(sample_bots.__file__).parent
_LONGEST_NAME = 64


@dataclass(frozen=True)
class ResolvedBot:
    name: str
    digest: str
    origin: str
    copies: BotCopies
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, 0, self.digest)


def find_bot(folder: LeagueFolder, given: BotRef, scratch: BotCopies) -> ResolvedBot:
    """A bot that the league does not hold is copied to `scratch`."""
    text = str(given)
    if text.startswith(SAMPLE):
        name = text.removeprefix(SAMPLE)
        return _copy(folder, sample_path(name), text, scratch, name)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (it leaves an unknown ~user as it is)
    for candidate in (path, folder.path / path) if text else ():
        if os.path.lexists(candidate):
            return _from_path(folder, candidate, scratch)
    version = _submitted(folder, text)
    return ResolvedBot(version.name, version.digest, version.origin, folder.copies)


def find_name(folder: LeagueFolder, given: BotRef, names: Collection[str]) -> str:
    """Which of `names` is meant. Nothing is copied, so a bot that has since changed is found."""
    text = tidy_name(str(given))
    for name in (text, text.removeprefix(SAMPLE), text.rpartition("@")[0]):
        if name in names:
            return name
    origin = _origin(folder, _absolute(Path(given)))
    with folder.database() as database:
        for version in Roster(database).newest():
            if version.origin in (origin, text) and version.name in names:
                return version.name
    raise InputError(f"There is no bot {text!r} here. {suggest(text, names)}")


def sample_path(name: str) -> Path:
    samples = {p.stem: p for p in sorted(SAMPLES.iterdir()) if not p.name.startswith(("_", "py."))}
    if name not in samples:
        raise InputError(f"There is no sample {name!r}. {suggest(name, samples)}")
    return samples[name]


def _from_path(folder: LeagueFolder, path: Path, scratch: BotCopies) -> ResolvedBot:
    path = _absolute(path)
    generic = path.stem.lower() in ("bot", "main")
    name = path.name if path.is_dir() else path.parent.name if generic else path.stem
    return _copy(folder, path, _origin(folder, path), scratch, name)


def _absolute(path: Path) -> Path:
    path = Path(os.path.normpath(path.absolute()))
    return path.parent.resolve() / ("" if path.name == "bot.toml" else path.name)


def _origin(folder: LeagueFolder, path: Path) -> str:
    """Relative where it can be, so that a league may be moved."""
    return printable(str(path.relative_to(folder.path) if folder.path in path.parents else path))


def _copy(
    folder: LeagueFolder, path: Path, origin: str, scratch: BotCopies, name: str
) -> ResolvedBot:
    digest = scratch.add(path)
    name = read_manifest(scratch.source(digest)).name or name
    copies = folder.copies if folder.copies.source(digest).is_dir() else scratch
    return ResolvedBot(tidy_name(name), digest, origin, copies)


def _submitted(folder: LeagueFolder, text: str) -> Version:
    names = []
    if folder.exists():
        with folder.database() as database:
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
