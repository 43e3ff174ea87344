"""Keeps a figure that is costly to work out, so that readers do not take the cores from play."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
_LEAST_AGE = 0.5
"""In seconds. A figure is kept for at least this long."""
_AGE_PER_SECOND_OF_WORK = 10
"""A figure is also kept for this many times as long as it took to work out."""


class ChangeMarks(NamedTuple):
    """Two numbers that tell, when compared with earlier ones, whether the league has changed."""

    anything: int
    """Changes whenever anything that the figure may depend on is written to the league."""
    organiser: int
    """Changes when the organiser renames, retires or disqualifies a bot."""


@dataclass(frozen=True)
class _Entry(Generic[T]):
    value: T
    marks: ChangeMarks
    """As they were when the value was worked out."""
    keep_until: float


class FigureCache(Generic[T]):
    """One figure, which `make` works out again after the league has changed. It is thread-safe."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._making = threading.Lock()
        self._entry: _Entry[T] | None = None

    def get(self, marks: ChangeMarks) -> T:
        """The figure, which may be a little out of date. `marks` are the league's present ones.

        After a change by the organiser, every reader waits for a new figure. After any other
        change only the first reader waits, and the others get the old one meanwhile.
        """
        seen = self._entry
        if seen and self._will_do(seen, marks):
            return seen.value
        with self._making:
            # The reader that this one waited for may have made a new figure.
            latest = self._entry
            if latest and latest is not seen and latest.marks.organiser == marks.organiser:
                return latest.value
            began = time.thread_time()
            value = self._make()
            seconds_of_work = time.thread_time() - began
            age = max(_LEAST_AGE, _AGE_PER_SECOND_OF_WORK * seconds_of_work)
            self._entry = _Entry(value, marks, keep_until=time.monotonic() + age)
            return value

    def _will_do(self, entry: _Entry[T], marks: ChangeMarks) -> bool:
        if entry.marks.organiser != marks.organiser:
            return False
        is_recent = time.monotonic() < entry.keep_until
        return entry.marks == marks or is_recent or self._making.locked()
