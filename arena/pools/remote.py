"""What runs on a Dask worker: it fetches and builds bots, and hands matches to a referee.

Its Python may be another version than the runner's. So all that goes in and out is built-in types
and the arena's own dataclasses: never a Path or an exception, whose pickles differ.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, wraps
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from distributed import get_worker

from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.model.match import GameSpec, MatchSpec
from arena.pools.cache import BotCache
from arena.pools.cores import usable_cores
from arena.pools.local import Worker
from arena.pools.pool import Cause, Failure, ResultOrFailure
from arena.sandbox import installations, janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.detect import choose_sandbox

_COPIES_KEPT = 200
_WORKING_STATES = ("running", "paused", "closing_gracefully")
_setting_up = threading.Lock()


@dataclass(frozen=True)
class Needs:
    """What a run asks of a worker."""

    game: GameSpec
    digests: tuple[str, ...]
    """The bots that are known at the start. A match may name others."""
    sandbox: str
    cores: int

    @property
    def copies_kept(self) -> int:
        return max(_COPIES_KEPT, len(self.digests))


@dataclass(frozen=True)
class Offer:
    """What a worker that can take part answers."""

    tables: int
    warning: str
    process: str
    """Tells this process from another that comes back at the same address."""


@dataclass(frozen=True)
class Readiness:
    """What a worker answers when it is asked to get some bots ready."""

    lacking: tuple[str, ...]
    """The bots to send: those whose copies are missing or damaged."""
    problems: dict[str, str]
    """By digest: why a bot cannot be built or run on this worker."""


@dataclass(frozen=True)
class Refusal:
    """What a task returns in place of raising an exception."""

    reason: str


def _task(function: Callable[..., object]) -> Callable[..., object]:
    """Make the function return a Refusal where it would raise."""

    @wraps(function)
    def task(*arguments: object) -> object:
        try:
            return function(*arguments)
        except Exception as error:
            return Refusal(str(error.__cause__ or error))

    return task


@cache
def identity() -> str:
    """The version, with a hash of the code: two checkouts may share a version number."""
    hasher = sha256()
    for package in installations.packages():
        for file in sorted(package.rglob("*.py")):
            if "node_modules" not in file.parts:
                hasher.update(file.read_bytes())
    return f"{version('racehorse-arena')} (code {hasher.hexdigest()[:8]})"


@_task
def offer(needs: Needs) -> Offer:
    """Say what this worker can do for the run. One that cannot take part answers a Refusal."""
    needs.game.check_version()
    tables = min(get_worker().state.nthreads, usable_cores()) // needs.cores
    _, warning = _sandbox(needs)
    return Offer(tables=max(1, tables), warning=warning, process=_process())


@_task
def prepare(needs: Needs, run: str, digests: Sequence[str]) -> Readiness:
    """Build the bots, unless some must be sent first."""
    bots = _bots()
    with bots.using(digests, needs.copies_kept):
        if lacking := _lacking(digests):
            return Readiness(lacking, {})
        host = _host(needs, run, digests)
        for digest in digests:
            if problem := host.problem(digest):
                bots.problems[digest] = run, problem
        return Readiness((), dict(host.problems))


@_task
def install(needs: Needs, digest: str, files: Iterable[tuple[str, bytes]]) -> None:
    """Keep a copy of a bot that the runner has sent."""
    bots = _bots()
    with bots.using([digest], needs.copies_kept):
        bots.copies.put(files)


@_task
def play(
    needs: Needs, run: str, offered: Offer, key: int, spec: MatchSpec
) -> ResultOrFailure | None:
    """Play a match. Return None if it failed because a bot must be sent again."""
    if offered.process != _process():
        return Failure("its worker was restarted.", Cause.LOST)
    with _bots().using(spec.digests, needs.copies_kept):
        try:
            outcome = _referee(spec, _host(needs, run, spec.digests), run, key)
        except OSError as error:  # Such as too many processes, which may pass.
            return Failure(f"its worker could not start a referee: {error}", Cause.LOST)
        return None if isinstance(outcome, Failure) and _lacking(spec.digests) else outcome


def _referee(spec: MatchSpec, host: Host, run: str, key: int) -> ResultOrFailure:
    """Play in a process of its own, which can be pinned to a core, and which ends with this one."""
    dask = get_worker()
    task = dask.get_current_task()

    def is_still_wanted() -> bool:
        # Dask cannot stop a running task, so the task has to notice that by itself.
        return (
            dask.status.name in _WORKING_STATES
            and task in dask.state.tasks
            and dask.state.tasks[task].state != "cancelled"
        )

    with closing(Worker(lambda: host)) as referee:
        referee.start_match(spec)
        while is_still_wanted():
            if referee.connection.poll(0.2):
                if not isinstance(news := referee.receive(), int):
                    return news
                dask.log_event(run, (key, news))
    return Failure("its worker left.", Cause.LOST)


def _lacking(digests: Iterable[str]) -> tuple[str, ...]:
    return tuple(digest for digest in dict.fromkeys(digests) if not _bots().copies.holds(digest))


def _host(needs: Needs, run: str, digests: Iterable[str]) -> Host:
    """This worker as a host, which knows whichever of these bots have failed in this run.

    A build that failed in another run is tried again.
    """
    bots = _bots()
    problems = {}
    for digest in digests:
        failed_in, problem = bots.problems.get(digest, ("", ""))
        if failed_in == run:
            problems[digest] = problem
    sandbox, _ = _sandbox(needs)
    return Host(sandbox, (BotCopies(bots.copies.root),), needs.cores, problems)


def _sandbox(needs: Needs) -> tuple[Sandbox, str]:
    with _setting_up:
        return choose_sandbox(needs.sandbox, private=(Path.cwd(),))


def _process() -> str:
    """A name that no other process has: the path of this one's cache."""
    return str(_bots().copies.root)


def _bots() -> BotCache:
    with _setting_up:
        return _open_cache()


@cache
def _open_cache() -> BotCache:
    return BotCache(janitor.folder() / "bots")
