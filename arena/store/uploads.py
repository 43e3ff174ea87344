"""What authors have sent to the server. The rows that still wait are its queue."""

import time
from dataclasses import dataclass
from enum import StrEnum

from arena.store.database import Database

_WAITING = "state IN ('queued', 'trying')"


class UploadState(StrEnum):
    QUEUED = "queued"
    TRYING = "trying"
    ACCEPTED = "accepted"
    REFUSED = "refused"


@dataclass(frozen=True)
class Upload:
    """A file that an author sent, or their request to go back to an earlier version."""

    number: int
    author: int
    received_at: float
    filename: str
    file: str | None
    back_to: int | None
    state: UploadState
    version: int | None
    new: bool
    error: str | None

    @property
    def waiting(self) -> bool:
        return self.state in (UploadState.QUEUED, UploadState.TRYING)


class Uploads:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, author: int, filename: str, file: str | None, back_to: int | None, size: int
    ) -> Upload:
        """Call it inside a transaction."""
        self._database.insert(
            "uploads",
            author=author,
            received_at=time.time(),
            filename=filename,
            file=file,
            back_to=back_to,
            size=size,
            state=UploadState.QUEUED.value,
        )
        return self.newest(author, 1)[0]

    def get(self, number: int) -> Upload | None:
        return next(iter(self._select("number = ?", number)), None)

    def newest(self, author: int, most: int) -> list[Upload]:
        """Newest first."""
        return self._select("author = ? ORDER BY number DESC LIMIT ?", author, most)

    def waiting(self) -> list[Upload]:
        """Everybody's, oldest first."""
        return self._select(f"{_WAITING} ORDER BY number")

    def _select(self, clause: str, *values: object) -> list[Upload]:
        rows = self._database.query(
            "SELECT state, new, version, error, number, author, received_at, filename, file,"
            f" back_to FROM uploads WHERE {clause}",
            values,
        )
        return [
            Upload(
                number, author, at, name, file, back, UploadState(state), version, bool(new), why
            )
            for state, new, version, why, number, author, at, name, file, back in rows
        ]

    def times_since(self, author: int, since: float) -> list[float]:
        """When each of the author's uploads after that time was received, oldest first."""
        sql = "SELECT received_at FROM uploads WHERE author = ? AND received_at > ? ORDER BY 1"
        return [at for (at,) in self._database.query(sql, [author, since])]

    def disk_used(self, author: int, without: int = 0) -> int:
        sql = "SELECT total(size) FROM uploads WHERE author = ? AND number != ?"
        return int(self._database.query(sql, [author, without])[0][0])

    def begin_trial(self, number: int) -> None:
        self._database.query(
            f"UPDATE uploads SET state = ? WHERE number = ? AND {_WAITING}",
            [UploadState.TRYING.value, number],
        )

    def accept(self, number: int, version: int, new: bool, size: int) -> None:
        self._settle(number, UploadState.ACCEPTED, version=version, new=new, size=size)

    def refuse(self, number: int, error: str) -> None:
        self._settle(number, UploadState.REFUSED, error=error, size=0)

    def _settle(self, number: int, state: UploadState, **changes: object) -> None:
        self._database.update(
            "uploads", {"number": number}, state=state.value, file=None, **changes
        )
