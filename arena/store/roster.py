"""The submitted bots and their versions."""

import time
from dataclasses import dataclass

from arena.store.database import Database


@dataclass(frozen=True)
class Version:
    name: str
    version: int
    digest: str
    origin: str
    """The path, or `sample:NAME`, that it was submitted from."""
    submitted_at: float
    retired: bool


class Roster:
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, name: str) -> list[Version]:
        return self._select("WHERE name = ? ORDER BY version", name)

    def newest(self) -> list[Version]:
        return self._select(
            "WHERE version = (SELECT max(version) FROM bots AS b WHERE b.name = bots.name)"
            " ORDER BY name"
        )

    def _select(self, clause: str, *values: object) -> list[Version]:
        rows = self._database.query(f"SELECT * FROM bots {clause}", values)
        return [Version(n, v, d, o, at, bool(retired)) for n, v, d, o, at, retired in rows]

    def enter(self, name: str, digest: str, origin: str) -> tuple[int, bool]:
        """Make this the bot's newest version, and active. Return its number, and if it is new.

        Call it inside a transaction.
        """
        last = next(reversed(self.versions(name)), None)
        self._database.query("UPDATE bots SET retired = 0 WHERE name = ?", [name])
        if last and last.digest == digest:
            self._database.query(
                "UPDATE bots SET origin = ? WHERE name = ? AND version = ?",
                [origin, name, last.version],
            )
            return last.version, False
        version = last.version + 1 if last else 1
        self._database.insert("bots", name, version, digest, origin, time.time(), False)
        return version, True

    def retire(self, name: str) -> None:
        self._database.query("UPDATE bots SET retired = 1 WHERE name = ?", [name])
