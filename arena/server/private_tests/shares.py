"""Shares the workers' time between the ladder and the tests, and among the tests' authors."""

from collections import defaultdict
from collections.abc import Collection

_MOST_CREDIT = 2.0
"""The most seconds that tests can save up. It covers the moments between two matches."""


class Shares:
    """Says when a test's match may start, and whose.

    It counts seconds and not matches, so a slow bot gets fewer matches, and no more time.
    """

    def __init__(self) -> None:
        self._credit = 0.0
        """The workers' seconds that went to anything else, less those that went to tests."""
        self._used: defaultdict[int, float] = defaultdict(float)
        """By author: their place in the queue, in seconds. The lowest is next."""
        self._front = 0.0
        """The lowest place of any author who was waiting. Nobody joins in front of it."""

    def count(self, seconds: float, authors: Collection[int], other_tables: int) -> None:
        """Count time in which each of `authors` had a table, and `other_tables` had no test."""
        self._credit = min(_MOST_CREDIT, self._credit + seconds * (other_tables - len(authors)))
        for author in authors:
            self._used[author] += seconds

    def charge(self, author: int, seconds: float) -> None:
        """Move an author back in the queue, for time that was spent outside the workers."""
        self._used[author] = max(self._used[author], self._front) + seconds

    def has_room(self, test_tables: int, ladder_tables: int) -> bool:
        """Whether a free table may go to a test, while that many are playing."""
        return self._credit >= 0 and (test_tables == 0 or test_tables < ladder_tables)

    def in_turn(self, authors: Collection[int]) -> list[int]:
        """Those authors, who all want a table, in the order in which they are to get one."""
        for author in authors:
            self._used[author] = max(self._used[author], self._front)
        in_order = sorted(authors, key=lambda author: self._used[author])
        if in_order:
            self._front = self._used[in_order[0]]
        return in_order
