"""A league's folder, and what the arena keeps in it."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.bots.copies import BotCopies
from arena.errors import ArenaError, InputError
from arena.store.database import Database
from arena.store.tournament import StoredTournament, tournament_numbers


class LeagueFolder:
    def __init__(self, folder: Path) -> None:
        self.path = folder.expanduser().resolve()
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{folder} is a file, and a league is a folder.")
        self._data = self.path / ".arena"
        self._file = self._data / "league.db"
        self._lock = self._data / "run.lock"
        self.copies = BotCopies(self._data / "bots")

    def exists(self) -> bool:
        return self._file.is_file()

    def create(self) -> None:
        self._data.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the secret seeds.
        (self._data / ".gitignore").write_text("*\n")
        Database(self._file).close()

    @contextmanager
    def database(self) -> Iterator[Database]:
        if not self.exists():
            raise InputError(
                f"There is no league in {self.path}. Start one with: arena submit BOT..."
            )
        with closing(Database(self._file)) as database:
            yield database

    @contextmanager
    def tournament(self, number: int | None) -> Iterator[StoredTournament]:
        """That tournament, or else the latest."""
        with self.database() as database:
            numbers = tournament_numbers(database)
            if not numbers:
                raise InputError("No tournament has been run yet. Start one with: arena run")
            if number is not None and number not in numbers:
                raise InputError(f"There is no tournament {number}. The latest is {numbers[-1]}.")
            yield StoredTournament(database, number or numbers[-1])

    @contextmanager
    def run_lock(self) -> Iterator[Callable[[int], object]]:
        """Be the league's only runner. The system lifts the lock however the process ends.

        Call what this yields with the tournament's number, once that is known.
        """
        with self._lock.open("a") as lock:
            for _ in range(20):  # `is_running` holds it for a moment.
                if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                    break
                time.sleep(0.02)
            else:
                raise ArenaError(
                    "A tournament is already running in this league."
                    " Follow it with `arena status`, or stop it first."
                )
            lock.truncate(0)
            yield lambda number: self._lock.write_text(str(number))

    def is_running(self, tournament: int) -> bool:
        try:
            with self._lock.open() as lock:
                held = not _try_lock(lock.fileno(), fcntl.LOCK_SH)
                return held and lock.read() == str(tournament)
        except FileNotFoundError:
            return False


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
