"""What authors have sent to the server. The rows that still wait are its queue."""

import time
from dataclasses import dataclass
from enum import StrEnum

from arena.store.database import Database
from arena.store.members import Member

_WAITING = "state IN ('queued', 'trying')"


class UploadState(StrEnum):
    """How far an upload has got. It waits while it is queued or being tried."""

    QUEUED = "queued"
    TRYING = "trying"
    ACCEPTED = "accepted"
    REFUSED = "refused"


@dataclass(frozen=True)
class Upload:
    """A file that an author sent, or their request to go back to an earlier version."""

    number: int
    author: int
    sender: str | None
    """The name of the member who sent it."""
    received_at: float
    filename: str
    """What its author called the file."""
    file: str | None
    """The file's name in the folder `uploads`, while it waits."""
    file_hash: str | None
    """The SHA-256 of the file's content. Format 2 kept none."""
    back_to: int | None
    """The version to go back to, if that is what was asked for and there is no file."""
    state: UploadState
    version: int | None
    """The version of the bot that it was accepted as."""
    new: bool
    """Whether that version is new, and not the same as the one before."""
    error: str | None
    """Why it was refused, if it was."""

    @property
    def waiting(self) -> bool:
        return self.state in (UploadState.QUEUED, UploadState.TRYING)


class Uploads:
    """Reads and writes the uploads of all authors."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        member: Member,
        filename: str,
        file: str | None,
        back_to: int | None,
        size: int,
        file_hash: str | None = None,
    ) -> Upload:
        """Queue an upload, and return it. Call it inside a transaction."""
        self._database.insert(
            "uploads",
            author=member.author,
            member=member.number,
            received_at=time.time(),
            filename=filename,
            file=file,
            file_hash=file_hash,
            back_to=back_to,
            size=size,
            state=UploadState.QUEUED.value,
        )
        return self.newest(member.author, 1)[0]

    def get(self, number: int) -> Upload | None:
        return next(iter(self._select("number = ?", number)), None)

    def newest(self, author: int, most: int) -> list[Upload]:
        """The author's latest uploads, newest first."""
        return self._select("author = ? ORDER BY number DESC LIMIT ?", author, most)

    def waiting(self) -> list[Upload]:
        """Everybody's uploads that are queued or being tried, oldest first."""
        return self._select(f"{_WAITING} ORDER BY number")

    def _select(self, clause: str, *values: object) -> list[Upload]:
        sender = "(SELECT name FROM members WHERE members.number = member) AS sender"
        sql = f"SELECT *, {sender} FROM uploads WHERE {clause}"
        rows = self._database.query_by_name(sql, values)
        return [
            Upload(
                number=row["number"],
                author=row["author"],
                sender=row["sender"],
                received_at=row["received_at"],
                filename=row["filename"],
                file=row["file"],
                file_hash=row["file_hash"],
                back_to=row["back_to"],
                state=UploadState(row["state"]),
                version=row["version"],
                new=bool(row["new"]),
                error=row["error"],
            )
            for row in rows
        ]

    def times_since(self, author: int, since: float) -> list[float]:
        """When each of the author's uploads after that time was received, oldest first."""
        sql = "SELECT received_at FROM uploads WHERE author = ? AND received_at > ? ORDER BY 1"
        return [received_at for (received_at,) in self._database.query(sql, [author, since])]

    def disk_used(self, author: int, without: int = 0) -> int:
        """The bytes that the author's uploads take, leaving out the upload numbered `without`."""
        sql = "SELECT total(size) FROM uploads WHERE author = ? AND number != ?"
        return int(self._database.query(sql, [author, without])[0][0])

    def begin_trial(self, number: int) -> None:
        """Mark an upload as being tried, unless it has been accepted or refused already."""
        self._database.query(
            f"UPDATE uploads SET state = ? WHERE number = ? AND {_WAITING}",
            [UploadState.TRYING.value, number],
        )

    def accept(self, number: int, version: int, new: bool, size: int) -> None:
        """Mark an upload as accepted. From now on it takes `size` bytes of its author's disk."""
        self._settle(number, UploadState.ACCEPTED, version=version, new=new, size=size)

    def refuse(self, number: int, error: str) -> None:
        self._settle(number, UploadState.REFUSED, error=error, size=0)

    def _settle(self, number: int, state: UploadState, **changes: object) -> None:
        self._database.update(
            "uploads", {"number": number}, state=state.value, file=None, **changes
        )
