"""A tournament's faults."""

import json
import sqlite3
from dataclasses import asdict

from arena.model.faults import FaultKind, FaultRecord, Timing
from arena.model.rows import Fault
from arena.scheduling.plan import Plan
from arena.store.database import Database
from arena.text import printable
from arena.units import milliseconds


class Faults:
    """Reads and writes the faults of one tournament."""

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(self, match: int, number: int, entrant: int, bot: str, fault: FaultRecord) -> None:
        """Store a fault. `number` counts the faults within the match, from 0."""
        self._database.insert(
            "faults",
            tournament=self._tournament,
            match=match,
            number=number,
            entrant=entrant,
            bot=bot,
            position=fault.position,
            leg=fault.leg,
            board=fault.board,
            kind=fault.kind.value,
            detail=printable(fault.detail),
            place=printable(fault.place),
            forfeit=fault.forfeit,
            message=fault.message,
            banks=json.dumps(fault.banks),
            move=fault.move,
            answer=printable(fault.answer),
            side_by_side=fault.side_by_side,
            first_board=fault.first_board,
            partner=fault.partner,
            **(asdict(fault.timing) if fault.timing else {}),
        )

    def keep_newest(self, bot: str, most: int) -> None:
        """Delete all of a bot's faults but the newest `most`."""
        self._database.query(
            "DELETE FROM faults WHERE rowid IN (SELECT rowid FROM faults WHERE tournament = ?"
            " AND bot = ? ORDER BY match DESC, number DESC LIMIT -1 OFFSET ?)",
            [self._tournament, bot, most],
        )

    def count_from(self, bot: str, match: int) -> int:
        """How many of a bot's faults are stored for that match and the later ones."""
        [(number,)] = self._database.query(
            "SELECT count(*) FROM faults WHERE tournament = ? AND bot = ? AND match >= ?",
            [self._tournament, bot, match],
        )
        return int(number)

    def read(
        self, plan: Plan, entrant: int | None = None, match: int | None = None
    ) -> list[tuple[Fault, FaultRecord]]:
        """The faults in order of play: all, or only those of one entrant or one match.

        Each comes in two forms: as users see it, and as the referee recorded it.
        """
        where = {"tournament": self._tournament, "entrant": entrant, "match": match}
        condition = " AND ".join(
            f"{column} = :{column}" for column, value in where.items() if value is not None
        )
        rows = self._database.query_by_name(
            f"SELECT * FROM faults WHERE {condition} ORDER BY match, number", where
        )
        faults = []
        for row in rows:
            record = _as_recorded(row)
            fault = _as_users_see_it(plan, row["entrant"], row["match"], row["number"], record)
            faults.append((fault, record))
        return faults


def _as_recorded(row: sqlite3.Row) -> FaultRecord:
    timing = None
    if row["wall"] is not None:
        timing = Timing(wall=row["wall"], cpu=row["cpu"], wait=row["wait"])
    return FaultRecord(
        position=row["position"],
        leg=row["leg"],
        board=row["board"],
        kind=FaultKind(row["kind"]),
        detail=row["detail"],
        place=row["place"],
        forfeit=bool(row["forfeit"]),
        message=row["message"],
        banks=tuple(map(tuple, json.loads(row["banks"]))),
        timing=timing,
        move=row["move"],
        answer=row["answer"],
        side_by_side=row["side_by_side"],
        first_board=row["first_board"],
        partner=row["partner"],
    )


def _as_users_see_it(
    plan: Plan, entrant: int, match: int, number: int, record: FaultRecord
) -> Fault:
    """The fault with its bot's name, times in milliseconds, and numbers that count from 1."""
    timing = record.timing
    return Fault(
        id=f"{match + 1}.{number + 1}",
        bot=plan.name(entrant),
        version=plan.entrant(entrant).version,
        kind=record.kind.value,
        match=match + 1,
        leg=record.leg + 1,
        board=record.board + 1,
        place=record.place,
        forfeit=record.forfeit,
        detail=record.detail,
        wall_ms=milliseconds(timing.wall) if timing else None,
        cpu_ms=milliseconds(timing.cpu) if timing else None,
        wait_ms=milliseconds(timing.wait) if timing else None,
        move=record.move,
        answer=record.answer,
        partner=None if record.partner is None else record.partner + 1,
    )
