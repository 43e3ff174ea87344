"""The submitted bots and their versions."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath
from typing import Any

from arena.model.entrants import Entrant
from arena.scheduling.all_plans import PLAN_TYPES
from arena.store.aliases import new_alias
from arena.store.database import Database


@dataclass(frozen=True)
class Version:
    """One version of a submitted bot. Versions count from 1."""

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
    def filename(self) -> str:
        """The name of the file or folder that it came as, or `sample:NAME`."""
        return PurePath(self.origin.removeprefix("upload:")).name

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.name, self.version, self.digest, self.params)


class Roster:
    """The league's bots. Retiring and disqualifying apply to all of a bot's versions."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, name: str) -> list[Version]:
        """All of a bot's versions, oldest first."""
        return self._select("WHERE name = ? ORDER BY version", name)

    def newest(self) -> list[Version]:
        """Every bot's newest version, in order of name."""
        return self._select(
            # Every bot has an alias. Going by those spares a search through all old versions.
            "WHERE (name, version) IN"
            " (SELECT bot, (SELECT max(version) FROM bots WHERE name = bot) FROM aliases)"
            " ORDER BY name"
        )

    def active(self) -> list[Version]:
        """The newest version of every bot that is neither retired nor disqualified."""
        return [version for version in self.newest() if version.active]

    def _select(self, clause: str, *values: object) -> list[Version]:
        return [
            Version(
                name=row["name"],
                version=row["version"],
                digest=row["digest"],
                origin=row["origin"],
                submitted_at=row["submitted_at"],
                params=json.loads(row["params"]),
                retired=bool(row["retired"]),
                disqualified=bool(row["disqualified"]),
            )
            for row in self._database.query_by_name(f"SELECT * FROM bots {clause}", values)
        ]

    def enter(
        self, name: str, digest: str, origin: str, params: Mapping[str, Any]
    ) -> tuple[int, bool]:
        """Make this the bot's newest version, and bring the bot back if it was retired.

        Returns the version's number, and whether it is new. It is not new if the newest version has
        the same files and parameters. Call it inside a transaction.
        """
        last = next(reversed(self.versions(name)), None)
        # Parameters are compared as JSON text, since Python would take True and 1 to be equal.
        written = json.dumps(params, sort_keys=True)
        self._database.update("bots", {"name": name}, retired=False)
        if last and last.digest == digest and json.dumps(last.params, sort_keys=True) == written:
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
        """The alias of every name that is taken, by a bot or for an author's bot to come."""
        return dict(self._database.query("SELECT bot, alias FROM aliases ORDER BY bot"))

    def present_name(self, former: str) -> str | None:
        """The name of the bot that was last renamed from `former`, unless a bot has that now."""
        rows = self._database.query(
            "SELECT bot FROM former_names JOIN aliases USING (alias)"
            " WHERE name = ? AND name NOT IN (SELECT bot FROM aliases)",
            [former],
        )
        return str(rows[0][0]) if rows else None

    def retire(self, name: str) -> None:
        self._database.update("bots", {"name": name}, retired=True)

    def disqualify(self, name: str, disqualified: bool) -> None:
        self._database.update("bots", {"name": name}, disqualified=disqualified)

    def rename(self, old: str, new: str) -> None:
        """Rename a bot everywhere, past tournaments included. Call it inside a transaction."""
        self._database.query(
            "REPLACE INTO former_names (name, alias) SELECT bot, alias FROM aliases WHERE bot = ?",
            [old],
        )
        self._database.update("bots", {"name": old}, name=new)
        for table in ("aliases", "authors"):
            self._database.update(table, {"bot": old}, bot=new)
        # Only some kinds of tournament keep faults and output under the league's name for a bot.
        # Where two of its versions played side by side, that name has the version after it.
        kinds = [kind for kind, plan_type in PLAN_TYPES.items() if plan_type.logs_follow_renames]
        tables = ("faults", "logs", "log_sizes", "call_logs", "call_log_sizes")
        for table, kind in product(tables, kinds):
            self._database.query(
                f"UPDATE {table} SET bot = :new || substr(bot, length(:old) + 1)"
                " WHERE (bot = :old OR bot IN"
                " (SELECT :old || '@' || version FROM bots WHERE name = :new))"
                " AND tournament IN (SELECT id FROM tournaments WHERE kind = :kind)",
                {"old": old, "new": new, "kind": kind},
            )
        # Version 0 is a bot from outside the league, which a gauntlet may have by the same name.
        sql = "UPDATE entrants SET name = ? WHERE name = ? AND version > 0"
        self._database.query(sql, [new, old])
        # But a gauntlet's baseline and field have version 0 even if they are the league's. They are
        # stored as the user gave them, such as "ada" or "ada@2".
        self._database.query(
            "UPDATE entrants SET name = :new || substr(name, length(:old) + 1)"
            " WHERE version = 0 AND EXISTS (SELECT 1 FROM bots"
            " WHERE bots.name = :new AND bots.digest = entrants.digest"
            " AND entrants.name IN (:old, :old || '@' || bots.version))",
            {"old": old, "new": new},
        )
