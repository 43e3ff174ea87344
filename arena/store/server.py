"""What the server remembers between starts, and the reads that only its pages need."""

import json
from typing import Any

from arena.store.database import Database
from arena.store.tournament import StoredTournament

LADDER = "ladder"
"""The key of the number of the tournament that the last server played."""


def recall(database: Database, key: str) -> Any:
    """The value that is remembered under this key, or None."""
    rows = database.query("SELECT value FROM server WHERE key = ?", [key])
    return json.loads(rows[0][0]) if rows else None


def remember(database: Database, key: str, value: object) -> None:
    """Store a value under this key. It may be anything that JSON can hold."""
    database.query("REPLACE INTO server (key, value) VALUES (?, ?)", [key, json.dumps(value)])


def change_mark(database: Database) -> int:
    """A number that changes whenever another connection writes to the database.

    It can only be compared with an earlier one from the same connection.
    """
    return int(database.query("PRAGMA data_version")[0][0])


def progress_mark(database: Database, tournament: int) -> int:
    """A number that changes with that tournament's results, goal, ratings or authors."""
    [row] = database.query(
        "SELECT changes, standings_as_of, planned, margin, revisit_due, flags FROM tournaments"
        " WHERE id = ?",
        [tournament],
    )
    return hash((row, *database.query("SELECT name, bot FROM authors ORDER BY number")))


def organisers_mark(database: Database, tournament: int) -> int:
    """A number that changes when a bot is renamed, retired or disqualified.

    It changes again when such a bot then leaves this tournament's field.
    """
    names = database.query("SELECT bot, alias FROM aliases ORDER BY bot")
    inactive = database.query(
        "SELECT name, disqualified, name IN (SELECT name FROM entrants WHERE tournament = ?"
        " AND in_field = TRUE) FROM bots WHERE retired OR disqualified GROUP BY name ORDER BY name",
        [tournament],
    )
    return hash((*names, *inactive))


def last_match_time(stored: StoredTournament) -> float | None:
    """When the tournament's highest-numbered match ended, or None if it has had none."""
    rows = stored.database.query(
        "SELECT finished_at FROM matches WHERE tournament = ? ORDER BY match DESC LIMIT 1",
        [stored.number],
    )
    return float(rows[0][0]) if rows else None
