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
from arena.errors import InputError, suggest
from arena.model.entrants import Entrant
from arena.store.roster import Roster, Version
from arena.text import printable, tidy_text

BotRef = str | Path
SAMPLES = Path(sample_bots.__file__).parent


@dataclass(frozen=True)
class ResolvedBot:
    """A bot of which the arena has a copy, in the league or in a command's scratch folder."""

    name: str
    digest: str
    origin: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    version: int = 0
    """0 unless it was named as one of the league's."""

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, self.version, self.digest, self.params)


def resolve(folder: LeagueFolder, given: BotRef, scratch: BotCopies) -> ResolvedBot:
    """A bot that is not named as one of the league's is copied to `scratch`."""
    text = str(given)
    if text.startswith(SAMPLE):
        name = text.removeprefix(SAMPLE)
        return copy_bot(sample_path(name), name, text, scratch)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (it leaves an unknown ~user as it is)
    for candidate in (path, folder.path / path) if text else ():
        if os.path.lexists(candidate):
            path = _absolute(candidate)
            return copy_bot(path, _name_of(path), _origin(folder, path), scratch)
    names = [version.name for version in folder.bots()]
    if _match_name(tidy_text(text), names):
        return of_version(find_version(folder, text))
    if text in sample_names():
        hint = f"Did you mean {SAMPLE}{text}?"
    else:
        hint = (
            suggest(text, names) if names else f"Give a path, or a sample such as {SAMPLE}random."
        )
    raise InputError(f"There is no file, folder or submitted bot {text!r}. {hint}")


def of_version(it: Version) -> ResolvedBot:
    return ResolvedBot(it.name, it.digest, it.origin, it.params, it.version)


def copy_bot(
    path: Path, name: str, origin: str, scratch: BotCopies, most_bytes: int = MAX_BYTES
) -> ResolvedBot:
    """A name in its bot.toml wins over `name`."""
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
    if found := _match_name(text, names) or _match_name(text.removeprefix(SAMPLE), names):
        return found
    origin = _origin(folder, _absolute(Path(given)))
    for version in folder.bots():
        if version.origin in (origin, text) and version.name in names:
            return version.name, None
    raise InputError(f"There is no bot {text!r} here. {suggest(text, names) if names else ''}")


def _match_name(text: str, names: Collection[str]) -> tuple[str, int | None] | None:
    return next((it for it in ((text, None), split_version(text)) if it[0] in names), None)


def find_version(folder: LeagueFolder, given: BotRef) -> Version:
    """The version of a submitted bot that is meant: its newest, unless another is given."""
    with folder.database() as database:
        roster = Roster(database)
        name, number = find_name(folder, given, [version.name for version in roster.newest()])
        versions = roster.versions(name)
    if number is not None and not 1 <= number <= len(versions):
        raise InputError(f"{name} has no version {number}. Its newest is {len(versions)}.")
    return versions[(number or 0) - 1]


def sample_names() -> dict[str, Path]:
    return {p.stem: p for p in sorted(SAMPLES.iterdir()) if not p.name.startswith(("_", "py."))}


def sample_path(name: str) -> Path:
    samples = sample_names()
    if name not in samples:
        raise InputError(f"There is no sample {name!r}. {suggest(name, samples)}")
    return samples[name]


def _name_of(path: Path) -> str:
    if path.is_dir():
        return path.name
    stem = archive_stem(path.name)
    return path.parent.name if stem.lower() in ("bot", "main") else stem


def _absolute(path: Path) -> Path:
    path = Path(os.path.normpath(path.absolute()))
    return path.parent.resolve() / ("" if path.name == "bot.toml" else path.name)


def _origin(folder: LeagueFolder, path: Path) -> str:
    """Relative where it can be, so that a league may be moved."""
    return printable(str(path.relative_to(folder.path) if folder.path in path.parents else path))
