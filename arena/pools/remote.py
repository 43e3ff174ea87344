"""What runs on a Dask worker: it fetches and builds bots, and hands matches to a referee."""

import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from distributed import get_worker

from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.model.match import GameSpec, MatchSpec
from arena.pools.local import Worker
from arena.pools.pool import Cause, Failure, Outcome
from arena.pools.worker import allowed_cores
from arena.sandbox import installations, janitor
from arena.sandbox.detect import choose_sandbox

_setting_up = threading.Lock()


@dataclass(frozen=True)
class Needs:
    game: GameSpec
    digests: tuple[str, ...]
    sandbox: str
    cores: int


@dataclass(frozen=True)
class Offer:
    host: Host
    tables: int
    warning: str
    copies: Path
    """Tells this process from another that comes back at the same address."""


@cache
def identity() -> str:
    """The version, with a hash of the code: two checkouts may share a version number."""
    hasher = sha256()
    for package in installations.packages():
        for file in sorted(package.rglob("*.py")):
            if "node_modules" not in file.parts:
                hasher.update(file.read_bytes())
    return f"{version('racehorse-arena')} (code {hasher.hexdigest()[:8]})"


def _copies() -> BotCopies:
    with _setting_up:
        return BotCopies(janitor.folder() / "bots")


def missing(needs: Needs) -> list[str]:
    """The bots to send. It raises first if this worker cannot take part."""
    needs.game.check_version()
    copies = _copies()
    with _setting_up:
        choose_sandbox(needs.sandbox, ())
    return [digest for digest in needs.digests if not copies.source(digest).is_dir()]


def install(digest: str, files: Iterable[tuple[str, bytes]]) -> None:
    if _copies().put(files) != digest:
        raise ValueError(f"the league's copy of the bot {digest} no longer matches its hash")


def offer(needs: Needs) -> Offer:
    copies = _copies()
    sandbox, warning = choose_sandbox(needs.sandbox, private=(Path.cwd(),))
    host = Host(sandbox, (copies,), needs.cores)
    for digest in needs.digests:
        host.problem(digest)
    tables = min(get_worker().state.nthreads, len(allowed_cores())) // needs.cores
    return Offer(host, max(1, tables), warning, copies.root)


def play(spec: MatchSpec, offered: Offer, topic: str, key: int) -> Outcome:
    """Play in a process of its own, which can be pinned to a core, and which ends with this one."""
    if offered.copies != _copies().root:
        return Failure("its worker was restarted.", Cause.LOST)
    dask = get_worker()
    task = dask.get_current_task()
    with closing(Worker(offered.host)) as referee:
        referee.send(spec)
        # Dask cannot stop a running task, so it has to notice by itself that nobody wants it.
        while dask.status.name in ("running", "paused", "closing_gracefully") and (
            task in dask.state.tasks and dask.state.tasks[task].state != "cancelled"
        ):
            if referee.connection.poll(0.2):
                if not isinstance(news := referee.receive(), int):
                    return news
                dask.log_event(topic, (key, news))
    return Failure("its worker left.", Cause.LOST)
