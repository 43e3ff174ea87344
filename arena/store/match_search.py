"""Finds a tournament's latest matches, or one entrant's, without reading the older ones."""

from collections.abc import Iterator

from arena.model.match import Scoreline
from arena.store import packing
from arena.store.tournament import StoredTournament

_PAGE = 25
"""How many matches are read by one query."""


def matches_before(
    stored: StoredTournament, before: int, entrant: int | None = None
) -> Iterator[Scoreline]:
    """Yield the matches before that one, newest first: everybody's, or one entrant's.

    Void matches are left out.
    """
    packed_entrant = b"" if entrant is None else packing.pack_table((entrant,))
    first = 0
    if entrant is not None:
        span = stored.entrants.match_span(entrant)
        first, before = span.start, min(before, span.stop)
    while rows := stored.database.query(
        "SELECT match, entrants, forfeited, scores FROM matches"
        " WHERE tournament = ? AND match >= ? AND match < ? AND void IS NULL AND instr(entrants, ?)"
        " ORDER BY match DESC LIMIT ?",
        [stored.number, first, before, packed_entrant, _PAGE],
    ):
        lines = [packing.unpack_scoreline(*row) for row in rows]
        # `instr` also finds the bytes where they lie across two positions.
        yield from (line for line in lines if entrant is None or entrant in line.table)
        before = lines[-1].match
