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
from arena.server import uploads
from arena.server.children import Child, end_all
from arena.server.contest import Contest
from arena.server.private_tests import folders as test_folders
from arena.server.private_tests.play import LiveTests
from arena.server.private_tests.preparers import Preparers
from arena.server.private_tests.shared_pool import SharedPool
from arena.server.server_paths import hide_paths
from arena.server.trials import Trials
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
        tournaments.play_on(setup, stored, run, contest.folder.lock.hold_for_ladder())


class Supervisor:
    """Starts the runner and the trials, and starts them again when they die."""

    def __init__(self, contest: Contest) -> None:
        self.stopped_at: float | None = None
        """When the runner died. None while it is playing."""
        self.is_waiting = False
        """Whether the ladder waits, because a command plays another tournament."""
        self._contest = contest
        self._runner: Child | None = None
        self._runner_due = 0.0
        self._pause = _FIRST_PAUSE
        self._trials = Trials(contest)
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
            runners = [self._runner] if self._runner else []
            end_all([*self._trials.children(), *self._preparers.children(), *runners])

    def _watch(self) -> None:
        while not self._ending.is_set():
            try:
                self._keep_playing()
                with self._contest.folder.database() as database:
                    while not self._ending.wait(_TICK):
                        self._keep_playing()
                        self._trials.tend(database)
                        if not self.is_waiting:
                            self._preparers.tend(database)
            except Exception as error:  # Such as a full disk, which may pass.
                _log.warning("%s", hide_paths(str(error), self._contest.folder.path))
                self._ending.wait(_PAUSE_AFTER_ERROR)

    def _keep_playing(self) -> None:
        """Start the runner if it is due, and notice when it dies or is playing again."""
        now = time.monotonic()
        contest = self._contest
        self._give_way(contest.folder.lock.is_wanted())
        if self.is_waiting:
            return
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

    def _give_way(self, is_wanted: bool) -> None:
        """Stop the runner and the tests' builds for as long as a command wants to play."""
        if is_wanted == self.is_waiting:
            return
        self.is_waiting = is_wanted
        if not is_wanted:
            _log.info("The ladder carries on.")
            return
        _log.info("The ladder waits while another tournament is played.")
        self.stopped_at = None
        self._runner_due = 0.0
        self._preparers.interrupt()  # First, since the command begins once the runner has ended.
        if self._runner:
            end_all([self._runner])
            self._runner = None
