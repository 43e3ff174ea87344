"""Brings a database to the newest format, which SQLite's `user_version` numbers."""

import sqlite3
from contextlib import closing
from pathlib import Path

from arena.store.schema import MIGRATIONS


def format_of(sqlite: sqlite3.Connection) -> int:
    return int(sqlite.execute("PRAGMA user_version").fetchone()[0])


def is_due(sqlite: sqlite3.Connection) -> bool:
    return format_of(sqlite) < len(MIGRATIONS)


def is_newer(sqlite: sqlite3.Connection) -> bool:
    return format_of(sqlite) > len(MIGRATIONS)


def back_up(sqlite: sqlite3.Connection, place: Path) -> None:
    draft = place.with_suffix(".part")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as copy:
            sqlite.backup(copy)
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)


def migrate(sqlite: sqlite3.Connection) -> None:
    """All the steps that are due, or none of them."""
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
    """A statement at a time, since `executescript` would commit."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            sqlite.execute(statement)
            statement = ""
