"""The submitted bots and their versions."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.model.entrants import Entrant
from arena.store.aliases import new_alias
from arena.store.database import Database


@dataclass(frozen=True)
class Version:
    name: str
    version: int
    digest: str
    origin: str
    """The path, or `sample:NAME`, that it was submitted from."""
    submitted_at: float
    params: Mapping[str, Any]
    retired: bool
    disqualified: bool

    @property
    def active(self) -> bool:
        return not (self.retired or self.disqualified)

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, self.version, self.digest, self.params)


class Roster:
    """The league's bots. Retiring and disqualifying apply to all of a bot's versions."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, name: str) -> list[Version]:
        return self._select("WHERE name = ? ORDER BY version", name)

    def newest(self) -> list[Version]:
        return self._select(
            "WHERE (name, version) IN (SELECT name, max(version) FROM bots GROUP BY name)"
            " ORDER BY name"
        )

    def active(self) -> list[Version]:
        return [version for version in self.newest() if version.active]

    def _select(self, clause: str, *values: object) -> list[Version]:
        rows = self._database.query(
            "SELECT name, version, digest, origin, submitted_at, params, retired, disqualified"
            f" FROM bots {clause}",
            values,
        )
        return [
            Version(name, version, digest, origin, at, json.loads(params), *map(bool, out))
            for name, version, digest, origin, at, params, *out in rows
        ]

    def enter(
        self, name: str, digest: str, origin: str, params: Mapping[str, Any]
    ) -> tuple[int, bool]:
        """Make this the bot's newest version, and not retired. Return its number, and if it is new.

        Call it inside a transaction.
        """
        last = next(reversed(self.versions(name)), None)
        written = json.dumps(params, sort_keys=True)  # As text, in which true is not 1.
        self._database.update("bots", {"name": name}, retired=False)
        if last and (last.digest, json.dumps(last.params, sort_keys=True)) == (digest, written):
            self._database.update("bots", {"name": name, "version": last.version}, origin=origin)
            return last.version, False
        version = last.version + 1 if last else 1
        self._database.insert(
            "bots",
            name=name,
            version=version,
            digest=digest,
            origin=origin,
            submitted_at=time.time(),
            params=written,
            disqualified=bool(last and last.disqualified),
        )
        self.reserve(name)
        return version, True

    def reserve(self, name: str) -> None:
        """Take a name for a bot, which gives it its alias. Call it inside a transaction."""
        aliases = self.aliases()
        if name not in aliases:
            self._database.insert("aliases", bot=name, alias=new_alias(set(aliases.values())))

    def aliases(self) -> dict[str, str]:
        """By every name that is taken, whether by a bot or for an author's bot to come."""
        return dict(self._database.query("SELECT bot, alias FROM aliases ORDER BY bot"))

    def retire(self, name: str) -> None:
        self._database.update("bots", {"name": name}, retired=True)

    def disqualify(self, name: str, disqualified: bool) -> None:
        self._database.update("bots", {"name": name}, disqualified=disqualified)

    def rename(self, old: str, new: str) -> None:
        """Call it inside a transaction."""
        self._database.update("bots", {"name": old}, name=new)
        for table in ("aliases", "authors"):
            self._database.update(table, {"bot": old}, bot=new)
        for table in ("faults", "logs", "log_sizes"):  # A gauntlet keeps them by its own names.
            self._database.query(
                f"UPDATE {table} SET bot = ? WHERE bot = ? AND tournament IN"
                " (SELECT id FROM tournaments WHERE kind != 'gauntlet')",
                [new, old],
            )
        # Version 0 is a bot from outside the league, which a gauntlet may have by the same name.
        sql = "UPDATE entrants SET name = ? WHERE name = ? AND version > 0"
        self._database.query(sql, [new, old])
