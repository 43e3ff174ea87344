"""Makes replays in a few child processes, and keeps the recent ones.

A long game takes seconds to play again. That is never done in the site's own process, where it
would hold up every other request.
"""

import logging
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe
from typing import Any, Generic, NamedTuple, TypeVar, cast

from arena.errors import ArenaError, InputError
from arena.reports.html.content import BoardReplay
from arena.sandbox.machine import allowed_cores
from arena.server.children import Child
from arena.server.contest import Contest
from arena.units import MB, show_duration

MAKERS = 2 if len(allowed_cores()) > 2 else 1
"""How many replays are made at once. They leave a core for everything else."""
MOST_QUEUED = 100
BYTES_KEPT = 64 * MB
TIME_LIMIT = 300.0
"""The seconds that one replay may take."""
PATIENCE = 10.0
"""The seconds for which a request may wait for its replay."""
MOST_WAITING = 2
"""How many requests may wait at once. Each holds one of the site's few threads."""

_ABANDONED_AFTER = 20.0
"""A queued replay that nobody has asked for in this many seconds is not made."""
_FAILURE_KEPT = 30.0
_IDLE_LIMIT = 300.0
"""A maker that has had no work for this many seconds ends."""
_BYTES_BESIDE_GAMES = 2000
_NICENESS = 5
"""Matches and pages come first. With much more, a busy ladder would starve the makers."""
_log = logging.getLogger(__name__)


class Download(NamedTuple):
    """A file for which a game has to be played again. It is made and kept as a replay is."""

    name: str
    text: str


_Made = TypeVar("_Made", BoardReplay, Download)
_Outcome = BoardReplay | Download | ArenaError


class Order(NamedTuple, Generic[_Made]):
    """A replay to be made, by calling `function(contest, *arguments)` in a maker."""

    function: Callable[..., _Made]
    arguments: tuple[Hashable, ...]
    edition: Hashable = None
    """Whatever else the replay depends on. One of another edition is made anew."""


class NotReadyError(Exception):
    """The replay is being made, or waits its turn. Ask again shortly."""


class TooManyReplaysError(Exception):
    """So many replays wait to be made that no more are taken."""


@dataclass
class _Job:
    asked_at: float = field(default_factory=time.monotonic)
    """When it was last asked for."""
    done: threading.Event = field(default_factory=threading.Event)
    outcome: _Outcome | None = None
    expires_at: float = float("inf")

    def size(self) -> int:
        if isinstance(self.outcome, Download):
            return len(self.outcome.text)
        packed = self.outcome.packed if isinstance(self.outcome, BoardReplay) else ""
        return len(packed) + _BYTES_BESIDE_GAMES


class ReplayMakers:
    """The makers, their queue, and the replays that they made last. Any thread may use it."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._changed = threading.Condition()
        """Guards all that follows."""
        self._queued: OrderedDict[Order[Any], _Job] = OrderedDict()
        self._begun: dict[Order[Any], _Job] = {}
        self._kept: OrderedDict[Order[Any], _Job] = OrderedDict()
        """The one unused for longest comes first."""
        self._bytes_kept = 0
        self._makers: dict[_Maker, threading.Thread] = {}
        self._is_closed = False
        self._may_wait = threading.Semaphore(MOST_WAITING)

    def get(self, order: Order[_Made]) -> _Made:
        """The replay, if it is kept or is made soon enough.

        Raises NotReadyError, TooManyReplaysError, or the ArenaError that making it raised.
        """
        job = self._job_for(order)
        if not job.done.is_set() and self._may_wait.acquire(blocking=False):
            job.done.wait(PATIENCE)
            self._may_wait.release()
        if job.outcome is None:
            raise NotReadyError
        if isinstance(job.outcome, ArenaError):
            raise type(job.outcome)(str(job.outcome))
        return cast(_Made, job.outcome)

    def close(self) -> None:
        """End the makers, and wait for them."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            makers = dict(self._makers)
        for maker in makers:
            maker.interrupt()
        for thread in makers.values():
            thread.join()

    def _job_for(self, order: Order[Any]) -> _Job:
        with self._changed:
            now = time.monotonic()
            if order in self._kept:
                if now < self._kept[order].expires_at:
                    self._kept.move_to_end(order)
                    return self._kept[order]
                self._bytes_kept -= self._kept.pop(order).size()
            job = self._begun.get(order) or self._queued.get(order) or self._enqueue(order)
            job.asked_at = now
            return job

    def _enqueue(self, order: Order[Any]) -> _Job:
        self._drop_abandoned()
        if len(self._queued) >= MOST_QUEUED or self._is_closed:
            raise TooManyReplaysError
        job = self._queued[order] = _Job()
        if len(self._makers) < min(MAKERS, len(self._begun) + len(self._queued)):
            maker = _Maker(self._contest)
            self._makers[maker] = threading.Thread(target=self._work, args=[maker], daemon=True)
            self._makers[maker].start()
        self._changed.notify()
        return job

    def _drop_abandoned(self) -> None:
        long_ago = time.monotonic() - _ABANDONED_AFTER
        for order in [order for order, job in self._queued.items() if job.asked_at < long_ago]:
            del self._queued[order]

    def _work(self, maker: "_Maker") -> None:
        """In a thread: pass the queue's orders to one maker, until it has long been idle."""
        while order := self._next_order(maker):
            self._keep(order, maker.make(order))
        maker.end()

    def _next_order(self, maker: "_Maker") -> Order[Any] | None:
        with self._changed:
            self._drop_abandoned()
            self._changed.wait_for(lambda: self._queued or self._is_closed, _IDLE_LIMIT)
            if self._is_closed or not self._queued:
                del self._makers[maker]
                return None
            order, job = self._queued.popitem(last=False)
            self._begun[order] = job
            return order

    def _keep(self, order: Order[Any], outcome: _Outcome) -> None:
        with self._changed:
            job = self._kept[order] = self._begun.pop(order)
            job.outcome = outcome
            if isinstance(outcome, ArenaError):
                job.expires_at = time.monotonic() + _FAILURE_KEPT
            self._bytes_kept += job.size()
            while self._bytes_kept > BYTES_KEPT and len(self._kept) > 1:
                self._bytes_kept -= self._kept.popitem(last=False)[1].size()
        job.done.set()


class _Maker:
    """The site's end of one child process. That is started when needed, and again if it fails."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._running: tuple[Child, Connection] | None = None

    def make(self, order: Order[Any]) -> _Outcome:
        try:
            connection = self._connection()
            connection.send(order)
            if connection.poll(TIME_LIMIT):
                outcome: _Outcome = connection.recv()
                return outcome
            problem = f"A replay took more than {show_duration(TIME_LIMIT)} to make."
        except (OSError, EOFError):
            problem = "The process that makes replays has died, or could not be started."
        self.end()
        return ArenaError(problem)

    def interrupt(self) -> None:
        """From another thread: make `make` return soon."""
        if running := self._running:
            running[0].dismiss()

    def end(self) -> None:
        if self._running:
            child, connection = self._running
            self._running = None
            child.wait()
            connection.close()

    def _connection(self) -> Connection:
        if self._running and self._running[0].exit_code() is not None:
            self.end()
        if self._running is None:
            ours, theirs = Pipe()
            with theirs:
                descriptor = theirs.fileno()
                child = Child(make_replays, self._contest, descriptor, descriptors=[descriptor])
            self._running = child, ours
        return self._running[1]


def make_replays(contest: Contest, descriptor: int) -> None:
    """The child: answer each order with its replay, or with an error."""
    os.nice(_NICENESS)
    with Connection(descriptor) as connection, suppress(EOFError, ConnectionError):
        while True:
            connection.send(_outcome(contest, connection.recv()))


def _outcome(contest: Contest, order: Order[Any]) -> _Outcome:
    try:
        made: _Outcome = order.function(contest, *order.arguments)
        return made
    except InputError as error:
        return InputError(str(error))
    except Exception as error:
        if not isinstance(error, ArenaError | OSError):
            _log.exception("A replay could not be made.")
        return ArenaError(str(error))
