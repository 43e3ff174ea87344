"""Keeps the processes going that prepare queued tests."""

import time
from collections import Counter

from arena.server.children import Child
from arena.server.contest import Contest
from arena.server.private_tests.preparation import prepare_test
from arena.store.database import Database
from arena.store.private_tests import PrivateTest, PrivateTests, TestState

_MOST_PLAYING = 32
"""How many authors' tests take turns at once. Each has a database open in the runner."""
_SLOW = 10.0
"""Tests are prepared one at a time, but one that has taken this many seconds lets another start."""
_MOST_AT_ONCE = 3
_TRIES = 5
_PAUSE_IF_FAILING = 10.0
"""Seconds, times the failures so far. The cause, such as a full disk, may pass meanwhile."""
_DAY = 86400


class Preparers:
    """Starts a process for each author's next test, and starts it again if it dies."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._running: dict[int, tuple[PrivateTest, Child]] = {}
        """By author. Stopping a test and sending another gets an author no second process."""
        self._deaths: Counter[int] = Counter()
        self._due: dict[int, float] = {}
        """By test: when it may be tried again."""

    def children(self) -> list[Child]:
        return [child for _, child in self._running.values()]

    def tend(self, database: Database) -> None:
        """Take note of the processes that have ended, and start one if there is room."""
        tests = PrivateTests(database)
        self._collect(tests)
        now = time.monotonic()
        ages = [now - child.started for child in self.children()]
        if len(ages) >= _MOST_AT_ONCE or any(age < _SLOW for age in ages):
            return
        states = tests.next_of_each_author()
        if list(states.values()).count(TestState.PLAYING) >= _MOST_PLAYING:
            return
        queued = [
            test
            for number, state in states.items()
            if state is TestState.QUEUED and now >= self._due.get(number, 0)
            if (test := tests.get(number)) and test.author not in self._running
        ]
        if queued:
            # The author who has sent the fewest tests today goes first.
            since = time.time() - _DAY
            test = min(queued, key=lambda test: len(tests.times_since(test.author, since)))
            self._running[test.author] = test, Child(prepare_test, self._contest, test.number)

    def _collect(self, tests: PrivateTests) -> None:
        for test, child in list(self._running.values()):
            if (code := child.exit_code()) is None:
                continue
            del self._running[test.author]
            self._due.pop(test.number, None)
            deaths = self._deaths.pop(test.number, 0) + 1
            if code == 0:
                continue
            if deaths < _TRIES:
                was_killed = code < 0
                pause = 0 if was_killed else _PAUSE_IF_FAILING * deaths
                self._deaths[test.number] = deaths
                self._due[test.number] = time.monotonic() + pause
            else:
                reason = (
                    f"The server failed {deaths} times while unpacking it, which may not be the"
                    " bot's fault. Send it again, and tell the organiser if this repeats."
                )
                tests.end(test.number, TestState.FAILED, reason)
