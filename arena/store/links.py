"""The secret links that members hold. Only a hash of each one's secret is kept."""

import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256

from arena.store.database import Database

_SECRET_BYTES = 24


class LinkKind(StrEnum):
    """What a link lets its holder do."""

    PERSONAL = "personal"
    """Sign in as the member, or upload as them. The organiser makes it."""
    UPLOAD = "upload"
    """Upload as the member, with `submit --server`."""
    TEAM = "team"
    """Join the member's team, once."""


@dataclass(frozen=True)
class Link:
    number: int
    member: int
    kind: LinkKind
    label: str
    """What its member called it, to tell it from their others."""
    made_at: float | None
    """None if it dates from format 2."""
    expires_at: float | None


class Links:
    """Makes, ends and looks up links. One that has expired is never returned."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, member: int, kind: LinkKind, label: str = "", lifetime: float | None = None
    ) -> str:
        """Make a link, and return its secret, which cannot be read again."""
        secret = new_secret()
        now = time.time()
        self._database.insert(
            "links",
            member=member,
            kind=kind.value,
            hash=hash_secret(secret),
            label=label,
            made_at=now,
            expires_at=None if lifetime is None else now + lifetime,
        )
        return secret

    def make_lasting(self, number: int) -> None:
        """Take away the link's time limit."""
        self._database.update("links", {"number": number}, expires_at=None)

    def remove(self, number: int) -> None:
        self._database.query("DELETE FROM links WHERE number = ?", [number])

    def find(self, secret: str) -> Link | None:
        return next(iter(self._select("hash = ?", hash_secret(secret))), None)

    def get(self, number: int) -> Link | None:
        return next(iter(self._select("number = ?", number)), None)

    def of_member(self, member: int, kind: LinkKind) -> list[Link]:
        """The member's links of one kind, oldest first."""
        return self._select("member = ? AND kind = ?", member, kind.value)

    def _select(self, condition: str, *values: object) -> list[Link]:
        sql = (
            f"SELECT * FROM links WHERE {condition} AND (expires_at IS NULL OR expires_at > ?)"
            " ORDER BY number"
        )
        return [
            Link(
                number=row["number"],
                member=row["member"],
                kind=LinkKind(row["kind"]),
                label=row["label"],
                made_at=row["made_at"],
                expires_at=row["expires_at"],
            )
            for row in self._database.query_by_name(sql, [*values, time.time()])
        ]


def new_secret() -> str:
    """A random secret of 192 bits, for a link or a session."""
    return secrets.token_hex(_SECRET_BYTES)


def hash_secret(secret: str) -> str:
    """Hash a secret. It is random and long, so it needs neither a salt nor a slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()
