"""The browsers that are signed in. Only a hash of the secret in each one's cookie is kept."""

from dataclasses import dataclass, field

from arena.store.database import Database
from arena.store.links import hash_secret

_MOST_FOR_A_MEMBER = 50


@dataclass(frozen=True)
class Session:
    """One browser's time signed in as one member."""

    number: int
    member: int
    form_token: str = field(repr=False)
    """Every form that the browser sends must hold this, which no other site can know."""
    began_at: float
    used_at: float


class Sessions:
    """Reads and writes sessions. Whether one has run out is for the server to judge."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, secret: str, member: int, form_token: str, now: float) -> None:
        """Begin a session. If the member has too many, the one unused for longest ends."""
        self._database.insert(
            "sessions",
            hash=hash_secret(secret),
            member=member,
            form_token=form_token,
            began_at=now,
            used_at=now,
        )
        self._database.query(
            "DELETE FROM sessions WHERE number IN (SELECT number FROM sessions WHERE member = ?"
            " ORDER BY used_at DESC LIMIT -1 OFFSET ?)",
            [member, _MOST_FOR_A_MEMBER],
        )

    def find(self, secret: str) -> Session | None:
        sql = "SELECT number, member, form_token, began_at, used_at FROM sessions WHERE hash = ?"
        rows = self._database.query_by_name(sql, [hash_secret(secret)])
        return Session(**rows[0]) if rows else None

    def mark_used(self, number: int, now: float) -> None:
        self._database.update("sessions", {"number": number}, used_at=now)

    def end(self, number: int) -> None:
        self._database.query("DELETE FROM sessions WHERE number = ?", [number])

    def end_all_of(self, member: int) -> None:
        self._database.query("DELETE FROM sessions WHERE member = ?", [member])

    def end_older(self, used_before: float, began_before: float) -> None:
        """End the sessions that were last used, or that began, before those times."""
        sql = "DELETE FROM sessions WHERE used_at < ? OR began_at < ?"
        self._database.query(sql, [used_before, began_before])

    def is_spent(self, secret: str) -> bool:
        """Whether this secret, from a cookie of format 2, has already had its one session."""
        sql = "SELECT 1 FROM spent_cookies WHERE hash = ?"
        return bool(self._database.query(sql, [hash_secret(secret)]))

    def spend(self, secret: str) -> None:
        self._database.insert("spent_cookies", hash=hash_secret(secret))
