"""Bots' output, within a budget for each bot and tournament."""

from arena.store.database import Database

BUDGET = 10_000_000
_ROW_COST = 100


class Logs:
    """When a bot's budget is spent, its oldest output goes.

    Older versions go before newer ones, and within a version, legs with faults go last.
    """

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(
        self, bot: str, entrant: int, match: int, leg: int, output: bytes, faulty: bool
    ) -> None:
        """Call it inside a transaction."""
        key = {"tournament": self._tournament, "bot": bot}
        self._database.insert(
            "logs", **key, entrant=entrant, faulty=faulty, match=match, leg=leg, output=output
        )
        used, dropped = self._account(bot)
        used += len(output) + _ROW_COST
        while used > BUDGET:
            [(row, size)] = self._database.query(
                "SELECT rowid, length(output) FROM logs WHERE tournament = :tournament"
                " AND bot = :bot ORDER BY entrant, faulty, match, leg LIMIT 1",
                key,
            )
            self._database.query("DELETE FROM logs WHERE rowid = ?", [row])
            used, dropped = used - size - _ROW_COST, dropped + 1
        self._database.query(
            "REPLACE INTO log_sizes (tournament, bot, bytes, dropped) VALUES (?, ?, ?, ?)",
            [self._tournament, bot, used, dropped],
        )

    def _account(self, bot: str) -> tuple[int, int]:
        rows = self._database.query(
            "SELECT bytes, dropped FROM log_sizes WHERE tournament = ? AND bot = ?",
            [self._tournament, bot],
        )
        return rows[0] if rows else (0, 0)

    def dropped(self, bot: str) -> int:
        """The legs whose output was not kept."""
        return self._account(bot)[1]

    def read(self, entrant: int) -> list[tuple[int, int, bytes]]:
        """Match, leg and output, in order."""
        return self._database.query(
            "SELECT match, leg, output FROM logs WHERE tournament = ? AND entrant = ?"
            " ORDER BY match, leg",
            [self._tournament, entrant],
        )
