"""Finds the bot that a user means: a path, a submitted name, `name@2` or `sample:NAME`."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sample_bots
from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, split_version
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from arena.bots.unpack.archives import archive_stem
from arena.bots.unpack.files import MAX_BYTES
from arena.bots.unpack.true_names import without_added_suffix
from arena.errors import InputError, suggest
from arena.model.entrants import Entrant
from arena.store.roster import Roster, Version
from arena.text import printable, tidy_text

BotRef = str | Path
"""A bot as a user gives it: a path, a submitted name, `name@2` or `sample:NAME`."""
SAMPLES = Path(sample_bots.__file__).parent


@dataclass(frozen=True)
class ResolvedBot:
    """A bot of which the arena has a copy, in the league or in a command's scratch folder."""

    name: str
    digest: str
    origin: str = ""
    """The path, or `sample:NAME`, that it came from."""
    params: Mapping[str, Any] = field(default_factory=dict)
    version: int = 0
    """0 unless it was named as one of the league's."""

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, self.version, self.digest, self.params)


def resolve(folder: LeagueFolder, given: BotRef, scratch: BotCopies) -> ResolvedBot:
    """Find the bot that is meant: a sample, or else a path, or else a bot of the league.

    A sample or a path is copied to `scratch`. A relative path is looked for in the working folder,
    and then in the league's.
    """
    text = str(given)
    if text.startswith(SAMPLE):
        name = text.removeprefix(SAMPLE)
        return copy_bot(sample_path(name), name, text, scratch)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (it leaves an unknown ~user as it is)
    for candidate in (path, folder.path / path):
        if text and os.path.lexists(candidate):  # As a path, an empty text would mean ".".
            path = _absolute(candidate)
            return copy_bot(path, _name_of(path), _origin(folder, path), scratch)
    names = [version.name for version in folder.bots()]
    if _match_name(tidy_text(text), names):
        return of_version(find_version(folder, text))
    if text in sample_names():
        hint = f"Did you mean {SAMPLE}{text}?"
    elif names:
        hint = suggest(text, names)
    else:
        hint = f"Give a path, or a sample such as {SAMPLE}random."
    raise InputError(f"There is no file, folder or submitted bot {text!r}. {hint}")


def of_version(version: Version) -> ResolvedBot:
    """A version of one of the league's bots, as a ResolvedBot."""
    return ResolvedBot(
        name=version.name,
        digest=version.digest,
        origin=version.origin,
        params=version.params,
        version=version.version,
    )


def copy_bot(
    path: Path, name: str, origin: str, scratch: BotCopies, most_bytes: int = MAX_BYTES
) -> ResolvedBot:
    """Copy the bot at `path` to `scratch`. It is called `name`, unless its bot.toml names it."""
    digest = scratch.add(path, most_bytes)
    manifest = read_manifest(scratch.source(digest))
    return ResolvedBot(tidy_text(manifest.name or name), digest, origin, manifest.params)


def find_name(
    folder: LeagueFolder, given: BotRef, names: Collection[str]
) -> tuple[str, int | None]:
    """Which of `names` is meant, and which version if one is given.

    Nothing is copied, so a bot whose files have since changed is still found by its path.
    """
    text = tidy_text(str(given))
    for spelling in (text, text.removeprefix(SAMPLE)):
        if name_and_version := _match_name(spelling, names):
            return name_and_version
    origin = _origin(folder, _absolute(Path(str(given))))
    for version in folder.bots():
        if version.origin in (origin, text) and version.name in names:
            return version.name, None
    raise InputError(f"There is no bot {text!r} here. {suggest(text, names) if names else ''}")


def _match_name(text: str, names: Collection[str]) -> tuple[str, int | None] | None:
    """Read the text as one of `names`, perhaps with `@version`. None if it is not one."""
    if text in names:
        return text, None
    name, version = split_version(text)
    return (name, version) if name in names else None


def find_version(folder: LeagueFolder, given: BotRef) -> Version:
    """The version of a submitted bot that is meant: its newest, unless another is given."""
    with folder.database() as database:
        roster = Roster(database)
        name, number = find_name(folder, given, [version.name for version in roster.newest()])
        versions = roster.versions(name)
    if number is not None and not 1 <= number <= len(versions):
        raise InputError(f"{name} has no version {number}. Its newest is {len(versions)}.")
    return versions[-1] if number is None else versions[number - 1]


def sample_names() -> dict[str, Path]:
    """The file or folder of each sample bot, by its name."""
    paths = sorted(SAMPLES.iterdir())
    not_bots = ("_", "py.")  # Such as __init__.py and py.typed.
    return {path.stem: path for path in paths if not path.name.startswith(not_bots)}


def sample_path(name: str) -> Path:
    samples = sample_names()
    if name not in samples:
        raise InputError(f"There is no sample {name!r}. {suggest(name, samples)}")
    return samples[name]


def _name_of(path: Path) -> str:
    """The name for a bot at this path. A file called `bot` or `main` takes its folder's name."""
    if path.is_dir():
        return path.name
    stem = archive_stem(without_added_suffix(path.name))
    return path.parent.name if stem.lower() in ("bot", "main") else stem


def _absolute(path: Path) -> Path:
    """The absolute path of a bot. A path to its bot.toml stands for the folder.

    If the last part is a symbolic link, it is not followed, so that the bot keeps that name.
    """
    path = Path(os.path.normpath(path.absolute()))
    return path.parent.resolve() / ("" if path.name == "bot.toml" else path.name)


def _origin(folder: LeagueFolder, path: Path) -> str:
    """The path as it is stored: relative to the league if it is inside, so the league can move."""
    return printable(str(path.relative_to(folder.path) if folder.path in path.parents else path))
