"""Keeps a process going for each upload that is being tried, and starts it again if it fails."""

import logging
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.errors import ArenaError
from arena.sandbox.child_process import end_when_input_closes
from arena.server import intake
from arena.server.children import Child, end_all, log_to_standard_error
from arena.server.contest import Contest, as_last_served
from arena.server.intake import Setbacks
from arena.store.database import Database
from arena.store.uploads import Upload, Uploads

_log = logging.getLogger(__name__)

# All times are in seconds.
_TICK = 0.1
_TIME_TO_END = 8.0
_AT_ONCE = 2
"""How many uploads are tried at once, not counting slow ones."""
_SLOW = 10.0
"""A trial that has taken this long makes room for another."""
_MOST_AT_ONCE = 8
"""How many uploads are tried at once, slow ones included."""
_PAUSE_IF_FAILING = 10.0
"""Before a trial that failed is run again, so that the cause, such as a full disk, may pass."""


class Trials:
    """Tries the waiting uploads. It never refuses one itself, since it cannot tell who failed."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._running: dict[int, tuple[Upload, Child]] = {}
        """By author. Each has one trial at a time, so that their uploads are settled in order."""
        self._setbacks: dict[int, Setbacks] = {}
        """By the upload's number."""
        self._due: dict[int, float] = {}
        """By the upload's number: when it may be tried again."""

    def children(self) -> list[Child]:
        return [child for _, child in self._running.values()]

    def tend(self, database: Database) -> None:
        """Take note of the trials that have ended, and start others while there is room."""
        self._collect()
        now = time.monotonic()
        busy_authors = set(self._running)
        for upload in Uploads(database).waiting():
            ages = [now - child.started for child in self.children()]
            not_yet_slow = [age for age in ages if age < _SLOW]
            if len(ages) >= _MOST_AT_ONCE or len(not_yet_slow) >= _AT_ONCE:
                return
            if now >= self._due.get(upload.number, 0) and upload.author not in busy_authors:
                setbacks = self._setbacks.get(upload.number, Setbacks())
                child = Child(intake.take_in, self._contest, upload.number, setbacks)
                self._running[upload.author] = upload, child
            busy_authors.add(upload.author)

    def _collect(self) -> None:
        for upload, child in list(self._running.values()):
            if (code := child.exit_code()) is None:
                continue
            del self._running[upload.author]
            self._due.pop(upload.number, None)
            failures, kills = self._setbacks.pop(upload.number, Setbacks())
            if code < 0:
                self._setbacks[upload.number] = Setbacks(failures, kills + 1)
            elif code == intake.UNEXPLAINED:
                self._setbacks[upload.number] = Setbacks(failures + 1, kills)
            # After any other failure the count starts again, since the server was at fault.
            if code > 0:
                self._due[upload.number] = time.monotonic() + _PAUSE_IF_FAILING


def main() -> None:
    """Try the uploads of the league in `sys.argv` until dismissed. `arena run` starts this."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = LeagueFolder(Path(sys.argv[1]))
    log_to_standard_error(folder.path)
    with suppress(KeyboardInterrupt):
        end_when_input_closes(signal.SIGINT, grace=_TIME_TO_END, exit_code=1)
        try:
            _try_until_interrupted(as_last_served(folder))
        except (ArenaError, OSError) as error:
            _log.error("%s", error)
            sys.exit(1)


def _try_until_interrupted(contest: Contest) -> None:
    trials = Trials(contest)
    try:
        with contest.folder.database() as database:
            while True:
                trials.tend(database)
                time.sleep(_TICK)
    finally:
        end_all(trials.children())
