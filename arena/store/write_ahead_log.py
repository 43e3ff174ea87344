"""Moves the write-ahead log's pages into the database, in a way that avoids the WAL-reset bug.

In SQLite before 3.51.3, a checkpoint that starts just as another connection's commit resets the
log can skip pages, and so corrupt the database (https://sqlite.org/wal.html#walresetbug). SQLite's
own checkpoints run while others write, so they are switched off. Ours hold the write lock, which
leaves no room for such a commit. The one that SQLite makes on closing is safe, since it runs only
when there is no other connection.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from arena.units import MB

_LONGEST = 4 * MB
"""About the length at which SQLite would make a checkpoint by itself."""


def take_over_checkpoints(sqlite: sqlite3.Connection) -> None:
    """Keep this connection from making checkpoints by itself."""
    sqlite.execute("PRAGMA wal_autocheckpoint = 0")
    # A log is cut to this length when it starts again. So a longer file means that one is due.
    sqlite.execute(f"PRAGMA journal_size_limit = {_LONGEST}")


def checkpoint_if_due(sqlite: sqlite3.Connection, database: Path) -> None:
    """Make a checkpoint if the log is long. Call it after a commit.

    If that fails, as it does while another connection writes, it is left to the next commit.
    """
    with suppress(OSError, sqlite3.OperationalError):
        if database.with_name(f"{database.name}-wal").stat().st_size <= _LONGEST:
            return
        uri = f"{database.as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, timeout=0, isolation_level=None, uri=True)) as guard:
            guard.execute("BEGIN IMMEDIATE")
            sqlite.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
