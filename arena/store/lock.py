"""The run lock, which one process at a time holds to play in a league or to migrate it."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError


class RunLock:
    """The system lifts it however its process ends."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "run.lock"

    @contextmanager
    def hold(self) -> Iterator[Callable[[int], object]]:
        """Call what this yields with the tournament's number, once that is known."""
        with self._file.open("ab", buffering=0) as lock:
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
            yield lambda number: lock.write(b"%d" % number)

    def is_running(self, tournament: int) -> bool:
        try:
            with self._file.open() as lock:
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
