"""Feeds match specs to a pool of workers, and tries again those that the arena itself fails."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol, TypeGuard

from arena.errors import ArenaError, GatewayError, OutOfTokensError
from arena.gateway.news import GatewayNews, Trouble
from arena.model.match import MatchResult, MatchSpec
from arena.model.pause import Pause

_log = logging.getLogger(__name__)
_MOST_VOID_IN_A_ROW = 10
_WAIT_FOR_NEWS = 0.2
_WARN_OF_TROUBLE_EVERY = 60.0

IN_PROCESS_IS_LOCAL = "Bots play in process only on this machine. Leave out --cluster."
IN_PROCESS_HAS_NO_GATEWAY = (
    "Bots that play in process could read the gateway's key, and call models uncounted."
    " Leave out --in-process, or take [gateway] out of arena.toml."
)
IN_PROCESS_HAS_NO_SANDBOX = (
    "A sandbox is required, and bots that play in process have none."
    " If you trust them, add --sandbox auto."
)


class Cause(Enum):
    """Why a match has no result, which decides how often it is tried."""

    FAILED = auto()
    """The arena or the game went wrong in this match."""
    LOST = auto()
    """The worker was killed or left, which says nothing against the match."""
    FATAL = auto()
    """No match can be played until someone acts, as on a full disk."""
    OUTAGE = auto()
    """The provider of models kept failing."""
    NO_MODELS = auto()
    """No model can be called until someone acts, as when the key is refused."""
    NO_TOKENS = auto()
    """The league has used all the tokens that it may."""


_TRIES = {Cause.FAILED: 2, Cause.LOST: 8, Cause.OUTAGE: 2}
GATEWAY_STOPS = {Cause.NO_MODELS: GatewayError, Cause.NO_TOKENS: OutOfTokensError}
_STOPS: dict[Cause, type[ArenaError]] = {Cause.FATAL: ArenaError, **GATEWAY_STOPS}
"""The causes that stop a run and void no match, with the error that each is raised as."""


@dataclass(frozen=True)
class Failure:
    """A match that has no result. No bot is given a fault for it."""

    reason: str
    cause: Cause = Cause.FAILED
    last_mover: int | None = None
    """If a game program failed: the position of the bot whose answer it was last given."""


Job = tuple[int, MatchSpec]
"""A match to play, with its key."""
ResultOrFailure = MatchResult | Failure
News = ResultOrFailure | int | GatewayNews
"""What a worker reports: a match's outcome, its games played so far, or word of its calls."""


def has_ended(news: object) -> TypeGuard[ResultOrFailure]:
    """Whether the news is a match's outcome. After any other, the match goes on."""
    return not isinstance(news, int | GatewayNews)


class Budget(Protocol):
    """Hears all the news, and may hold a match back until others have ended."""

    def hear(self, key: int, news: News) -> None: ...

    def allows_another(self, matches_in_play: int) -> bool: ...


class Pool(Protocol):
    """Workers that play matches, each known by the key that it was submitted with."""

    def has_room(self) -> bool: ...

    def submit(self, key: int, spec: MatchSpec) -> None: ...

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        """Wait up to `seconds` for news, and return each piece with its match's key."""

    def close(self) -> None:
        """Abandon any match in play, and leave no bot running."""


def feed(
    pool: Pool,
    jobs: Iterable[Job | Pause],
    deadline: float | None = None,
    report_progress: Callable[[int], None] = lambda games: None,
    void_before: Container[int] = (),
    budget: Budget | None = None,
    must_finish: Callable[[int], bool] = lambda key: False,
) -> Iterator[tuple[int, ResultOrFailure]]:
    """Play the jobs, and yield each match's key and outcome as it ends. A Failure is a void match.

    At the `deadline` it starts no more matches, and it stops once none in play `must_finish`.
    `report_progress` is called a few times a second, with the number of games played in unfinished
    matches. Too many void matches in a row raise ArenaError. The keys in `void_before` do not count
    toward that, since those matches have been void before.
    """
    new_jobs = iter(jobs)
    ready: deque[Job] = deque()
    playing: dict[int, MatchSpec] = {}
    games_played: dict[int, int] = {}
    tries: Counter[tuple[int, Cause]] = Counter()
    ended: list[tuple[int, ResultOrFailure]] = []
    voids_in_a_row = 0
    next_warning = 0.0
    while True:
        in_time = deadline is None or time.time() < deadline
        is_out_of_jobs = must_stop = False

        # Fill the pool before handing over results, so that no worker waits for the store. A pool
        # that is idle and yet has no room is waiting for workers. One job is fetched all the same,
        # since there is no need to wait if none is left.
        while in_time and (pool.has_room() or not (playing or ready)):
            if budget and playing and not budget.allows_another(len(playing)):
                break
            if ready:
                key, spec = ready.popleft()
                playing[key] = spec
                pool.submit(key, spec)
                continue
            job = next(new_jobs, None)
            if job is None or isinstance(job, Pause):
                is_out_of_jobs = job is None
                must_stop = job is Pause.DONE
                break
            ready.append(job)

        # Hand over the matches that have ended.
        for key, outcome in ended:
            yield key, outcome
            if not isinstance(outcome, Failure):
                voids_in_a_row = 0
            elif key not in void_before:
                voids_in_a_row += 1
                if voids_in_a_row >= _MOST_VOID_IN_A_ROW:
                    raise ArenaError(
                        f"{voids_in_a_row} matches in a row were void. The last: {outcome.reason}"
                    )
        report_progress(sum(games_played.values()))
        if must_stop or (is_out_of_jobs and not playing):
            return
        if not in_time and not any(map(must_finish, playing)):
            return

        # Collect news. Do not wait if results were just handed over: the next job may have been
        # waiting for them.
        seconds = 0 if ended else _WAIT_FOR_NEWS
        ended.clear()
        stop = None
        for key, news in pool.wait(seconds):
            if budget:
                budget.hear(key, news)
            if isinstance(news, int):
                games_played[key] = news
            if isinstance(news, Trouble) and time.monotonic() > next_warning:
                next_warning = time.monotonic() + _WARN_OF_TROUBLE_EVERY
                _log.warning("%s", news.text)
            if not has_ended(news):
                continue
            spec = playing.pop(key)
            games_played.pop(key, None)
            if isinstance(news, Failure):
                if news.cause in _STOPS:
                    stop = stop or _STOPS[news.cause](news.reason)
                    continue
                tries[key, news.cause] += 1
                if tries[key, news.cause] < _TRIES[news.cause]:
                    _log.warning("A match will be played again: %s", news.reason)
                    ready.append((key, spec))
                    continue
            ended.append((key, news))
        if stop:
            yield from ended
            raise stop
