"""Brings a database to the newest format, which SQLite's `user_version` numbers."""

import sqlite3
from contextlib import closing
from pathlib import Path

from arena.store.schema import MIGRATIONS


def format_of(sqlite: sqlite3.Connection) -> int:
    """The number of the database's format, or 0 if it holds no league."""
    return int(sqlite.execute("PRAGMA user_version").fetchone()[0])


def is_due(sqlite: sqlite3.Connection) -> bool:
    """Whether the database is in an older format, and needs migrating."""
    return format_of(sqlite) < len(MIGRATIONS)


def is_newer(sqlite: sqlite3.Connection) -> bool:
    """Whether the database is in a format that this arena does not know yet."""
    return format_of(sqlite) > len(MIGRATIONS)


def back_up(sqlite: sqlite3.Connection, path: Path) -> None:
    """Copy the database to `path`. The copy appears whole or not at all."""
    draft = path.with_suffix(".part")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as copy:
            sqlite.backup(copy)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def migrate(sqlite: sqlite3.Connection) -> None:
    """Run the migrations that are due. If one fails, none takes effect."""
    with sqlite:
        sqlite.execute("BEGIN IMMEDIATE")
        for steps in MIGRATIONS[format_of(sqlite) :]:
            for step in steps:
                if isinstance(step, str):
                    _run_script(sqlite, step)
                else:
                    step(sqlite)
        sqlite.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _run_script(sqlite: sqlite3.Connection, script: str) -> None:
    """Run SQL a statement at a time. `executescript` would commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            sqlite.execute(statement)
            statement = ""
