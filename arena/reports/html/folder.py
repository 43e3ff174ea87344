"""Puts a report's files in a folder, replacing an earlier report and nothing else.

Each file begins with a comment that holds its own path. That tells the report's files from all
others, renamed copies included, and needs no list that a crash could leave out of date.
"""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError, InputError

INDEX = "index.html"
_FOLDERS = ("assets", "assets/viewers", "bots", "plots", "replays")
_WAY_OUT = "Move it away, or choose another folder with --out."


def check(out: Path) -> None:
    """Refuse a folder that cannot take a report, before the work of making one."""
    with _explained(out):
        for path in (out, *out.parents):
            if path.exists() and not path.is_dir():
                raise InputError(f"{path} is a file, and a report needs a folder. {_WAY_OUT}")
        for path in (out / name for name in _FOLDERS):
            if path.is_symlink() or (path.exists() and not path.is_dir()):
                raise InputError(f"{path} is where the report needs a folder. {_WAY_OUT}")
        _check_free(out, INDEX)


def write(out: Path, files: Mapping[str, str]) -> Path:
    """Write `files`, which are texts by relative path, and return the path of index.html.

    Files of an earlier report that this one lacks are removed.
    """
    with _explained(out):
        for name in files:
            _check_free(out, name)
        # The index goes last, so that it never links to a page that is not there yet.
        for name in sorted(files, key=lambda name: name == INDEX):
            _replace(out / name, _stamp(name) + b"\n" + files[name].encode(errors="replace"))
        for path in [path for folder in _FOLDERS for path in (out / folder).glob("*")]:
            name = path.relative_to(out).as_posix()
            if name not in files and _is_ours(out, name):
                path.unlink()
    return out / INDEX


def _stamp(name: str) -> bytes:
    """The comment that begins the report's file of that name."""
    comment = "/* {} */" if name.endswith((".css", ".js")) else "<!-- {} -->"
    return comment.format(f"{name}, written by arena report").encode(errors="replace")


def _is_ours(out: Path, name: str) -> bool:
    path, stamp = out / name, _stamp(name)
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(stamp)) == stamp


def _check_free(out: Path, name: str) -> None:
    path = out / name
    if (path.exists() or path.is_symlink()) and not _is_ours(out, name):
        raise InputError(f"{path} is not part of a report, and would be overwritten. {_WAY_OUT}")


def _replace(path: Path, data: bytes) -> None:
    """Write the file whole or not at all. Half a file, on a full disk, could lack its stamp."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    """Turn an error of the file system into a message about the report."""
    try:
        yield
    except OSError as error:
        raise ArenaError(f"The report cannot be written to {out}: {error.strerror}.") from None
