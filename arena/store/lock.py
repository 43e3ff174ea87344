"""The run lock, which a process holds to play in a league or to migrate it."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError


class RunLock:
    """One tournament may run at a time, and one gauntlet beside it, since a server never stops.

    The system lifts the lock however its process ends.
    """

    def __init__(self, folder: Path) -> None:
        self._files = {"tournament": folder / "run.lock", "gauntlet": folder / "gauntlet.lock"}

    @contextmanager
    def hold(self, gauntlet: bool = False) -> Iterator[Callable[[int], object]]:
        """Call what this yields with the tournament's number, once that is known."""
        what = "gauntlet" if gauntlet else "tournament"
        with self._files[what].open("ab", buffering=0) as lock:
            for _ in range(20):  # `is_running` holds it for a moment.
                if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                    break
                time.sleep(0.02)
            else:
                raise ArenaError(
                    f"A {what} is already running in this league."
                    " Follow it with `arena status`, or stop it first."
                )
            lock.truncate(0)
            yield lambda number: lock.write(b"%d" % number)

    def is_running(self, tournament: int) -> bool:
        return any(_holder(file) == str(tournament) for file in self._files.values())


def _holder(file: Path) -> str | None:
    try:
        with file.open() as lock:
            return None if _try_lock(lock.fileno(), fcntl.LOCK_SH) else lock.read()
    except FileNotFoundError:
        return None


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
