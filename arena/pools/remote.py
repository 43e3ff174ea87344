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
from arena.pools.pool import Cause, Failure, Outcome
from arena.sandbox import installations, janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.detect import choose_sandbox

_COPIES_KEPT = 200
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
    lacking: tuple[str, ...]
    """The bots to send: those whose copies are missing or damaged."""
    problems: dict[str, str]
    """By digest: why a bot cannot be built or run on this worker."""


@dataclass(frozen=True)
class Refusal:
    """Sent in place of an exception."""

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
    """It is a Refusal if this worker cannot take part."""
    needs.game.check_version()
    tables = min(get_worker().state.nthreads, usable_cores()) // needs.cores
    return Offer(max(1, tables), _sandbox(needs)[1], _process())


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
    bots = _bots()
    with bots.using([digest], needs.copies_kept):
        bots.copies.put(files)


@_task
def play(needs: Needs, run: str, offered: Offer, key: int, spec: MatchSpec) -> Outcome | None:
    """None if a bot must be sent again."""
    if offered.process != _process():
        return Failure("its worker was restarted.", Cause.LOST)
    with _bots().using(spec.bots, needs.copies_kept):
        try:
            outcome = _referee(spec, _host(needs, run, spec.bots), run, key)
        except OSError as error:  # Such as too many processes, which may pass.
            return Failure(f"its worker could not start a referee: {error}", Cause.LOST)
        return None if isinstance(outcome, Failure) and _lacking(spec.bots) else outcome


def _referee(spec: MatchSpec, host: Host, run: str, key: int) -> Outcome:
    """Play in a process of its own, which can be pinned to a core, and which ends with this one."""
    dask = get_worker()
    task = dask.get_current_task()
    with closing(Worker()) as referee:
        referee.send(host)
        referee.send(spec)
        # Dask cannot stop a running task, so it has to notice by itself that nobody wants it.
        while dask.status.name in ("running", "paused", "closing_gracefully") and (
            task in dask.state.tasks and dask.state.tasks[task].state != "cancelled"
        ):
            if referee.connection.poll(0.2):
                if not isinstance(news := referee.receive(), int):
                    return news
                dask.log_event(run, (key, news))
    return Failure("its worker left.", Cause.LOST)


def _lacking(digests: Iterable[str]) -> tuple[str, ...]:
    return tuple(digest for digest in dict.fromkeys(digests) if not _bots().copies.holds(digest))


def _host(needs: Needs, run: str, digests: Iterable[str]) -> Host:
    """A build that failed in this run is not tried again. One that failed in another run is."""
    bots = _bots()
    known = {digest: bots.problems.get(digest, ("", "")) for digest in digests}
    problems = {digest: problem for digest, (its_run, problem) in known.items() if its_run == run}
    return Host(_sandbox(needs)[0], (BotCopies(bots.copies.root),), needs.cores, problems)


def _sandbox(needs: Needs) -> tuple[Sandbox, str]:
    with _setting_up:
        return choose_sandbox(needs.sandbox, private=(Path.cwd(),))


def _process() -> str:
    return str(_bots().copies.root)


def _bots() -> BotCache:
    with _setting_up:
        return _open_cache()


@cache
def _open_cache() -> BotCache:
    return BotCache(janitor.folder() / "bots")
