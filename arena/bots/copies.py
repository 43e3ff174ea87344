"""The arena's own copies of bots, each under the hash of its content."""

import fcntl
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.bots.command import first_line
from arena.bots.hashing import Listing, build_hash, code_hash, content_hash, list_folder, stamp
from arena.bots.manifest import read_manifest
from arena.bots.unpack.file_kinds import is_program
from arena.bots.unpack.files import MAX_BYTES, open_files
from arena.bots.unpack.tidy import tidy
from arena.bots.unpack.trees import show_path
from arena.errors import ArenaError, BotError, DamagedCopyError

_ABANDONED_AFTER = 24 * 3600
"""The age in seconds at which a draft is taken to be left over from a killed process."""


class BotCopies:
    """A folder of stored bots and their builds. It notices when one is altered, and mends it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._hashes: dict[str, tuple[bytes, str]] = {}
        """By folder name: its stamp when it was last hashed, and that hash."""

    def source(self, digest: str) -> Path:
        """The folder of a bot's files."""
        return self.root / digest

    def built(self, digest: str) -> Path:
        """The folder of a bot's files after its build."""
        return self.root / f"{digest}.built"

    def add(self, path: Path, most_bytes: int = MAX_BYTES) -> str:
        """Copy the script, folder or archive at `path`, and return its digest."""
        with self.draft() as draft:
            with open_files(path, most_bytes) as files:
                write_files(draft, tidy(files))
            return self._store(draft)

    def put(self, files: Iterable[tuple[str, bytes]]) -> str:
        """Store exactly these names and contents, and return their digest."""
        with self.draft() as draft:
            write_files(draft, files)
            return self._store(draft)

    def adopt(self, other: "BotCopies", digest: str) -> None:
        """Take a bot and its build from `other`, unless they are here and sound."""
        if not self.holds(digest):
            other.verify(digest)
            with self.draft(other.source(digest)) as draft:
                _publish(draft, self.source(digest), keep_old=lambda: self.holds(digest))
        if other.holds_build(digest) and not self.holds_build(digest):
            with self.build_lock():
                if not self.holds_build(digest):
                    with self.draft(other.built(digest)) as draft:
                        self.publish_build(draft, digest)

    def remove(self, digest: str) -> None:
        """Delete a bot and its build, if they are here."""
        for folder in (self.source(digest), self.built(digest)):
            self._hashes.pop(folder.name, None)
            if os.path.lexists(folder):
                with self.draft() as draft:
                    folder.rename(draft / "old")
        self._build_record(digest).unlink(missing_ok=True)

    def holds(self, digest: str) -> bool:
        """Whether the bot is here and unaltered. Its files are read again only if one changed."""
        return self._hash(self.source(digest), _hash_and_mend_modes) == digest

    def verify(self, digest: str) -> None:
        """Raise DamagedCopyError unless the bot is here and unaltered."""
        if not self.holds(digest):
            what = "has been altered" if os.path.lexists(self.source(digest)) else "is missing"
            raise DamagedCopyError(
                f"The arena's copy of a bot {what} ({self.root.name}/{digest})."
                " That is not the bot's fault. Submit it again to mend the copy."
            )

    def contents(self, digest: str) -> list[tuple[str, bytes]]:
        """The stored files, from which `put` makes the same copy elsewhere."""
        self.verify(digest)
        folder = self.source(digest)
        return [(name, (folder / name).read_bytes()) for name, _ in list_folder(folder)]

    def size(self, digest: str) -> int:
        """The bytes in the bot's files, without its build. 0 if it is not here."""
        folder = self.source(digest)
        return sum(status.st_size for _, status in list_folder(folder)) if folder.is_dir() else 0

    def code_fingerprint(self, digest: str) -> str:
        """Equal for bots with the same code, whatever their files are called."""
        return code_hash(self.contents(digest))

    def recorded_build_hash(self, digest: str) -> str | None:
        """The hash that the bot's build had when it was made.

        None if it was never built, or was built by a release that recorded no hash.
        """
        try:
            return self._build_record(digest).read_text(errors="replace")
        except OSError:
            return None

    def holds_build(self, digest: str) -> bool:
        """Whether the bot's build is here, and as it was when it was made."""
        recorded = self.recorded_build_hash(digest)
        return recorded is not None and recorded == self._hash(self.built(digest), build_hash)

    def publish_build(self, draft: Path, digest: str) -> None:
        """Make `draft` the bot's build. The caller holds `build_lock`."""
        _publish(draft, self.built(digest), keep_old=lambda: False)
        self.record_build(digest)

    def record_build(self, digest: str) -> None:
        """Store the hash of the bot's build as it is now, to notice later if it is altered."""
        self._build_record(digest).write_text(self._hash(self.built(digest), build_hash) or "")

    @contextmanager
    def build_lock(self) -> Iterator[None]:
        """Keep other processes from building in this folder, and wait for any that is."""
        with (self.root / "build.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def draft(self, copy_of: Path | None = None) -> Iterator[Path]:
        """A folder to fill and then publish, so that no half-made copy is ever seen."""
        self.root.mkdir(parents=True, exist_ok=True)
        self._remove_abandoned_drafts()
        with tempfile.TemporaryDirectory(prefix="draft-", dir=self.root) as parent:
            draft = Path(parent, "bot")
            draft.mkdir()
            try:
                if copy_of:
                    shutil.copytree(copy_of, draft, symlinks=True, dirs_exist_ok=True)
            except shutil.Error as error:  # It lists every file, with the same reason for each.
                reason = error.args[0][0][2].partition(":")[0]
                raise ArenaError(f"The arena could not copy a bot: {reason}.") from None
            yield draft

    def _remove_abandoned_drafts(self) -> None:
        """Delete the old drafts that killed processes have left behind."""
        for draft in self.root.glob("draft-*"):
            with suppress(OSError):
                if time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER:
                    shutil.rmtree(draft)

    def _store(self, draft: Path) -> str:
        """Publish a filled draft as a bot's copy, and return its digest."""
        read_manifest(draft)  # This raises BotError if it is not clear how to run the bot.
        digest = content_hash(draft, list_folder(draft))
        _publish(draft, self.source(digest), keep_old=lambda: self.holds(digest))
        return digest

    def _build_record(self, digest: str) -> Path:
        return self.root / f"{digest}.built.hash"

    def _hash(self, folder: Path, hasher: Callable[[Path, Listing], str]) -> str | None:
        """The folder's hash, or None if it is missing or unreadable.

        It is worked out again only when a file has changed.
        """
        try:
            listing = list_folder(folder)
            new_stamp = stamp(listing)
            if folder.name in self._hashes:
                old_stamp, old_hash = self._hashes[folder.name]
                if old_stamp == new_stamp:
                    return old_hash
            new_hash = hasher(folder, listing)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None
        if new_stamp:
            self._hashes[folder.name] = (new_stamp, new_hash)
        return new_hash


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write these names and contents under `folder`. Programs get the right to be run."""
    for name, data in files:
        file = folder / name
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise BotError(f"{show_path(name)} is both a file and a folder.") from None
        file.chmod(_mode(name, data))


def _mode(name: str, head: bytes) -> int:
    return 0o755 if is_program(head) or name.endswith(".sh") else 0o644


def _hash_and_mend_modes(folder: Path, listing: Listing) -> str:
    """The folder's content hash. On the way, give back any permissions that its files have lost.

    Permissions are not in a digest, and a league that was zipped may have lost them.
    """
    for name, status in listing:
        if stat.S_ISREG(status.st_mode):
            mode = _mode(name, first_line(folder / name))
            lost = mode & ~status.st_mode
            if lost & 0o555:  # The right to read or to run.
                with suppress(OSError):
                    (folder / name).chmod(mode)
    return content_hash(folder, listing)


def _publish(draft: Path, target: Path, keep_old: Callable[[], bool]) -> None:
    """Move `draft` to `target`. What is there already is replaced, unless `keep_old()` is true."""
    # Readable by all whatever the umask, since a bot may run as another user.
    for path in (draft, *draft.rglob("*")):
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode) or stat.S_ISREG(mode):
            if os.geteuid() == 0:
                os.chown(path, 0, 0)
            path.chmod(0o755 if mode & stat.S_IXUSR or stat.S_ISDIR(mode) else 0o644)
        elif not stat.S_ISLNK(mode):
            path.unlink()  # A pipe or a socket that a build left.
    try:
        draft.rename(target)
    except OSError:
        if not os.path.lexists(target):
            raise
        if not keep_old():
            with suppress(FileNotFoundError):  # Another process is mending it too.
                target.rename(draft.with_name("old"))
            try:
                draft.rename(target)
            except OSError:
                if not keep_old():
                    raise
