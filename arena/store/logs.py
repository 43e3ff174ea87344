"""Bots' output, within a budget for each bot and tournament that legs with faults use first."""

from arena.store.database import Database

BUDGET = 10_000_000
_ROW_COST = 100


class Logs:
    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament

    def add(self, bot: str, match: int, leg: int, output: bytes, faulty: bool) -> None:
        """Call it inside a transaction."""
        key = [self._tournament, bot]
        used, dropped = self._account(bot)
        cost = len(output) + _ROW_COST
        while faulty and used + cost > BUDGET:
            evicted = self._database.query(
                "SELECT rowid, length(output) FROM logs WHERE tournament = ? AND bot = ?"
                " AND faulty = 0 ORDER BY match DESC, leg DESC LIMIT 1",
                key,
            )
            if not evicted:
                break
            self._database.query("DELETE FROM logs WHERE rowid = ?", evicted[0][:1])
            used, dropped = used - evicted[0][1] - _ROW_COST, dropped + 1
        if used + cost > BUDGET:
            dropped += 1
        else:
            used += cost
            self._database.insert("logs", *key, faulty, match, leg, output)
        self._database.query("REPLACE INTO log_sizes VALUES (?, ?, ?, ?)", [*key, used, dropped])

    def _account(self, bot: str) -> tuple[int, int]:
        rows = self._database.query(
            "SELECT bytes, dropped FROM log_sizes WHERE tournament = ? AND bot = ?",
            [self._tournament, bot],
        )
        return rows[0] if rows else (0, 0)

    def dropped(self, bot: str) -> int:
        return self._account(bot)[1]

    def read(self, bot: str) -> list[tuple[int, int, bytes]]:
        """Match, leg and output, in order."""
        return self._database.query(
            "SELECT match, leg, output FROM logs WHERE tournament = ? AND bot = ?"
            " ORDER BY match, leg",
            [self._tournament, bot],
        )
