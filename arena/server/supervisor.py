"""Keeps the server's other processes going: the runner, and one for each upload being tried."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from arena.api import tournaments
from arena.api.setup import open_setup
from arena.scheduling.length import Length
from arena.server import intake, uploads
from arena.server.children import Child
from arena.server.contest import Contest
from arena.server.server_paths import hide_paths
from arena.store.database import Database
from arena.store.uploads import Upload, Uploads
from arena.units import show_duration

_log = logging.getLogger(__name__)
_TICK = 0.1
_LONGEST_PAUSE = 60.0
_STEADY = 30.0
"""Seconds. A runner that has lasted this long is started again without a long pause."""
_AT_ONCE, _SLOW, _MOST_AT_ONCE = 2, 10.0, 8
"""Two uploads are tried at once. One that takes over ten seconds makes room for another."""
_TRIES_IF_FAILING, _TRIES_IF_KILLED = 3, 10
_PAUSE_IF_FAILING = 10.0
"""Seconds, in which the cause, such as a full disk, may pass."""


def play(contest: Contest) -> None:
    """The runner: it plays the rolling tournament until it is stopped."""
    run = tournaments.RunRequest(Length(deadline=inf), contest.cluster, lambda _: None)
    with (
        contest.folder.tournament(contest.tournament) as stored,
        open_setup(contest.folder, contest.settings) as setup,
    ):
        tournaments.resume(setup, stored, run)


class Supervisor:
    """Starts those processes, and starts them again when they die."""

    def __init__(self, contest: Contest) -> None:
        self.stopped_at: float | None = None
        """When play stopped, until the runner is playing again."""
        self._contest = contest
        self._runner: Child | None = None
        self._runner_due, self._pause = 0.0, 1.0
        self._trials: dict[int, tuple[Upload, Child]] = {}
        """By author, so that each one's uploads are settled in order."""
        self._deaths: dict[int, tuple[int, float]] = {}
        """By upload: how many of its trials have died, and when the next may start."""
        self._ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        uploads.remove_strays(self._contest)
        thread = threading.Thread(target=self._watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            thread.join()
            children = [child for _, child in self._trials.values()]
            children += [self._runner] if self._runner else []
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
            except Exception as error:  # Such as a full disk, which may pass.
                _log.warning("%s", hide_paths(str(error), self._contest.folder.path))
                self._ending.wait(5)

    def _keep_playing(self) -> None:
        now, contest = time.monotonic(), self._contest
        if self._runner is None:
            if now >= self._runner_due:
                self._runner = Child(play, contest)
        elif self._runner.exit_code() is not None:
            if now - self._runner.started > _STEADY:
                self._pause = 1.0
            self.stopped_at = self.stopped_at or time.time()
            _log.warning("Play has stopped. It starts again in %s.", show_duration(self._pause))
            self._runner, self._runner_due = None, now + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        elif self.stopped_at and contest.folder.lock.is_running(contest.tournament):
            self.stopped_at = None

    def _collect_trials(self) -> None:
        for upload, child in list(self._trials.values()):
            if (code := child.exit_code()) is None:
                continue
            del self._trials[upload.author]
            deaths = self._deaths.pop(upload.number, (0, 0))[0] + 1
            if code and deaths < (_TRIES_IF_KILLED if code < 0 else _TRIES_IF_FAILING):
                pause = 0 if code < 0 else _PAUSE_IF_FAILING * deaths
                self._deaths[upload.number] = deaths, time.monotonic() + pause
            elif code:
                reason = (
                    f"The server failed {deaths} times while trying it, which may not be the bot's"
                    " fault. Send it again, and tell the organiser if this repeats."
                )
                intake.refuse(self._contest, upload.number, reason)

    def _start_trials(self, database: Database) -> None:
        now, busy = time.monotonic(), set(self._trials)
        for upload in Uploads(database).waiting():
            ages = [now - child.started for _, child in self._trials.values()]
            if len(ages) >= _MOST_AT_ONCE or sum(age < _SLOW for age in ages) >= _AT_ONCE:
                return
            if upload.author not in busy and now >= self._deaths.get(upload.number, (0, 0))[1]:
                child = Child(intake.take_in, self._contest, upload.number)
                self._trials[upload.author] = upload, child
            busy.add(upload.author)
