"""Keeps the processes going that prepare queued tests."""

import time

from arena.server.children import Child, end_all
from arena.server.contest import Contest
from arena.server.private_tests import folders
from arena.server.private_tests.preparation import prepare_test
from arena.server.private_tests.retries import Retries
from arena.store.database import Database
from arena.store.private_tests import PrivateTest, PrivateTests, TestState

_MOST_PLAYING = 32
"""How many authors' tests take turns at once. Each has a database open in the runner."""
_SLOW = 10.0
"""Tests are prepared one at a time, but one that has taken this many seconds lets another start."""
_MOST_AT_ONCE = 3
_DAY = 86400


class Preparers:
    """Starts a process for each author's next test, and starts it again if it dies."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._running: dict[int, tuple[PrivateTest, Child]] = {}
        """By author. Stopping a test and sending another gets an author no second process."""
        self._retries = Retries(contest)

    def children(self) -> list[Child]:
        return [child for _, child in self._running.values()]

    def interrupt(self) -> None:
        """End every build, at no cost to its author. `tend` starts each again."""
        end_all(self.children())
        self._running.clear()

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
            if state is TestState.QUEUED and self._retries.is_due(number)
            if (test := tests.get(number)) and test.author not in self._running
        ]
        if queued:
            # The author who has sent the fewest tests today goes first.
            since = time.time() - _DAY
            test = min(queued, key=lambda test: len(tests.times_since(test.author, since)))
            self._running[test.author] = test, Child(prepare_test, self._contest, test.number)

    def _collect(self, tests: PrivateTests) -> None:
        """Dismiss the builds of stopped tests, and charge each build that is over to its author."""
        for test, child in list(self._running.values()):
            latest = tests.get(test.number)
            is_stopped = latest is not None and latest.state is TestState.STOPPED
            if (code := child.exit_code()) is None:
                if is_stopped:
                    child.dismiss()
                continue
            del self._running[test.author]
            if is_stopped:
                folders.remove_copy(self._contest, str(test.folder))
            elif code != 0:
                self._retries.note_failure(tests, test.number)
            tests.note_build(test.author, seconds=time.monotonic() - child.started)
