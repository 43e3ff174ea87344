"""What runs on a Dask worker: it fetches and builds bots, and hands matches to a referee.

Its Python may be another version than the runner's. So all that goes in and out is built-in types
and the arena's own dataclasses: never a Path or an exception, whose pickles differ.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from functools import cache, wraps
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import get_worker, secede

from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.gateway.gateway import Gateway
from arena.gateway.news import CallBegan, CallEnded, Trouble
from arena.model.gateway import GatewaySettings
from arena.model.match import GameSpec, MatchResult, MatchSpec
from arena.pools.cache import BotCache
from arena.pools.cores import usable_cores
from arena.pools.local import Worker
from arena.pools.pool import Cause, Failure, ResultOrFailure
from arena.pools.remote_ledger import Answer, Reserve, Settle
from arena.sandbox import installations, janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.detect import choose_sandbox

_COPIES_KEPT = 200
_WORKING_STATES = ("running", "paused", "closing_gracefully")
_setting_up = threading.Lock()
_referees: dict[str, Worker] = {}
"""Those that are playing, by their tickets."""
_KINDS_OF_NEWS = {
    kind.__name__: kind for kind in (int, CallBegan, CallEnded, Trouble, Reserve, Settle)
}
"""What a referee can tell the runner while its match goes on."""


@dataclass(frozen=True)
class Needs:
    """What a run asks of a worker."""

    game: GameSpec
    digests: tuple[str, ...]
    """The bots that are known at the start. A match may name others."""
    sandbox: str
    cores: int
    gateway: GatewaySettings | None = None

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
    needs: Needs, run: str, offered: Offer, ticket: str, spec: MatchSpec
) -> ResultOrFailure | None:
    """Play a match. Return None if it failed because a bot must be sent again.

    The `ticket` names this one attempt at the match, in its events and in the answers to them.
    """
    if offered.process != _process():
        return Failure("its worker was restarted.", Cause.LOST)
    with _bots().using(spec.digests, needs.copies_kept):
        try:
            outcome = _referee(spec, _host(needs, run, spec.digests), run, ticket)
        except OSError as error:  # Such as too many processes, which may pass.
            return Failure(f"its worker could not start a referee: {error}", Cause.LOST)
        return None if isinstance(outcome, Failure) and _lacking(spec.digests) else outcome


def _referee(spec: MatchSpec, host: Host, run: str, ticket: str) -> ResultOrFailure:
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
        _referees[ticket] = referee
        try:
            referee.start_match(spec)
            has_seceded = False
            while is_still_wanted():
                if not referee.connection.poll(0.2):
                    continue
                news = referee.receive()
                if isinstance(news, MatchResult | Failure):
                    return news
                if isinstance(news, CallBegan) and not has_seceded:
                    secede()  # A table that waits for models holds none of Dask's threads.
                    has_seceded = True
                dask.log_event(run, _as_event(ticket, news))
        finally:
            del _referees[ticket]
    return Failure("its worker left.", Cause.LOST)


def _as_event(ticket: str, news: Any) -> tuple[object, ...]:
    """The news as plain data, which is all that an event may hold."""
    fields = [news] if isinstance(news, int) else astuple(news)
    return (ticket, type(news).__name__, *fields)


def read_event(event: Sequence[Any]) -> tuple[str, Any]:
    """The ticket and the news that an event holds."""
    ticket, kind, *fields = event
    return ticket, _KINDS_OF_NEWS[kind](*fields)


def deliver(ticket: str, answer: Answer) -> None:
    """Pass the ledger's answer to a referee, unless that has ended."""
    with suppress(KeyError, OSError):
        _referees[ticket].send(answer)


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
    gateway = Gateway(needs.gateway, ledger=None) if needs.gateway else None
    return Host(sandbox, (BotCopies(bots.copies.root),), needs.cores, problems, gateway)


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
