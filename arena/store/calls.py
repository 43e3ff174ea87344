"""The bots' calls to language models: sums for every game, and texts within a budget."""

import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from arena.model.gateway import Call, CallTotals, ProcessCalls
from arena.model.match import MatchResult, Played
from arena.store.database import Database
from arena.store.logs import Logs

BUDGET = 100_000_000
"""The bytes of compressed prompts and replies that are kept for one bot in one tournament."""


class Calls:
    """Reads and writes the calls of one tournament. Old texts are deleted as old output is."""

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament
        self._texts = Logs(database, tournament, kind="call_log", budget=BUDGET)

    def add(
        self, match: int, entrants: Sequence[int], names: Sequence[str], result: MatchResult
    ) -> None:
        """Store a match's calls. Call it inside a transaction.

        `entrants` and `names` are by position. The names are those that have the budgets.
        """
        faulty = {(fault.position, fault.leg) for fault in result.faults}
        for process in result.calls:
            position = process.position
            packed = zlib.compress(json.dumps(asdict(process)).encode())
            has_fault = (position, process.leg) in faulty
            self._texts.add(
                names[position], entrants[position], match, process.leg, packed, has_fault
            )
        for (leg, board, seat), calls in _by_seat(result).items():
            self._database.insert(
                "call_totals",
                tournament=self._tournament,
                match=match,
                leg=leg,
                board=board,
                seat=seat,
                **CallTotals.of(calls)._asdict(),
            )

    def totals_in(self, match: int, played: Played) -> list[CallTotals]:
        """The sums of one game's calls, by seat."""
        rows = self._database.query(
            f"SELECT seat, {', '.join(CallTotals._fields)} FROM call_totals"
            " WHERE tournament = ? AND match = ? AND leg = ? AND board = ?",
            [self._tournament, match, played.leg, played.board],
        )
        by_seat = {seat: CallTotals(*sums) for seat, *sums in rows}
        return [by_seat.get(seat, CallTotals()) for seat in range(len(played.positions))]

    def read(self, entrant: int, match: int, leg: int) -> list[ProcessCalls]:
        """The calls of each of the entrant's processes in that leg, if they are still kept."""
        processes = []
        for packed in self._texts.of_leg(entrant, match, leg):
            try:
                process = json.loads(zlib.decompress(packed))
            except zlib.error:
                raise self._database.damaged(f"match {match + 1} cannot be read") from None
            calls = tuple(Call(**call) for call in process["calls"])
            processes.append(ProcessCalls(**{**process, "calls": calls}))
        return processes

    def models(self) -> tuple[str, ...]:
        """The models that its bots could call when it was last played. None without a gateway."""
        sql = "SELECT models FROM tournaments WHERE id = ?"
        return tuple(json.loads(self._database.query(sql, [self._tournament])[0][0]))

    def set_models(self, models: Sequence[str]) -> None:
        self._database.update("tournaments", {"id": self._tournament}, models=json.dumps(models))


def _by_seat(result: MatchResult) -> dict[tuple[int, int, int], list[Call]]:
    """The match's calls by leg, board and seat."""
    games = {(played.leg, played.board): played for played in result.games}
    by_seat = defaultdict(list)
    for process in result.calls:
        for call in process.calls:
            seat = process.seat_in(games[process.leg, call.board].positions)
            by_seat[process.leg, call.board, seat].append(call)
    return by_seat
