"""Lists the files of a script, a folder or a zip, and refuses what is unsafe or too large."""

import errno
import os
import posixpath
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import BotError
from arena.units import MB, show_size

MAX_BYTES = 256 * MB
MAX_FILES = 20_000

_MAX_DEPTH = 64
_LITTER = {
    *(".git", ".hg", ".svn", ".arena", ".idea", ".vscode", ".ipynb_checkpoints"),
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)


class File(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


@contextmanager
def open_files(path: Path) -> Iterator[list[File]]:
    """The files that make up the bot at `path`, sorted by name."""
    try:
        if path.is_dir():
            yield _bounded(_folder(path.resolve(), path.resolve(), "", ()))
        elif not path.is_file():
            raise BotError("It is neither a file nor a folder.")
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield _unwrapped(_bounded(_zip(archive)))
        else:
            yield _bounded(iter([File(path.name, path.stat().st_size, path.read_bytes)]))
    except _ZIP_ERRORS as error:
        raise BotError(f"The zip cannot be read ({error}). Make it again.") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise BotError(f"{str(error.filename)[:200]} cannot be copied: {error.strerror}.") from None


def _bounded(found: Iterator[File]) -> list[File]:
    files, size = [], 0
    for file in found:
        files.append(file)
        size += file.size
        if size > MAX_BYTES or len(files) > MAX_FILES:
            raise BotError(
                f"It is too large: a bot may hold {show_size(MAX_BYTES)} in {MAX_FILES:,} files."
            )
    if not files:
        raise BotError("It holds no files.")
    return sorted(files, key=lambda file: file.name)


def _is_litter(name: str) -> bool:
    return name in _LITTER or name.startswith("._")


def _leads_outside(name: str) -> BotError:
    return BotError(f"{name} leads outside the bot. Put a copy of what it needs inside.")


def _too_deep() -> BotError:
    return BotError(f"Its folders are nested more than {_MAX_DEPTH} deep.")


def _folder(root: Path, folder: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[File]:
    if len(above) > _MAX_DEPTH:
        raise _too_deep()
    for path in folder.iterdir():
        if _is_litter(path.name) or any(os.path.lexists(path / m) for m in _ENVIRONMENT_MARKS):
            continue
        name, target = prefix + path.name, Path(os.path.realpath(path))
        if not target.is_relative_to(root):
            raise _leads_outside(f"The link {name}")
        if target.is_file():
            yield File(name, target.stat().st_size, target.read_bytes)
        elif target.is_dir() and target not in (*above, folder):
            yield from _folder(root, target, f"{name}/", (*above, folder))


def _zip(archive: zipfile.ZipFile) -> Iterator[File]:
    entries = {
        posixpath.normpath(entry.filename.replace("\\", "/")): entry for entry in archive.infolist()
    }
    environments = tuple(
        name.partition(f"/{mark}")[0] + "/"
        for name in entries
        for mark in _ENVIRONMENT_MARKS
        if name.endswith(f"/{mark}")
    )
    for name, entry in entries.items():
        if _escapes(name):
            raise _leads_outside(f"The path {entry.filename}")
        parts = PurePosixPath(name).parts
        if name.startswith(environments) or any(map(_is_litter, parts)):
            continue
        # Python cannot bound the memory that the other methods of compression take.
        if entry.flag_bits & 1 or entry.compress_type > zipfile.ZIP_DEFLATED:
            raise BotError("The zip has a password or unusual compression. Make a plain one.")
        if len(parts) > _MAX_DEPTH:
            raise _too_deep()
        if stat.S_ISLNK(entry.external_attr >> 16):
            link = _read(archive, entry, 4096).decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
            if _escapes(target):
                raise _leads_outside(f"The link {name}")
            if target not in entries:
                continue
            entry = entries[target]
        if not entry.filename.endswith(("/", "\\")):
            yield File(name, entry.file_size, partial(_read, archive, entry, entry.file_size))


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, most: int) -> bytes:
    # With a bound, since the size that a zip states may be a lie.
    with archive.open(entry) as stream:
        return stream.read(most + 1)


def _escapes(name: str) -> bool:
    return name.startswith("/") or name.split("/")[0] == ".." or name[1:3] == ":/"


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folder that encloses them all, if there is one."""
    top = files[0].name.partition("/")[0] + "/"
    if all(file.name.startswith(top) for file in files):
        return _unwrapped([file._replace(name=file.name.removeprefix(top)) for file in files])
    return files
