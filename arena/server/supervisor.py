"""Keeps the server's other processes going: the runner, and one for each upload being tried."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import NamedTuple

from arena.api import tournaments
from arena.api.setup import open_setup
from arena.scheduling.length import Length
from arena.server import intake, uploads
from arena.server.children import Child
from arena.server.contest import Contest
from arena.server.private_tests import folders as test_folders
from arena.server.private_tests.play import LiveTests
from arena.server.private_tests.preparers import Preparers
from arena.server.private_tests.shared_pool import SharedPool
from arena.server.server_paths import hide_paths
from arena.store.database import Database
from arena.store.uploads import Upload, Uploads
from arena.units import show_duration

_log = logging.getLogger(__name__)

# All times are in seconds.
_TICK = 0.1
_PAUSE_AFTER_ERROR = 5.0
_FIRST_PAUSE = 1.0
"""Before a runner that died is started again. It doubles at each death, up to the longest."""
_LONGEST_PAUSE = 60.0
_STEADY = 30.0
"""If a runner lasted this long before it died, the pause goes back to the first."""
_AT_ONCE = 2
"""How many uploads are tried at once, not counting slow ones."""
_SLOW = 10.0
"""A trial that has taken this long makes room for another."""
_MOST_AT_ONCE = 8
"""How many uploads are tried at once, slow ones included."""
_TRIES_IF_KILLED = 10
_TRIES_IF_FAILING = 3
_PAUSE_IF_FAILING = 10.0
"""Before a trial that failed is run again, so that the cause, such as a full disk, may pass."""


class _Retry(NamedTuple):
    """When an upload whose trial's process died may be tried again."""

    deaths: int = 0
    due: float = 0.0


def play(contest: Contest) -> None:
    """Play the ladder and the tests until stopped. This is what the runner's process does."""
    with (
        contest.folder.tournament(contest.tournament) as stored,
        open_setup(contest.folder, contest.settings) as setup,
    ):
        tests = LiveTests(contest, stored.database, setup.scratch)
        run = tournaments.RunRequest(
            length=Length(deadline=inf),
            cluster=contest.cluster,
            show=lambda _: None,
            share=lambda pool: SharedPool(pool, tests),
        )
        tournaments.resume(setup, stored, run)


class Supervisor:
    """Starts the runner and the trials, and starts them again when they die."""

    def __init__(self, contest: Contest) -> None:
        self.stopped_at: float | None = None
        """When the runner died. None while it is playing."""
        self._contest = contest
        self._runner: Child | None = None
        self._runner_due = 0.0
        self._pause = _FIRST_PAUSE
        self._trials: dict[int, tuple[Upload, Child]] = {}
        """By author. Each has one trial at a time, so that their uploads are settled in order."""
        self._retries: dict[int, _Retry] = {}
        """By the upload's number."""
        self._preparers = Preparers(contest)
        self._ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Supervise in a thread while the block runs, and then end every process."""
        uploads.remove_strays(self._contest)
        test_folders.remove_strays(self._contest)
        thread = threading.Thread(target=self._watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            thread.join()
            children = [child for _, child in self._trials.values()] + self._preparers.children()
            if self._runner:
                children.append(self._runner)
            for child in children:
                child.dismiss()
            for child in children:
                child.wait()

    def _watch(self) -> None:
        while not self._ending.is_set():
            try:
                self._keep_playing()
                with self._contest.folder.database() as database:
                    while not self._ending.wait(_TICK):
                        self._keep_playing()
                        self._collect_trials()
                        self._start_trials(database)
                        self._preparers.tend(database)
            except Exception as error:  # Such as a full disk, which may pass.
                _log.warning("%s", hide_paths(str(error), self._contest.folder.path))
                self._ending.wait(_PAUSE_AFTER_ERROR)

    def _keep_playing(self) -> None:
        """Start the runner if it is due, and notice when it dies or is playing again."""
        now = time.monotonic()
        contest = self._contest
        if self._runner is None:
            if now >= self._runner_due:
                self._runner = Child(play, contest)
        elif self._runner.exit_code() is not None:
            if now - self._runner.started > _STEADY:
                self._pause = _FIRST_PAUSE
            self.stopped_at = self.stopped_at or time.time()
            _log.warning("Play has stopped. It starts again in %s.", show_duration(self._pause))
            self._runner = None
            self._runner_due = now + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        elif self.stopped_at and contest.folder.lock.is_running(contest.tournament):
            self.stopped_at = None

    def _collect_trials(self) -> None:
        """Forget the trials that have ended. If one died, plan another or refuse its upload."""
        for upload, child in list(self._trials.values()):
            if (code := child.exit_code()) is None:
                continue
            del self._trials[upload.author]
            deaths = self._retries.pop(upload.number, _Retry()).deaths + 1
            if code == 0:
                continue
            was_killed = code < 0
            if deaths < (_TRIES_IF_KILLED if was_killed else _TRIES_IF_FAILING):
                pause = 0 if was_killed else _PAUSE_IF_FAILING * deaths
                self._retries[upload.number] = _Retry(deaths, due=time.monotonic() + pause)
            else:
                reason = (
                    f"The server failed {deaths} times while trying it, which may not be the bot's"
                    " fault. Send it again, and tell the organiser if this repeats."
                )
                intake.refuse(self._contest, upload.number, reason)

    def _start_trials(self, database: Database) -> None:
        """Start trials of waiting uploads, oldest first, while there is room."""
        now = time.monotonic()
        busy_authors = set(self._trials)
        for upload in Uploads(database).waiting():
            ages = [now - child.started for _, child in self._trials.values()]
            not_yet_slow = [age for age in ages if age < _SLOW]
            if len(ages) >= _MOST_AT_ONCE or len(not_yet_slow) >= _AT_ONCE:
                return
            is_due = now >= self._retries.get(upload.number, _Retry()).due
            if is_due and upload.author not in busy_authors:
                child = Child(intake.take_in, self._contest, upload.number)
                self._trials[upload.author] = upload, child
            busy_authors.add(upload.author)
