"""Feeds match specs to a pool of workers, and tries again those that the arena itself fails."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import Protocol

from arena.errors import ArenaError
from arena.model.match import MatchResult, MatchSpec

_log = logging.getLogger(__name__)
_MOST_VOID_IN_A_ROW = 10


class Cause(Enum):
    FAILED = auto()
    """The arena or the game went wrong in this match."""
    LOST = auto()
    """The worker was killed or left, which says nothing against the match."""
    FATAL = auto()
    """No match can be played until someone acts, as on a full disk."""


_TRIES = {Cause.FAILED: 2, Cause.LOST: 8}


@dataclass(frozen=True)
class Failure:
    reason: str
    cause: Cause = Cause.FAILED


Outcome = MatchResult | Failure
News = Outcome | int
"""A number is how many games of the match have been played."""


class Pool(Protocol):
    def has_room(self) -> bool: ...

    def submit(self, key: int, spec: MatchSpec) -> None: ...

    def wait(self, seconds: float) -> list[tuple[int, News]]: ...

    def close(self) -> None:
        """Abandon any match in play, and leave no bot running."""


def feed(
    pool: Pool,
    specs: Iterable[tuple[int, MatchSpec]],
    deadline: float | None = None,
    pulse: Callable[[int], None] = lambda games: None,
) -> Iterator[tuple[int, Outcome]]:
    """Yield each match as it ends; a Failure is a void match. Stop at the deadline.

    `pulse` is called a few times a second, with the games played in unfinished matches.
    """
    fresh = iter(specs)
    again: deque[tuple[int, MatchSpec]] = deque()
    playing: dict[int, MatchSpec] = {}
    games: dict[int, int] = {}
    tries: Counter[tuple[int, Cause]] = Counter()
    ended: list[tuple[int, Outcome]] = []
    voids = 0
    while True:
        in_time = deadline is None or time.time() < deadline
        # Before the results are handed over, so that no worker waits for the store.
        while in_time and pool.has_room():
            if not (job := again.popleft() if again else next(fresh, None)):
                break
            playing[job[0]] = job[1]
            pool.submit(*job)
        for key, outcome in ended:
            yield key, outcome
            voids = voids + 1 if isinstance(outcome, Failure) else 0
            if isinstance(outcome, Failure) and voids >= _MOST_VOID_IN_A_ROW:
                raise ArenaError(f"{voids} matches in a row were void. The last: {outcome.reason}")
        ended.clear()
        pulse(sum(games.values()))
        if in_time and not (playing or again):  # The pool may have no room, and be waiting.
            again.extend(islice(fresh, 1))
        if not (in_time and (playing or again)):
            return
        for key, news in pool.wait(0.2):
            if isinstance(news, int):
                games[key] = news
                continue
            spec = playing.pop(key)
            games.pop(key, None)
            if isinstance(news, Failure):
                if news.cause is Cause.FATAL:
                    yield from ended
                    raise ArenaError(news.reason)
                tries[key, news.cause] += 1
                if tries[key, news.cause] < _TRIES[news.cause]:
                    _log.warning("A match will be played again: %s", news.reason)
                    again.append((key, spec))
                    continue
            ended.append((key, news))
