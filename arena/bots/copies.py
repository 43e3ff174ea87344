"""The arena's own copies of bots, each under the hash of its content."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path, PurePath

from arena.bots.files import open_files
from arena.bots.manifest import INTERPRETERS, is_program, read_manifest
from arena.errors import ArenaError, BotError
from arena.text import decode_text

_SOURCE_SUFFIXES = {*INTERPRETERS, ".toml", ".c", ".h", ".cc", ".cpp"} - {".jar"}


class BotCopies:
    def __init__(self, root: Path) -> None:
        self.root = root

    def source(self, digest: str) -> Path:
        return self.root / digest

    def built(self, digest: str) -> Path:
        return self.root / f"{digest}.built"

    def add(self, path: Path) -> str:
        """Copy the script, folder or zip at `path`, and return its digest."""
        with open_files(path) as files:
            return self.put((file.name, _tidy(file.name, file.read())) for file in files)

    def put(self, files: Iterable[tuple[str, bytes]]) -> str:
        hasher = sha256()
        with self.draft() as draft:
            for name, data in files:
                hasher.update(b"%b\0%d\0" % (os.fsencode(name), len(data)))
                hasher.update(data)
                _write(draft, name, data)
            read_manifest(draft)
            digest = hasher.hexdigest()[:32]
            self.publish(draft, self.source(digest))
        return digest

    def contents(self, digest: str) -> list[tuple[str, bytes]]:
        """What `put` takes to make the same copy on another copies."""
        with open_files(self.source(digest)) as files:
            return [(file.name, file.read()) for file in files]

    @contextmanager
    def draft(self, copy_of: Path | None = None) -> Iterator[Path]:
        """A folder to fill and then publish, so that no half-made copy is ever seen."""
        self.root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="draft-", dir=self.root) as parent:
            draft = Path(parent, "bot")
            draft.mkdir()
            try:
                if copy_of:
                    shutil.copytree(copy_of, draft, symlinks=True, dirs_exist_ok=True)
            except shutil.Error as error:  # It lists every file, with the same reason for each.
                reason = error.args[0][0][2].partition(":")[0]
                raise ArenaError(f"A bot could not be copied to {self.root}: {reason}.") from None
            yield draft

    def publish(self, draft: Path, place: Path) -> None:
        # Readable by all whatever the umask, since a bot may run as another user.
        for path in (draft, *draft.rglob("*")):
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode) or stat.S_ISREG(mode):
                if os.geteuid() == 0:
                    os.chown(path, 0, 0)
                path.chmod(0o755 if mode & 0o100 or stat.S_ISDIR(mode) else 0o644)
            elif not stat.S_ISLNK(mode):
                path.unlink()  # A pipe or a socket that a build left.
        try:
            draft.rename(place)
        except OSError:
            if not place.is_dir():
                raise

    def adopt(self, other: "BotCopies", digest: str) -> None:
        """Copy a bot, and its build if it has one, from another copies."""
        for folder in (other.source(digest), other.built(digest)):
            if folder.is_dir() and not (self.root / folder.name).is_dir():
                with self.draft(folder) as draft:
                    self.publish(draft, self.root / folder.name)


def _write(folder: Path, name: str, data: bytes) -> None:
    file = folder / name
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise BotError(f"{name} is both a file and a folder.") from None
    file.chmod(0o755 if is_program(data) or name.endswith(".sh") else 0o644)


def _tidy(name: str, data: bytes) -> bytes:
    """Source code as UTF-8 with plain newlines, which shells and compilers insist on."""
    script = data.removeprefix(b"\xef\xbb\xbf").startswith(b"#!") and b"\0" not in data
    if not script and PurePath(name).suffix.lower() not in _SOURCE_SUFFIXES:
        return data
    if b"coding" in data[:200] and b"utf" not in data[:200].lower():
        return data.replace(b"\r\n", b"\n")  # It declares an encoding of its own.
    return decode_text(data).encode()
