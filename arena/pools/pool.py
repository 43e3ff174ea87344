"""Feeds match specs to a pool of workers, and tries again those that the arena itself fails."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from arena.errors import ArenaError
from arena.model.match import MatchResult, MatchSpec
from arena.model.pause import Pause

_log = logging.getLogger(__name__)
_MOST_VOID_IN_A_ROW = 10

IN_PROCESS_IS_LOCAL = "Bots play in process only on this machine. Leave out --cluster."
IN_PROCESS_HAS_NO_SANDBOX = (
    "A sandbox is required, and bots that play in process have none."
    " If you trust them, add --sandbox auto."
)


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


Job = tuple[int, MatchSpec]
Outcome = MatchResult | Failure
News = Outcome | int
"""A number is how many games of the match have been played."""


class Pool(Protocol):
    """Workers that play matches, each known by the key that it was submitted with."""

    def has_room(self) -> bool: ...

    def submit(self, key: int, spec: MatchSpec) -> None: ...

    def wait(self, seconds: float) -> list[tuple[int, News]]: ...

    def close(self) -> None:
        """Abandon any match in play, and leave no bot running."""


def feed(
    pool: Pool,
    jobs: Iterable[Job | Pause],
    deadline: float | None = None,
    pulse: Callable[[int], None] = lambda games: None,
    void_before: Container[int] = (),
) -> Iterator[tuple[int, Outcome]]:
    """Yield each match as it ends; a Failure is a void match. Stop at the deadline.

    `pulse` is called a few times a second, with the games played in unfinished matches. Too many
    void matches in a row end it, but for those in `void_before`, which are no surprise.
    """
    fresh = iter(jobs)
    ready: deque[Job] = deque()
    playing: dict[int, MatchSpec] = {}
    games: dict[int, int] = {}
    tries: Counter[tuple[int, Cause]] = Counter()
    ended: list[tuple[int, Outcome]] = []
    voids = 0
    while True:
        in_time = deadline is None or time.time() < deadline
        job: Job | Pause | None = Pause.WAIT
        # Before the results are handed over, so that no worker waits for the store. An idle pool
        # with no room is waiting for workers, which it need not do if there are no more jobs.
        while in_time and (pool.has_room() or not (playing or ready)):
            if ready:
                key, spec = ready.popleft()
                playing[key] = spec
                pool.submit(key, spec)
            elif isinstance(job := next(fresh, None), tuple):
                ready.append(job)
            else:
                break
        for key, outcome in ended:
            yield key, outcome
            voids = voids + (key not in void_before) if isinstance(outcome, Failure) else 0
            if isinstance(outcome, Failure) and voids >= _MOST_VOID_IN_A_ROW:
                raise ArenaError(f"{voids} matches in a row were void. The last: {outcome.reason}")
        pulse(sum(games.values()))
        if not in_time or job is Pause.DONE or (job is None and not playing):
            return
        seconds = 0 if ended else 0.2  # Those results may be what the next job was waiting for.
        ended.clear()
        for key, news in pool.wait(seconds):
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
                    ready.append((key, spec))
                    continue
            ended.append((key, news))
