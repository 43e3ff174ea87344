"""Bots' output, within a budget for each bot and tournament."""

import zlib
from collections.abc import Sequence

from arena.model.printout import Printout, Span
from arena.store import packing
from arena.store.database import Database

BUDGET = 10_000_000
"""The bytes of output that are kept for one bot in one tournament."""
_ROW_COST = 100
"""The bytes charged for each stored leg beside its output, so that tiny logs count too."""


class Logs:
    """Reads and writes the bots' output in one tournament.

    When a bot's budget is spent, its oldest output is deleted. Older versions go before newer ones,
    and within a version, legs with faults go last.
    """

    def __init__(
        self, database: Database, tournament: int, kind: str = "log", budget: int | None = None
    ) -> None:
        """`kind` names the two tables that it uses. The `budget` is BUDGET unless it is given."""
        self._logs = f"{kind}s"
        self._sizes = f"{kind}_sizes"
        self._budget = budget or BUDGET
        self._database = database
        self._tournament = tournament

    def add(
        self,
        bot: str,
        entrant: int,
        match: int,
        leg: int,
        output: bytes,
        faulty: bool,
        spans: Sequence[Span] = (),
    ) -> None:
        """Store one leg's output, and delete older output if the bot is then over its budget.

        `faulty` says whether the bot made a fault in that leg. Call it inside a transaction.
        """
        key = {"tournament": self._tournament, "bot": bot}
        packed = packing.pack_spans(spans)
        self._database.insert(
            self._logs,
            **key,
            entrant=entrant,
            faulty=faulty,
            match=match,
            leg=leg,
            output=output,
            spans=packed,
        )
        used, dropped = self._used_and_dropped(bot)
        used += len(output) + len(packed) + _ROW_COST
        while used > self._budget:
            [(row, size)] = self._database.query(
                f"SELECT rowid, length(output) + length(spans) FROM {self._logs}"
                " WHERE tournament = :tournament AND bot = :bot"
                " ORDER BY entrant, faulty, match, leg LIMIT 1",
                key,
            )
            self._database.query(f"DELETE FROM {self._logs} WHERE rowid = ?", [row])
            used -= size + _ROW_COST
            dropped += 1
        self._database.query(
            f"REPLACE INTO {self._sizes} (tournament, bot, bytes, dropped) VALUES (?, ?, ?, ?)",
            [self._tournament, bot, used, dropped],
        )

    def _used_and_dropped(self, bot: str) -> tuple[int, int]:
        """The bytes of its budget that the bot uses, and how many of its legs were deleted."""
        rows = self._database.query(
            f"SELECT bytes, dropped FROM {self._sizes} WHERE tournament = ? AND bot = ?",
            [self._tournament, bot],
        )
        return rows[0] if rows else (0, 0)

    def dropped(self, bot: str) -> int:
        """How many of the bot's legs had output that was not kept."""
        _, dropped = self._used_and_dropped(bot)
        return dropped

    def read(self, entrant: int) -> list[tuple[int, int, bytes]]:
        """The entrant's output in order of play, as (match, leg, output)."""
        return self._database.query(
            f"SELECT match, leg, output FROM {self._logs} WHERE tournament = ? AND entrant = ?"
            " ORDER BY match, leg",
            [self._tournament, entrant],
        )

    def of_leg(self, entrant: int, match: int, leg: int) -> list[bytes]:
        """All that is kept of the entrant in that leg, in the order in which it was added."""
        rows = self._database.query(
            f"SELECT output FROM {self._logs} WHERE tournament = ? AND entrant = ? AND match = ?"
            " AND leg = ? ORDER BY rowid",
            [self._tournament, entrant, match, leg],
        )
        return [output for (output,) in rows]

    def printout(self, entrant: int, match: int, leg: int) -> Printout:
        """The entrant's output in that leg, with its spans. Empty if none is kept."""
        rows = self._database.query(
            f"SELECT output, spans FROM {self._logs} WHERE tournament = ? AND entrant = ?"
            " AND match = ? AND leg = ?",
            [self._tournament, entrant, match, leg],
        )
        try:
            return Printout(rows[0][0], packing.unpack_spans(rows[0][1])) if rows else Printout()
        except zlib.error:
            raise self._database.damaged(f"match {match + 1} cannot be read") from None
