"""Opens the league's database, and turns SQLite's errors into advice."""

import os
import sqlite3
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.store import migration, write_ahead_log
from arena.store.lock import RunLock
from arena.units import MB

_SMALLEST_PAGE = 512
"""SQLite's smallest page size. A shorter file cannot be a database."""
_QUICK_TO_CHECK = 8 * MB
"""A database up to this size is checked for damage when it is opened."""
_checked: dict[Path, tuple[int, int]] = {}
"""The size and time of each file when this process last found it sound."""


class Database:
    """One connection to a league, which is always seen in the newest format.

    A league in an older format is migrated, under the run lock and after a backup. Where that
    cannot be done, a migrated temporary copy is read instead, and writing is refused.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._why_read_only = ""
        with self._explained(), ExitStack() as unless_opened:
            self._check_files()
            self._sqlite = self._connect()
            unless_opened.callback(self.close)
            self._check_format()
            if migration.is_due(self._sqlite):
                self._migrate()
            unless_opened.pop_all()

    @staticmethod
    def create(path: Path) -> None:
        """Create an empty league if there is none.

        It is built elsewhere and moved into place, so a partial file always means damage.
        """
        with tempfile.TemporaryDirectory(prefix="draft-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            try:
                with closing(sqlite3.connect(draft, isolation_level=None)) as sqlite:
                    migration.migrate(sqlite)
                    sqlite.execute("PRAGMA journal_mode = WAL")  # Commands can read during a run.
            except sqlite3.Error as error:
                raise ArenaError(f"{path} cannot be made: {error}. Is the disk full?") from None
            try:
                os.link(draft, path)  # Unlike a rename, it leaves another command's league alone.
            except OSError:
                if not path.exists():  # The file system has no links.
                    draft.rename(path)

    def _beside(self, suffix: str) -> Path:
        """The path of a file that goes with the database, such as `league.db-wal`."""
        return self._path.with_name(self._path.name + suffix)

    def _has_write_ahead_log(self) -> bool:
        try:
            return self._beside("-wal").stat().st_size > 0
        except FileNotFoundError:
            return False

    def _check_files(self) -> None:
        """Refuse an empty database, and make the files beside it writable.

        This comes before SQLite opens it, since SQLite would take an empty file for a new
        database, and delete its write-ahead log.
        """
        size = self._path.stat().st_size if self._path.exists() else 0
        if size < _SMALLEST_PAGE:
            raise self.damaged("it is empty or missing")
        # SQLite gives these files the database's permissions, and they outlast a change to those.
        for file in (self._beside("-wal"), self._beside("-shm")):
            if os.access(self._path, os.W_OK) and _is_read_only(file):
                with suppress(OSError):
                    file.chmod(file.stat().st_mode | stat.S_IWUSR)
                if _is_read_only(file):
                    raise ArenaError(f"{file} is read-only. Make it writable, as the database is.")

    def _connect(self) -> sqlite3.Connection:
        try:
            return _open(self._path.as_uri())
        except sqlite3.OperationalError:
            # A read-only or full disk has no room for the write-ahead log's index. With no
            # log left over, the file alone is the whole league, and can still be read.
            if self._has_write_ahead_log():
                raise
            return _open(f"{self._path.as_uri()}?immutable=1")

    def _check_format(self) -> None:
        """Refuse a file that is no league, is from a newer arena, or is damaged."""
        if not migration.format_of(self._sqlite):
            raise self.damaged("it holds no league")
        if migration.is_newer(self._sqlite):
            raise ArenaError(f"{self._path} was written by a newer arena. Upgrade this one.")
        # SQLite notices a missing page, but reads the lost end of one as zeros.
        [(page_size,)] = self.query("PRAGMA page_size")
        file = self._path.stat()
        is_cut_short = file.st_size % page_size > 0
        if is_cut_short and not self._has_write_ahead_log():
            raise self.damaged("its end is missing")
        size_and_time = (file.st_size, file.st_mtime_ns)
        is_worth_checking = is_cut_short or file.st_size <= _QUICK_TO_CHECK
        if is_worth_checking and _checked.get(self._path) != size_and_time:
            self.check()
            _checked[self._path] = size_and_time

    def check(self) -> None:
        """Read the whole file for damage, which takes seconds if it is large."""
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise self.damaged("some of its pages are corrupt")

    def _migrate(self) -> None:
        """Back the league up and migrate it. Failing that, switch to a migrated read-only copy."""
        try:
            lock = RunLock(self._path.parent)
            with lock.hold_for_server(), lock.hold(), lock.hold_for_gauntlet():
                if migration.is_due(self._sqlite):  # Unless another command was first.
                    old = migration.format_of(self._sqlite)
                    migration.back_up(self._sqlite, self._beside(f".format-{old}.backup"))
                    migration.migrate(self._sqlite)
            return
        except ArenaError:
            self._why_read_only = "A tournament is running in it. Stop that, or wait for its end."
        except (OSError, sqlite3.OperationalError) as error:
            self._why_read_only = f"Migrating it failed ({error}). Is its disk full or read-only?"
        with closing(self._sqlite) as original:
            self._sqlite = _open("")  # A temporary database, which goes when it is closed.
            original.backup(self._sqlite)
        migration.migrate(self._sqlite)
        self._sqlite.execute("PRAGMA query_only = ON")

    def damaged(self, symptom: object) -> ArenaError:
        """The error to raise when the file is found to be damaged."""
        return ArenaError(
            f"{self._path} cannot be used: {symptom}."
            " The file is damaged: restore it from a backup, or move .arena away."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn any error of SQLite's into an ArenaError that says what to do."""
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # The low byte is the main code.
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged(error) from None
            if code == sqlite3.SQLITE_READONLY and self._why_read_only:
                advice = f"A league in an older format can only be read. {self._why_read_only}"
            elif code == sqlite3.SQLITE_BUSY:
                advice = "Another program is writing to it. Try again once that has ended."
            elif isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                advice = (
                    "If the disk is full or read-only, or the league was moved, mend that and try"
                    " again. Every match stored so far is safe: `arena resume` carries on a run."
                )
            else:
                advice = "This is a bug in the arena, and the league is as it was."
            raise ArenaError(f"{self._path} cannot be used: {error}. {advice}") from None

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """Run the block in a transaction. One that is opened inside another is part of it.

        A writer's changes are stored all together or not at all. A reader sees one unchanging view.
        """
        with self._explained(), ExitStack() as outermost:
            if not self._sqlite.in_transaction:
                self._sqlite.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                if write:
                    outermost.callback(write_ahead_log.checkpoint_if_due, self._sqlite, self._path)
                outermost.enter_context(self._sqlite)
            yield

    def query(self, sql: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        """Run one statement, and return its rows as tuples."""
        with self._explained():
            changes = self._sqlite.total_changes
            rows = self._sqlite.execute(sql, values).fetchall()
            if self._sqlite.total_changes != changes and not self._sqlite.in_transaction:
                write_ahead_log.checkpoint_if_due(self._sqlite, self._path)
            return rows

    def query_by_name(
        self, sql: str, values: Sequence[object] | Mapping[str, object] = ()
    ) -> list[sqlite3.Row]:
        """Run one statement, and return rows whose columns are read by name: `row["bot"]`."""
        with self._explained():
            cursor = self._sqlite.execute(sql, values)
            cursor.row_factory = sqlite3.Row
            return cursor.fetchall()

    def insert(self, table: str, /, **row: object) -> None:
        marks = ", ".join(f":{column}" for column in row)
        self.query(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", row)

    def update(self, table: str, where: Mapping[str, object], /, **changes: object) -> None:
        """Set these columns in every row whose columns have the values in `where`."""
        assignments = ", ".join(f"{column} = ?" for column in changes)
        condition = " AND ".join(f"{column} = ?" for column in where)
        values = [*changes.values(), *where.values()]
        self.query(f"UPDATE {table} SET {assignments} WHERE {condition}", values)

    def copy_to(self, path: Path) -> None:
        """Copy the database as it is at one moment: that of the open transaction, if any."""
        with self._explained():
            migration.back_up(self._sqlite, path)

    def another_connection(self) -> "Database":
        """The same league, opened again, for a thread that has transactions of its own."""
        return Database(self._path)

    def close(self) -> None:
        self._sqlite.close()


def listed(numbers: Iterable[int]) -> str:
    """Whole numbers as the inside of SQL's `IN (...)`. There may be too many for parameters."""
    return ", ".join(f"{number:d}" for number in numbers)


def _is_read_only(file: Path) -> bool:
    return not os.access(file, os.W_OK) and file.exists()


def _open(uri: str) -> sqlite3.Connection:
    # Any thread may use it, since a generator such as `export` can be handed to another.
    sqlite = sqlite3.connect(
        uri, timeout=60, isolation_level=None, uri=True, check_same_thread=False
    )
    try:
        migration.format_of(sqlite)  # SQLite reports a file that it cannot use only when reading.
        write_ahead_log.take_over_checkpoints(sqlite)
    except sqlite3.Error:
        sqlite.close()
        raise
    return sqlite
