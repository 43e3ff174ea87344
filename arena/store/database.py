"""Opens the database, migrates it, and turns SQLite's errors into advice."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.store.schema import MIGRATIONS


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            try:
                self._connect("")
            except sqlite3.OperationalError:
                # A read-only or full disk has no room for the write-ahead log's index. With no
                # log left over, the file alone is the whole league, and can still be read.
                log = path.with_name(f"{path.name}-wal")
                if not path.is_file() or (log.exists() and log.stat().st_size):
                    raise
                self._connect("?immutable=1")
            if self._version() != len(MIGRATIONS):
                try:
                    self._migrate()
                except BaseException:
                    self.close()
                    raise

    def _connect(self, options: str) -> None:
        self._sqlite = sqlite3.connect(
            self._path.as_uri() + options, timeout=60, isolation_level=None, uri=True
        )
        try:
            self._version()
        except sqlite3.Error:
            self._sqlite.close()
            raise

    def _version(self) -> int:
        return int(self._sqlite.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        if self._version() > len(MIGRATIONS):
            raise ArenaError(f"{self._path} was written by a newer arena. Upgrade this one.")
        # Write-ahead logging lets commands read during a run. Two that make the league at the
        # same moment may collide here, and then the other one has set it.
        with suppress(sqlite3.OperationalError):
            self._sqlite.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            for script in MIGRATIONS[self._version() :]:
                statement = ""
                for line in script.splitlines(keepends=True):  # executescript would commit.
                    statement += line
                    if sqlite3.complete_statement(statement):
                        self._sqlite.execute(statement)
                        statement = ""
            self._sqlite.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):
                advice = (
                    "If the disk is full or read-only, mend that and try again. Every match"
                    " stored so far is safe, and `arena resume` carries on a run."
                )
            else:
                advice = "The file is damaged: restore it from a backup, or move .arena away."
            raise ArenaError(f"{self._path} cannot be used: {error}. {advice}") from None

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing for writers; one unchanging view for readers."""
        with self._explained(), self._sqlite:
            self._sqlite.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with self._explained():
            return self._sqlite.execute(sql, values).fetchall()

    def insert(self, table: str, *values: object) -> None:
        self.query(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def close(self) -> None:
        self._sqlite.close()
