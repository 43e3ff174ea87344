"""Slips the tests' matches in between the ladder's, on the same workers."""

import time
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from arena.model.match import MatchSpec
from arena.pools.pool import GATEWAY_STOPS, Failure, News, Pool, ResultOrFailure, has_ended
from arena.scheduling.scheduler import Pairing
from arena.server.private_tests.play import LiveTest, LiveTests
from arena.server.private_tests.shares import Shares


class _TestMatch(NamedTuple):
    """A test's match that is in play."""

    test: LiveTest
    pairing: Pairing
    began: float
    """By the pool's clock."""


class SharedPool:
    """The ladder's pool. To the ladder, a table that plays a test just looks busy."""

    def __init__(
        self, pool: Pool, tests: LiveTests, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._pool = pool
        self._tests = tests
        self._clock = clock
        self._shares = Shares()
        self._counted_until = clock()
        self._ladder_matches: set[int] = set()
        self._test_matches: dict[int, _TestMatch] = {}
        self._keys = count(-1, -1)
        """For the tests' matches. The ladder's keys are never negative."""

    def has_room(self) -> bool:
        """Give the tests the tables that are due to them, and say whether one is left."""
        for author, seconds in self._tests.follow_the_league():
            self._shares.charge(author, seconds)
        while self._pool.has_room() and self._start_a_test_match():
            pass
        return self._pool.has_room()

    def _start_a_test_match(self) -> bool:
        """Start a match of the test whose turn it is, if that is allowed. Says whether it did."""
        self._count_time()
        if not self._shares.has_room(len(self._test_matches), len(self._ladder_matches)):
            return False
        by_author = self._tests.by_author()
        for author in self._shares.in_turn(by_author):
            test = by_author[author]
            if match := self._tests.next_match(test):
                pairing, spec = match
                key = next(self._keys)
                self._test_matches[key] = _TestMatch(test, pairing, began=self._counted_until)
                self._pool.submit(key, spec)
                return True
        return False

    def submit(self, key: int, spec: MatchSpec) -> None:
        self._count_time()
        self._ladder_matches.add(key)
        self._pool.submit(key, spec)

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        """Wait for news. That of tests is dealt with here, and the ladder's is returned."""
        had_room = self._pool.has_room()
        reports = self._pool.wait(seconds)
        self._count_time(has_idle_table=had_room)
        for key, news in reports:
            if not has_ended(news):
                continue
            self._ladder_matches.discard(key)
            if key in self._test_matches:
                if isinstance(news, Failure) and news.cause in GATEWAY_STOPS:
                    raise GATEWAY_STOPS[news.cause](news.reason)  # The test waits, unspoilt.
                self._end_test_match(self._test_matches.pop(key), news)
        return [(key, news) for key, news in reports if key >= 0]

    def _end_test_match(self, match: _TestMatch, outcome: ResultOrFailure) -> None:
        """Store the outcome. If the match is void, as in an outage, the test gets its time back.

        It does not if a game program failed after a bot's answer, since the bot may have caused it.
        """
        if isinstance(outcome, Failure) and outcome.last_mover is None:
            match.test.seconds -= self._counted_until - match.began
        self._tests.store(match.test, match.pairing, outcome)

    def _count_time(self, has_idle_table: bool = False) -> None:
        """Count the time since the last call. No match may have begun or ended within it."""
        now = self._clock()
        seconds = now - self._counted_until
        self._counted_until = now
        playing = [match.test for match in self._test_matches.values()]
        for test in playing:
            test.seconds += seconds
        other_tables = len(self._ladder_matches) + (1 if has_idle_table else 0)
        self._shares.count(seconds, [test.author for test in playing], other_tables)

    def close(self) -> None:
        self._pool.close()
        self._tests.close()
