"""Authors' private tests. Each one's matches are in a database of its own, and not in this one."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum

from arena.model.rows import Duel, duel_from_json
from arena.store import server
from arena.store.database import Database

_UNFINISHED = "state IN ('queued', 'playing')"
_BUILDS = "builds to charge"
"""The key under which the server remembers them, each as [author, seconds]."""


class TestState(StrEnum):
    """How far a test has got."""

    QUEUED = "queued"
    PLAYING = "playing"
    FINISHED = "finished"
    STOPPED = "stopped"
    """Its author ended it."""
    FAILED = "failed"
    """It could not be played, for the reason in its `error`."""
    ABANDONED = "abandoned"
    """The server itself failed at it, so it does not count towards the quota."""


@dataclass(frozen=True)
class PrivateTest:
    """A file that an author sent to be compared with their current version."""

    number: int
    author: int
    received_at: float
    filename: str
    """What its author called the file."""
    file_hash: str
    folder: str | None
    """The name of its folder in `tests`. None once that has been deleted."""
    against: Sequence[str]
    """The aliases of the rivals that its author named. Empty for the whole field."""
    state: TestState
    baseline: int | None
    """The version that it is compared with, once it has begun."""
    seconds: float
    """The workers' time that it has taken."""
    result: Duel | None
    """What it has shown so far. The rivals go by their aliases."""
    error: str | None

    @property
    def has_ended(self) -> bool:
        return self.state not in (TestState.QUEUED, TestState.PLAYING)


class PrivateTests:
    """Reads and writes the tests of all authors."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, author: int, filename: str, file_hash: str, folder: str, against: Sequence[str]
    ) -> PrivateTest:
        """Queue a test, and return it. Call it inside a transaction."""
        self._database.insert(
            "tests",
            author=author,
            received_at=time.time(),
            filename=filename,
            file_hash=file_hash,
            folder=folder,
            against=json.dumps(list(against)),
            state=TestState.QUEUED.value,
        )
        return self.newest(author, 1)[0]

    def get(self, number: int) -> PrivateTest | None:
        return next(iter(self._select("number = ?", number)), None)

    def newest(self, author: int, most: int) -> list[PrivateTest]:
        """The author's latest tests, newest first."""
        return self._select("author = ? ORDER BY number DESC LIMIT ?", author, most)

    def unfinished(self, author: int) -> list[PrivateTest]:
        """The author's tests that are queued or playing, oldest first."""
        return self._select(f"author = ? AND {_UNFINISHED} ORDER BY number", author)

    def next_of_each_author(self) -> dict[int, TestState]:
        """The state of each author's oldest unfinished test, by its number, oldest first."""
        sql = f"SELECT min(number), state FROM tests WHERE {_UNFINISHED} GROUP BY author ORDER BY 1"
        return {number: TestState(state) for number, state in self._database.query(sql)}

    def times_since(self, author: int, since: float) -> list[float]:
        """When each of the author's tests after that time was received, oldest first.

        Abandoned tests are left out.
        """
        sql = (
            "SELECT received_at FROM tests"
            " WHERE author = ? AND received_at > ? AND state != 'abandoned' ORDER BY 1"
        )
        return [received_at for (received_at,) in self._database.query(sql, [author, since])]

    def folders(self) -> set[str]:
        """The names of the folders that are kept."""
        sql = "SELECT folder FROM tests WHERE folder IS NOT NULL"
        return {folder for (folder,) in self._database.query(sql)}

    def give_up_old_folders(self, author: int, kept: int) -> list[str]:
        """Forget the folders of ended tests before the author's newest `kept`, and return them."""
        old = self._select(
            f"folder IS NOT NULL AND NOT {_UNFINISHED} AND number IN"
            " (SELECT number FROM tests WHERE author = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
            author,
            kept,
        )
        for test in old:
            self._database.update("tests", {"number": test.number}, folder=None)
        return [str(test.folder) for test in old]

    def begin(self, number: int, baseline: int, seconds: float) -> None:
        """Mark a test as ready to be played. Getting it ready took `seconds`."""
        self._change(number, state=TestState.PLAYING.value, baseline=baseline, seconds=seconds)

    def note_build(self, author: int, seconds: float) -> None:
        """Note time spent on getting a test ready, whatever became of the test."""
        with self._database.transaction():
            builds = server.recall(self._database, _BUILDS) or []
            server.remember(self._database, _BUILDS, [*builds, [author, seconds]])

    def take_builds(self) -> list[tuple[int, float]]:
        """The author and the seconds of each build that was noted since the last call."""
        if not server.recall(self._database, _BUILDS):  # As is usual. It takes no write lock.
            return []
        with self._database.transaction():
            builds = server.recall(self._database, _BUILDS)
            server.remember(self._database, _BUILDS, [])
        return [(author, seconds) for author, seconds in builds]

    def note_progress(self, number: int, result: Duel, seconds: float) -> None:
        self._change(number, result=json.dumps(asdict(result)), seconds=seconds)

    def queue_again(self, number: int) -> None:
        """Have a test begin again from nothing."""
        self._change(number, state=TestState.QUEUED.value, baseline=None, result=None, seconds=0)

    def end(self, number: int, state: TestState, error: str | None = None) -> None:
        self._change(number, state=state.value, error=error)

    def _change(self, number: int, **changes: object) -> None:
        """Set these columns, unless the test has ended. Its author may stop it at any moment."""
        assignments = ", ".join(f"{column} = ?" for column in changes)
        self._database.query(
            f"UPDATE tests SET {assignments} WHERE number = ? AND {_UNFINISHED}",
            [*changes.values(), number],
        )

    def _select(self, clause: str, *values: object) -> list[PrivateTest]:
        return [
            PrivateTest(
                number=row["number"],
                author=row["author"],
                received_at=row["received_at"],
                filename=row["filename"],
                file_hash=row["file_hash"],
                folder=row["folder"],
                against=json.loads(row["against"]),
                state=TestState(row["state"]),
                baseline=row["baseline"],
                seconds=row["seconds"],
                result=duel_from_json(json.loads(row["result"])) if row["result"] else None,
                error=row["error"],
            )
            for row in self._database.query_by_name(f"SELECT * FROM tests WHERE {clause}", values)
        ]
