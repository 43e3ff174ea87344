"""Bots' output, within a budget for each bot and tournament."""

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

    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(
        self, bot: str, entrant: int, match: int, leg: int, output: bytes, faulty: bool
    ) -> None:
        """Store one leg's output, and delete older output if the bot is then over its budget.

        `faulty` says whether the bot made a fault in that leg. Call it inside a transaction.
        """
        key = {"tournament": self._tournament, "bot": bot}
        self._database.insert(
            "logs", **key, entrant=entrant, faulty=faulty, match=match, leg=leg, output=output
        )
        used, dropped = self._used_and_dropped(bot)
        used += len(output) + _ROW_COST
        while used > BUDGET:
            [(row, size)] = self._database.query(
                "SELECT rowid, length(output) FROM logs WHERE tournament = :tournament"
                " AND bot = :bot ORDER BY entrant, faulty, match, leg LIMIT 1",
                key,
            )
            self._database.query("DELETE FROM logs WHERE rowid = ?", [row])
            used -= size + _ROW_COST
            dropped += 1
        self._database.query(
            "REPLACE INTO log_sizes (tournament, bot, bytes, dropped) VALUES (?, ?, ?, ?)",
            [self._tournament, bot, used, dropped],
        )

    def _used_and_dropped(self, bot: str) -> tuple[int, int]:
        """The bytes of its budget that the bot uses, and how many of its legs were deleted."""
        rows = self._database.query(
            "SELECT bytes, dropped FROM log_sizes WHERE tournament = ? AND bot = ?",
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
            "SELECT match, leg, output FROM logs WHERE tournament = ? AND entrant = ?"
            " ORDER BY match, leg",
            [self._tournament, entrant],
        )
