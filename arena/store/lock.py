"""The run lock, which a process holds to play in a league or to migrate it."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from arena.errors import ArenaError

Claim = Callable[[int], object]
"""Call it with the tournament's number, once that is known, so that `is_running` can tell."""

_TRIES = 20
_SECONDS_BETWEEN_TRIES = 0.02


class RunLock:
    """Lets one rated tournament run in a league at a time, and one gauntlet beside it.

    Gauntlets have a lock of their own because a server's tournament never stops. The system lifts
    a lock however its process ends.
    """

    def __init__(self, folder: Path) -> None:
        self._tournament_file = folder / "run.lock"
        self._gauntlet_file = folder / "gauntlet.lock"

    def hold(self) -> AbstractContextManager[Claim]:
        """Hold the lock for a rated tournament. Raises ArenaError if one is running already."""
        return _hold(self._tournament_file, "tournament")

    def hold_for_gauntlet(self) -> AbstractContextManager[Claim]:
        """Hold the lock for a gauntlet. Raises ArenaError if one is running already."""
        return _hold(self._gauntlet_file, "gauntlet")

    def is_running(self, tournament: int) -> bool:
        """Whether a process holds either lock, and has claimed it for this tournament."""
        files = (self._tournament_file, self._gauntlet_file)
        return any(_read_claim(file) == str(tournament) for file in files)


@contextmanager
def _hold(file: Path, what: str) -> Iterator[Claim]:
    """Lock the file for the length of the block. `what` names its holder in the error."""
    with file.open("ab", buffering=0) as lock:
        # It is tried several times, because `is_running` holds the lock for a moment.
        for _ in range(_TRIES):
            if _try_lock(lock.fileno(), fcntl.LOCK_EX):
                break
            time.sleep(_SECONDS_BETWEEN_TRIES)
        else:
            raise ArenaError(
                f"A {what} is already running in this league."
                " Follow it with `arena status`, or stop it first."
            )
        lock.truncate(0)
        yield lambda number: lock.write(b"%d" % number)


def _read_claim(file: Path) -> str | None:
    """What the lock's holder wrote in the file, or None if nobody holds it."""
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
