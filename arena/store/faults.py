"""A tournament's faults."""

import json
from dataclasses import asdict

from arena.model.faults import FaultKind, FaultRecord, Timing
from arena.model.rows import Fault
from arena.scheduling.plan import Plan
from arena.store.database import Database
from arena.text import printable
from arena.units import milliseconds


class Faults:
    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(self, match: int, number: int, entrant: int, bot: str, fault: FaultRecord) -> None:
        """`number` counts the faults within the match."""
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
            **(asdict(fault.timing) if fault.timing else {}),
        )

    def keep_newest(self, bot: str, most: int) -> None:
        self._database.query(
            "DELETE FROM faults WHERE rowid IN (SELECT rowid FROM faults WHERE tournament = ?"
            " AND bot = ? ORDER BY match DESC, number DESC LIMIT -1 OFFSET ?)",
            [self._tournament, bot, most],
        )

    def read(
        self, plan: Plan, entrant: int | None = None, match: int | None = None
    ) -> list[tuple[Fault, FaultRecord]]:
        """In order of play: each as users see it, and as the referee recorded it."""
        where = {"tournament": self._tournament, "entrant": entrant, "match": match}
        clause = " AND ".join(f"{key} = :{key}" for key, it in where.items() if it is not None)
        rows = self._database.query(
            "SELECT match, number, entrant, position, leg, board, kind, detail, place, forfeit,"
            " message, banks, move, answer, side_by_side, wall, cpu, wait"
            f" FROM faults WHERE {clause} ORDER BY match, number",
            where,
        )
        faults = []
        for played, number, who, position, leg, board, kind, detail, place, *rest in rows:
            forfeit, message, banks, move, answer, side_by_side, *timing = rest
            record = FaultRecord(
                *(position, leg, board, FaultKind(kind), detail, place, bool(forfeit), message),
                banks=tuple(map(tuple, json.loads(banks))),
                timing=None if timing[0] is None else Timing(*timing),
                move=move,
                answer=answer,
                side_by_side=side_by_side,
            )
            faults.append((_row(plan, who, played, number, record), record))
        return faults


def _row(plan: Plan, entrant: int, match: int, number: int, it: FaultRecord) -> Fault:
    return Fault(
        id=f"{match + 1}.{number + 1}",
        bot=plan.name(entrant),
        version=plan.entrant(entrant).version,
        kind=it.kind.value,
        match=match + 1,
        leg=it.leg + 1,
        board=it.board + 1,
        place=it.place,
        forfeit=it.forfeit,
        detail=it.detail,
        wall_ms=milliseconds(it.timing.wall if it.timing else None),
        cpu_ms=milliseconds(it.timing.cpu if it.timing else None),
        wait_ms=milliseconds(it.timing.wait if it.timing else None),
        move=it.move,
        answer=it.answer,
    )
