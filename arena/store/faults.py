"""A tournament's faults."""

import json
from dataclasses import astuple
from typing import NamedTuple

from arena.model.faults import FaultKind, FaultRecord, Timing
from arena.store.database import Database
from arena.text import printable


class StoredFault(NamedTuple):
    match: int
    number: int
    """Counted within the match."""
    bot: str
    incident: FaultRecord


class Faults:
    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(self, fault: StoredFault) -> None:
        it = fault.incident
        self._database.insert(
            "faults",
            *(self._tournament, fault.match, fault.number, fault.bot),
            *(it.position, it.leg, it.board, it.kind.value, printable(it.detail), it.place),
            *(it.forfeit, it.message, json.dumps(it.banks)),
            *(astuple(it.timing) if it.timing else (None, None, None)),
        )

    def read(self, bot: str | None = None) -> list[StoredFault]:
        rows = self._database.query(
            "SELECT * FROM faults WHERE tournament = ? AND bot = coalesce(?, bot)"
            " ORDER BY match, number",
            [self._tournament, bot],
        )
        faults = []
        for _, match, number, name, position, leg, board, kind, detail, place, *rest in rows:
            forfeit, message, banks, *timing = rest
            incident = FaultRecord(
                *(position, leg, board, FaultKind(kind), detail, place, bool(forfeit), message),
                banks=tuple(map(tuple, json.loads(banks))),
                timing=None if timing[0] is None else Timing(*timing),
            )
            faults.append(StoredFault(match, number, name, incident))
        return faults
