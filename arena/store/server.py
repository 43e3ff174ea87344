"""What the server remembers between starts, and the reads that only its pages need."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from arena.model.match import Scoreline
from arena.ratings.skill.updates import Skill
from arena.store import packing
from arena.store.database import Database
from arena.store.tournament import StoredTournament

_PAGE = 200
"""How many matches are read by one query."""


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


def organisers_mark(database: Database, tournament: int) -> int:
    """A number that changes when a bot is renamed, retired or disqualified.

    It changes again when such a bot then leaves this tournament's field.
    """
    names = database.query("SELECT bot, alias FROM aliases ORDER BY bot")
    inactive = database.query(
        "SELECT name, disqualified, name IN (SELECT name FROM entrants WHERE tournament = ?"
        " AND in_field) FROM bots WHERE retired OR disqualified GROUP BY name ORDER BY name",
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


def matches_before(
    stored: StoredTournament, before: int, entrant: int | None = None
) -> Iterator[Scoreline]:
    """Yield the matches before that one, newest first: everybody's, or one entrant's.

    Void matches are left out.
    """
    packed_entrant = b"" if entrant is None else packing.pack_table((entrant,))
    while rows := stored.database.query(
        "SELECT match, entrants, forfeited, scores FROM matches WHERE tournament = ? AND match < ?"
        " AND void IS NULL AND instr(entrants, ?) ORDER BY match DESC LIMIT ?",
        [stored.number, before, packed_entrant, _PAGE],
    ):
        lines = [packing.unpack_scoreline(*row) for row in rows]
        # `instr` also finds the bytes where they lie across two positions.
        yield from (line for line in lines if entrant is None or entrant in line.table)
        before = lines[-1].match


def rating_history(
    stored: StoredTournament, entrants: Collection[int]
) -> list[tuple[int, int, Skill]]:
    """These entrants' skills after each of their matches, as (match, entrant, skill)."""
    rows = stored.database.query(
        "SELECT match, entrant, mu, sigma FROM ratings WHERE tournament = ?"
        f" AND entrant IN ({', '.join('?' * len(entrants))}) ORDER BY match",
        [stored.number, *entrants],
    )
    return [(match, entrant, Skill(mu, sigma)) for match, entrant, mu, sigma in rows]
