"""The locks that say who plays in a league, and who serves it."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from arena.errors import ArenaError

Claim = Callable[[int], object]
"""Call it with the tournament's number, once that is known, so that `is_running` can tell."""

_SECONDS_BETWEEN_TRIES = 0.02
_WAIT_FOR_READER = 0.4
"""Seconds. Whoever only asks about a lock also holds it, for a moment."""
_WAIT_FOR_LADDER = 60.0
"""Seconds. A ladder that is told to stop normally does so within five."""
_ALREADY_RUNNING = (
    "A {} is already running in this league. Follow it with `arena status`, or stop it first."
)


class RunLock:
    """Lets one rated tournament run in a league at a time, and one gauntlet beside it.

    A server's ladder has a lock of its own, and gives way to a rated tournament: its supervisor
    stops it for as long as `is_wanted` is true. The system lifts a lock however its process ends.
    """

    def __init__(self, folder: Path) -> None:
        self._tournament_file = folder / "run.lock"
        self._gauntlet_file = folder / "gauntlet.lock"
        self._ladder_file = folder / "ladder.lock"
        self._server_file = folder / "serve.lock"

    @contextmanager
    def hold(self) -> Iterator[Claim]:
        """Hold the lock for a rated tournament, and wait until the ladder has stopped.

        Raises ArenaError if one is running already.
        """
        with _hold(self._tournament_file, _ALREADY_RUNNING.format("tournament")) as claim:
            if not _wait_until(lambda: _read_claim(self._ladder_file) is None, _WAIT_FOR_LADDER):
                raise ArenaError("The server's ladder does not give way. Restart `arena serve`.")
            yield claim

    def hold_for_gauntlet(self) -> AbstractContextManager[Claim]:
        """Hold the lock for a gauntlet. Raises ArenaError if one is running already."""
        return _hold(self._gauntlet_file, _ALREADY_RUNNING.format("gauntlet"))

    @contextmanager
    def hold_for_ladder(self) -> Iterator[Claim]:
        """Hold the lock for a server's ladder. Raises ArenaError if `is_wanted` is true."""
        refusal = "The ladder of an earlier server is still running."
        with _hold(self._ladder_file, refusal, _WAIT_FOR_LADDER) as claim:
            # Each side takes its own lock before it looks at the other's, so they never both play.
            if self.is_wanted():
                raise ArenaError("The ladder waits, since another tournament is starting.")
            yield claim

    def hold_for_server(self) -> AbstractContextManager[Claim]:
        """Hold the lock that keeps a second server out of the league."""
        return _hold(self._server_file, "This league is already being served. Stop that first.")

    def is_served(self) -> bool:
        return _read_claim(self._server_file) is not None

    def is_wanted(self) -> bool:
        """Whether a command plays a rated tournament, or is about to. The ladder must then wait."""
        return _read_claim(self._tournament_file) is not None

    def is_running(self, tournament: int) -> bool:
        """Whether a process holds a lock, and has claimed it for this tournament."""
        files = (self._ladder_file, self._tournament_file, self._gauntlet_file)
        return any(_read_claim(file) == str(tournament) for file in files)


@contextmanager
def _hold(file: Path, refusal: str, patience: float = _WAIT_FOR_READER) -> Iterator[Claim]:
    """Lock the file for the length of the block, or raise ArenaError with `refusal`."""
    with file.open("ab", buffering=0) as lock:
        if not _wait_until(lambda: _try_lock(lock.fileno(), fcntl.LOCK_EX), patience):
            raise ArenaError(refusal)
        lock.truncate(0)
        yield lambda number: lock.write(b"%d" % number)


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    """Try the condition again and again for about that long. Returns whether it held."""
    for _ in range(round(seconds / _SECONDS_BETWEEN_TRIES)):
        if condition():
            return True
        time.sleep(_SECONDS_BETWEEN_TRIES)
    return False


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
