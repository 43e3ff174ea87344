"""Finds a tournament's latest matches, or one entrant's, without reading the older ones."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from arena.model.match import Scoreline
from arena.store import packing
from arena.store.tournament import StoredTournament

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays

_PAGE = 25
"""How many matches are read by one query."""


def matches_before(
    stored: StoredTournament, before: int, entrant: int | None = None
) -> Iterator[Scoreline]:
    """Yield the matches before that one, newest first: everybody's, or one entrant's.

    Void matches are left out.
    """
    for row in _rows_before(stored, before, entrant):
        yield packing.unpack_scoreline(*row)


def latest_arrays(stored: StoredTournament, entrant: int, most: int) -> "ScoreArrays":
    """The results of the entrant's latest matches, of which there are no more than `most`."""
    newest_first = _rows_before(stored, stored.entrants.match_span(entrant).stop, entrant)
    rows = [row[1:] for row in islice(newest_first, most)][::-1]
    plan = stored.plan
    return packing.unpack_arrays(
        rows, bots=len(plan.entrants), boards=plan.boards, seats=plan.table_size
    )


def _rows_before(stored: StoredTournament, before: int, entrant: int | None) -> Iterator[Any]:
    """Yield the rows for `matches_before`: a match's number, table, forfeits and scores."""
    packed_entrant = b"" if entrant is None else packing.pack_table((entrant,))
    first = 0
    if entrant is not None:
        span = stored.entrants.match_span(entrant)
        first, before = span.start, min(before, span.stop)
    while rows := stored.database.query(
        "SELECT match, entrants, forfeited, scores, forfeited_games FROM matches"
        " WHERE tournament = ? AND match >= ? AND match < ? AND void IS NULL AND instr(entrants, ?)"
        " ORDER BY match DESC LIMIT ?",
        [stored.number, first, before, packed_entrant, _PAGE],
    ):
        for row in rows:
            before, table, *_ = row
            # `instr` also finds the bytes where they lie across two positions.
            if entrant is None or entrant in packing.unpack_table(table):
                yield row
