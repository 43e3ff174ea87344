"""Shows a folder and an archive in one way, so that the same code can pick a bot's files from both.

A path here is relative to the top of the tree, with `/` between its parts. The top is "".
"""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from arena.bots.unpack.archives import Budget, Member, read_archive
from arena.errors import BotError
from arena.text import printable
from arena.units import MB

MAX_DEPTH = 64
_LONGEST_PATH = 1024
_LONGEST_CHAIN_OF_LINKS = 2048  # In characters.
_EXTRA_LENGTH_PER_LINK = 50  # So that a loop of very short links ends soon too.
_MOST_FOLDERS = 200_000
_MOST_NAMES_SHOWN = 8


class File(NamedTuple):
    """A file whose content is read only when it is asked for."""

    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def head(self) -> bytes:
        """Its first megabyte at most."""
        return next(self.chunks(), b"")


class Tree(Protocol):
    """The files and folders in a folder on disk, or in an archive."""

    refused: dict[str, str]
    """The paths that were left out as unsafe, as the archive wrote them, each with the reason."""

    def children(self, folder: str) -> Iterable[str]:
        """The names in a folder."""

    def exists(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def file(self, path: str) -> File | None:
        """The file at `path`, or None if there is no ordinary file there."""

    def follow(self, path: str) -> str | None:
        """Where `path` leads: to itself unless it is a link. None if it leads outside the tree."""


class FolderTree:
    """A folder on disk."""

    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self.refused: dict[str, str] = {}

    # These use os.path, which is several times as fast as pathlib.
    def children(self, folder: str) -> Iterable[str]:
        return os.listdir(f"{self.top}/{folder}")  # noqa: PTH208

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self.top}/{path}")

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(f"{self.top}/{path}")  # noqa: PTH112

    def file(self, path: str) -> File | None:
        whole = f"{self.top}/{path}"
        return disk_file(Path(whole), path) if os.path.isfile(whole) else None  # noqa: PTH113

    def follow(self, path: str) -> str | None:
        if not os.path.islink(f"{self.top}/{path}"):  # noqa: PTH114
            return path
        target = Path(os.path.realpath(self.top / path))
        inside = target.is_relative_to(self.top)
        return "/".join(target.relative_to(self.top).parts) if inside else None


class ArchiveTree:
    """A zip or a tar."""

    def __init__(self, members: Iterable[Member], budget: Budget) -> None:
        self.refused: dict[str, str] = {}
        self._budget = budget
        self._members: dict[str, Member] = {}
        self._folders: dict[str, set[str]] = {"": set()}
        for member in members:
            parts = [part for part in member.name.split("/") if part not in ("", ".")]
            if problem := _path_problem(member.name, parts):
                self.refused[member.name] = problem
            elif parts:
                self._add("/".join(parts), member)
        for path, member in self._members.items():
            if path in self._folders and (member.size or member.link):
                self.refused[path] = f"{show_path(path)} is both a file and a folder."

    def _add(self, path: str, member: Member) -> None:
        """Add a member, and list it and each folder above it in its parent folder."""
        if member.chunks or member.link is not None:
            self._members[path] = member
        else:
            self._folders.setdefault(path, set())
        while path:
            path, _, name = path.rpartition("/")
            siblings = self._folders.setdefault(path, set())
            if name in siblings:
                break
            siblings.add(name)
        if len(self._folders) > _MOST_FOLDERS:
            raise BotError("It is too large: it lists too many folders.")

    def children(self, folder: str) -> Iterable[str]:
        return self._folders[folder]

    def exists(self, path: str) -> bool:
        return path in self._members or path in self._folders

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def file(self, path: str) -> File | None:
        member = None if path in self._folders else self._members.get(path)
        return File(path, member.size, member.chunks) if member and member.chunks else None

    def follow(self, path: str) -> str | None:
        if path not in self._members or self._members[path].link is None:
            return path
        here = ""
        ahead = path.split("/")[::-1]  # The parts that are still to be walked, the next one last.
        length = 0
        while ahead:
            self._budget.check_time()
            part = ahead.pop()
            if part == "..":
                if not here:
                    return None
                here = posixpath.dirname(here)
            elif part not in ("", "."):
                step = posixpath.join(here, part)
                link = self._members[step].link if step in self._members else None
                if link is None:
                    here = step
                elif link.startswith("/"):
                    return None
                elif (
                    length := length + len(link) + _EXTRA_LENGTH_PER_LINK
                ) > _LONGEST_CHAIN_OF_LINKS:
                    return path  # It is neither a file nor a folder, like any broken link.
                else:
                    ahead += link.split("/")[::-1]
        return here


def open_tree(path: Path, budget: Budget, stack: ExitStack) -> Tree:
    """The folder or archive at `path`, which can be read until `stack` is closed."""
    if path.is_dir():
        return FolderTree(path)
    return ArchiveTree(read_archive(stack.enter_context(path.open("rb")), budget, stack), budget)


def disk_file(path: Path, name: str) -> File:
    """The file at `path`, under another name."""
    return File(name, path.stat().st_size, partial(_disk_chunks, path))


def show_path(path: str) -> str:
    """A stranger's path, made fit for a message."""
    return printable(path if len(path) <= 200 else f"{path[:200]}...").replace("\n", "\\n")


def leads_outside(what: str) -> str:
    """The message that refuses a path or a link for leading outside the bot."""
    return f"{what} leads outside the bot. Put a copy of what it needs inside."


def _disk_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(MB):
            yield chunk


def _path_problem(path: str, parts: list[str]) -> str | None:
    """Why a path in an archive is refused, or None if it is safe."""
    if path.startswith("/") or path[1:3] == ":/" or ".." in parts:
        return leads_outside(f"The path {show_path(path)}")
    if len(parts) > MAX_DEPTH:
        return f"Its folders are nested more than {MAX_DEPTH} deep."
    if "\0" in path or len(path) > _LONGEST_PATH:
        return f"{show_path(path)} cannot be the name of a file. Rename it."
    return None


def show_some(files: Sequence[File]) -> str:
    """The names of the first few files, for a message."""
    names = [show_path(file.name) for file in files[:_MOST_NAMES_SHOWN]]
    if len(files) > _MOST_NAMES_SHOWN:
        names.append("...")
    return ", ".join(names)
