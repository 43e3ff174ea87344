"""Says when a test is tried again, after the server has failed at building or playing it."""

import time
from collections import Counter

from arena.server.contest import Contest
from arena.server.intake import full_disk
from arena.server.private_tests import folders
from arena.store.private_tests import PrivateTests, TestState

_TRIES = 5
_PAUSE = 10.0
"""Seconds. It grows with each failure, so that the cause has time to pass."""


class Retries:
    """Counts the server's failures at each test."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._failures: Counter[int] = Counter()
        self._due: dict[int, float] = {}
        """By the test's number: when it may be tried again."""

    def is_due(self, number: int) -> bool:
        return time.monotonic() >= self._due.get(number, 0)

    def note_failure(self, tests: PrivateTests, number: int) -> None:
        """Put the test off, or abandon it if this keeps happening. A full disk only puts it off."""
        self._due[number] = time.monotonic() + _PAUSE * (self._failures[number] + 1)
        if full_disk(self._contest):
            return
        self._failures[number] += 1
        if self._failures[number] >= _TRIES and (test := tests.get(number)):
            reason = f"The server failed at it {_TRIES} times. Tell the organiser if this repeats."
            tests.end(number, TestState.ABANDONED, reason)
            folders.remove_copy(self._contest, str(test.folder))
