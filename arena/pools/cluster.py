"""A pool of workers on a Dask cluster. They share no disk with the league."""

import logging
import queue
import time
import uuid
import warnings
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import dask.config
from distributed import Client, Future

from arena.errors import ArenaError, DamagedCopyError, InputError
from arena.gateway.ledger import Ledger
from arena.model.match import MatchSpec
from arena.pools import remote
from arena.pools.load import TableLoads
from arena.pools.pool import IN_PROCESS_IS_LOCAL, Cause, Failure, News, ResultOrFailure
from arena.pools.remote_ledger import Answer, LedgerDesk, Reserve, Settle
from arena.pools.worker import fatal_damage

_log = logging.getLogger(__name__)
_CONNECT_TIME = 5
_ANSWER_TIME = 10
_ROLL_CALL_EVERY = 1.0
_WARN_OF_NO_WORKER_AFTER = 10.0
_MOST_SENDINGS = 3
_KEEPS_NO_COPIES = "Its copies of the bots are damaged or removed as soon as they are sent."

T = TypeVar("T")
Steps = Generator[Future[Any], Any, T]
"""A generator that yields each task that it starts on a worker, and is sent that task's result."""


class _UnfitError(Exception):
    """A worker cannot be used in this run."""


class _CannotRunError(_UnfitError):
    """A worker cannot build or run a bot that the runner's machine can."""

    def __init__(self, digest: str, problem: str) -> None:
        super().__init__(f"A bot that runs on this machine would forfeit there. {problem}")
        self.digest = digest


class _Errand(Generic[T]):
    """Work on one worker that takes several tasks in turn, and never blocks the runner."""

    def __init__(self, address: str, steps: Steps[T]) -> None:
        self.address = address
        self._steps = steps
        self._task: Future[Any] | None = None

    def advance(self) -> T | None:
        """Start the next task if the last is done. Return the errand's result once it has one."""
        answer = None
        if task := self._task:
            if not task.done():
                return None
            answer = task.result(_ANSWER_TIME)
            task.release()
        if isinstance(answer, remote.Refusal):
            raise _UnfitError(answer.reason)
        try:
            self._task = self._steps.send(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        return None

    def abandon(self) -> None:
        self._steps.close()
        if self._task:
            self._task.release()


@dataclass
class _DaskWorker:
    """What the runner knows of one worker.

    It has an `admission` while it is being checked, an `offer` once it has been admitted, and
    neither if it was refused.
    """

    admission: _Errand[remote.Offer] | None
    offer: remote.Offer | None = None
    cannot_run: dict[str, str] = field(default_factory=dict)
    """By digest, of bots that joined later: why their matches must go to other workers."""

    def obstacle(self, spec: MatchSpec) -> str | None:
        """Why this worker cannot play the match, if it cannot."""
        return next(filter(None, map(self.cannot_run.get, spec.digests)), None)


class _Referee(NamedTuple):
    """What the runner knows of one attempt at a match."""

    key: int
    desk: LedgerDesk | None


class ClusterPool:
    """The workers of one Dask scheduler.

    Each task is tied to one admitted worker, so Dask never reruns it on another. A worker is sent
    a bot when it first needs it, and again if its copy is gone or damaged.
    """

    def __init__(
        self,
        address: str,
        needs: remote.Needs,
        contents: Callable[[str], list[tuple[str, bytes]]],
        runs_here: Callable[[str], bool],
        ledger: Ledger | None = None,
    ) -> None:
        """Connect to the scheduler at `address`.

        For the digest of any bot that a match names, `contents` gives its files, and `runs_here`
        says whether the runner's own machine can build and run it. The `ledger` counts the
        tokens of all the workers, if there is a gateway.
        """
        self._address = address
        self._needs = needs
        self._contents = contents
        self._runs_here = runs_here
        self._workers: dict[str, _DaskWorker] = {}
        self._waiting: dict[int, MatchSpec] = {}
        """Matches for which no worker that can run their bots is free yet."""
        self._playing: dict[int, tuple[MatchSpec, _Errand[ResultOrFailure]]] = {}
        self._ledger = ledger
        self._loads = TableLoads()
        self._referees: dict[str, _Referee] = {}
        """Those that are playing, by their tickets."""
        self._wakeups: queue.SimpleQueue[tuple[int, News] | None] = queue.SimpleQueue()
        """What ends a `wait`: a match's key with its news, or None for a task to see to."""
        self._run = f"arena-{uuid.uuid4().hex}"
        """Names this run to the workers, and is the topic on which they report progress."""
        self._next_roll_call = 0.0
        self._idle_since: float | None = time.monotonic()
        """When there last was a usable worker. None once the lack of one has been warned of."""
        self._ever_admitted = False
        # These would log the errors that this class reports in its own words.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._client = _connect(address)
        self._client.subscribe_topic(self._run, self._take_event)

    def _take_event(self, event: tuple[float, Sequence[Any]]) -> None:
        """Take a referee's news. Dask calls this in its own thread, and before the task ends."""
        ticket, news = remote.read_event(event[1])
        if (referee := self._referees.get(ticket)) is None:
            return
        if not isinstance(news, Reserve | Settle):
            self._wakeups.put((referee.key, news))
        elif referee.desk:
            referee.desk.take(news)

    def has_room(self) -> bool:
        return bool(self._free()) and len(self._waiting) < len(self._workers)

    def _free(self) -> dict[str, remote.Offer]:
        """By address: the offers of the workers that have a table free."""
        keys: dict[str, list[int]] = defaultdict(list)
        for key, (_, errand) in self._playing.items():
            keys[errand.address].append(key)
        offers = {
            address: worker.offer for address, worker in self._workers.items() if worker.offer
        }
        tables_that_wait = self._needs.gateway.calls_at_once if self._needs.gateway else 0
        has_tables_to_spare = len(self._playing) < tables_that_wait + len(offers)
        return {
            address: offer
            for address, offer in offers.items()
            if len(keys[address]) < offer.tables
            or (has_tables_to_spare and self._loads.have_room(keys[address], offer.tables))
        }

    def submit(self, key: int, spec: MatchSpec) -> None:
        if spec.in_process:
            raise InputError(IN_PROCESS_IS_LOCAL)
        self._waiting[key] = spec
        self._assign(key, spec)

    def _assign(self, key: int, spec: MatchSpec) -> None:
        """Give a waiting match to a free worker that can play it, if there is one."""
        for address, offer in self._free().items():
            if not self._workers[address].obstacle(spec):
                del self._waiting[key]
                self._playing[key] = spec, _Errand(address, self._play(address, offer, key, spec))
                self._wakeups.put(None)  # So that `wait` starts it at once.
                return

    def _start_task(
        self, address: str, function: Callable[..., Any], *arguments: object
    ) -> Future[Any]:
        try:
            with warnings.catch_warnings(action="ignore"):  # Dask warns of a large argument.
                # As a partial, or Dask would search the arguments for tasks of its own.
                task: Future[Any] = self._client.submit(
                    partial(function, *arguments),
                    key=f"arena-{function.__name__}-{uuid.uuid4().hex}",
                    workers=[address],
                    pure=False,
                )
        except Exception as error:
            raise self._lost() from error
        task.add_done_callback(lambda _: self._wakeups.put(None))
        return task

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        reports = self._await_progress(seconds)
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() > self._next_roll_call:
            self._call_roll()
        for address, worker in self._workers.items():
            self._advance_admission(address, worker)
        for key, (spec, errand) in list(self._playing.items()):
            try:
                if not (outcome := self._advance_match(errand)):
                    continue
                reports.append((key, outcome))
            except _CannotRunError as error:
                _log.warning("Worker %s is not used for one bot. %s", errand.address, error)
                if errand.address in self._workers:
                    self._workers[errand.address].cannot_run[error.digest] = str(error)
                self._waiting[key] = spec
            del self._playing[key]
            self._loads.forget(key)
            errand.abandon()
        return reports + self._assign_waiting()

    def _await_progress(self, seconds: float) -> list[tuple[int, News]]:
        """Wait until something happens, and return the progress that matches in play have made."""
        reports: list[tuple[int, News]] = []
        with suppress(queue.Empty):
            progress = self._wakeups.get(timeout=seconds)
            while True:
                if progress and progress[0] in self._playing:
                    self._loads.hear(*progress)
                    reports.append(progress)
                progress = self._wakeups.get_nowait()
        return reports

    def _assign_waiting(self) -> list[tuple[int, News]]:
        """Start the matches that can now be started, and fail those that no worker can play."""
        reports: list[tuple[int, News]] = []
        usable = [worker for worker in self._workers.values() if worker.admission or worker.offer]
        for key, spec in list(self._waiting.items()):
            obstacles = [worker.obstacle(spec) for worker in usable]
            if obstacles and all(obstacles):
                del self._waiting[key]
                reports.append((key, Failure(f"no worker can play it. {obstacles[0]}")))
            else:
                self._assign(key, spec)
        return reports

    def _advance_match(self, errand: _Errand[ResultOrFailure]) -> ResultOrFailure | None:
        """Take a match's next step, and return its outcome once it has one.

        If it is the worker that failed, the match counts as lost, and the worker is either refused
        or must be admitted again.
        """
        address = errand.address
        try:
            outcome = errand.advance()
            if outcome is None and address not in self._workers:
                outcome = Failure(f"worker {address} left.", Cause.LOST)
        except _CannotRunError:
            raise
        except DamagedCopyError as error:  # The league's own copy, so another worker is no help.
            return fatal_damage(error)
        except _UnfitError as error:
            outcome = Failure(str(error), Cause.FATAL)
        except Exception as error:
            outcome = Failure(f"worker {address} failed: {error}", Cause.LOST)
        if not isinstance(outcome, Failure):
            return outcome
        if outcome.cause is Cause.NO_MODELS:  # The key is that worker's own.
            return replace(outcome, reason=f"Worker {address}: {outcome.reason}")
        if outcome.cause not in (Cause.FATAL, Cause.LOST):
            return outcome
        if outcome.cause is Cause.FATAL:
            self._refuse(address, outcome.reason)
        elif address in self._workers:
            self._workers[address] = self._newcomer(address)
        return replace(outcome, cause=Cause.LOST)

    def _call_roll(self) -> None:
        """Ask the scheduler which workers it has, and begin to admit those that are new."""
        try:
            present = self._client.nthreads(callback_timeout=_ANSWER_TIME)
        except Exception as error:
            raise self._lost() from error
        self._workers = {
            address: self._workers.get(address) or self._newcomer(address) for address in present
        }
        now = time.monotonic()
        self._next_roll_call = now + _ROLL_CALL_EVERY
        if any(worker.admission or worker.offer for worker in self._workers.values()):
            self._idle_since = now
        elif self._idle_since and now - self._idle_since > _WARN_OF_NO_WORKER_AFTER:
            if self._workers and not self._ever_admitted:
                raise ArenaError(f"No worker of {self._address} can be used: see the warnings.")
            _log.warning("Waiting for a worker. Start one with: dask worker %s", self._address)
            self._idle_since = None

    def _newcomer(self, address: str) -> _DaskWorker:
        return _DaskWorker(_Errand(address, self._admit(address)))

    def _admit(self, address: str) -> Steps[remote.Offer]:
        """Check that a worker has this code and can take part, and send it the known bots."""
        theirs = yield self._start_task(address, remote.identity)
        if theirs != remote.identity():
            raise _UnfitError(f"It has version {theirs} of the arena; this is {remote.identity()}.")
        offer: remote.Offer = yield self._start_task(address, remote.offer, self._needs)
        yield from self._supply(address, self._needs.digests)
        return offer

    def _play(
        self, address: str, offer: remote.Offer, key: int, spec: MatchSpec
    ) -> Steps[ResultOrFailure]:
        """Play a match on a worker, after sending it any bot that it lacks."""
        for _ in range(_MOST_SENDINGS):
            yield from self._supply(address, spec.digests)
            with self._referee(address, key) as ticket:
                outcome: ResultOrFailure | None = yield self._start_task(
                    address, remote.play, self._needs, self._run, offer, ticket, spec
                )
            if outcome:
                return outcome
        raise _UnfitError(_KEEPS_NO_COPIES)

    @contextmanager
    def _referee(self, address: str, key: int) -> Iterator[str]:
        """Listen to a referee of that match while the block runs. Gives its ticket."""
        ticket = uuid.uuid4().hex

        def send(answer: Answer) -> None:
            with suppress(Exception):  # The roll call notices a worker that has gone.
                self._client.run(remote.deliver, ticket, answer, workers=[address])

        desk = LedgerDesk(self._ledger, send) if self._ledger else None
        self._referees[ticket] = _Referee(key, desk)
        try:
            yield ticket
        finally:
            del self._referees[ticket]
            if desk:
                desk.close()

    def _supply(self, address: str, digests: Sequence[str]) -> Steps[None]:
        """Send the worker whichever of these bots it lacks, and have it build them."""
        needs = self._needs
        for _ in range(_MOST_SENDINGS):
            ready: remote.Readiness
            ready = yield self._start_task(address, remote.prepare, needs, self._run, digests)
            for digest, problem in ready.problems.items():
                if self._runs_here(digest):
                    raise _CannotRunError(digest, problem)
            if not ready.lacking:
                return
            for digest in ready.lacking:
                yield self._start_task(
                    address, remote.install, needs, digest, self._contents(digest)
                )
        raise _UnfitError(_KEEPS_NO_COPIES)

    def _advance_admission(self, address: str, worker: _DaskWorker) -> None:
        try:
            offer = worker.admission.advance() if worker.admission else None
        except DamagedCopyError:
            raise
        except Exception as error:
            self._refuse(address, str(error.__cause__ or error))
            return
        if offer:
            self._workers[address] = _DaskWorker(None, offer)
            self._ever_admitted = True
            if offer.warning:
                _log.warning("Worker %s: %s", address, offer.warning)

    def _refuse(self, address: str, reason: str) -> None:
        _log.warning("Worker %s is not used. %s", address, reason)
        self._workers[address] = _DaskWorker(None)

    def _lost(self) -> ArenaError:
        return ArenaError(
            f"The scheduler at {self._address} is lost. Every finished match is stored:"
            " `arena resume` carries on a run, with or without --cluster."
        )

    def close(self) -> None:
        with suppress(Exception):  # A scheduler that has gone cannot be told.
            self._client.close(timeout=2)
        for referee in list(self._referees.values()):
            if referee.desk:
                referee.desk.close()


def _connect(address: str) -> Client:
    if not address.rpartition(":")[2].isdecimal():
        raise InputError(f"--cluster takes tcp://HOST:PORT or tls://HOST:PORT, not {address!r}.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Dask warns of versions that differ.
            # By default the client keeps its last thousand messages, with small bots in them.
            dask.config.set({"distributed.admin.low-level-log-length": 0}),
        ):
            return Client(address, timeout=_CONNECT_TIME, set_as_default=False)
    except Exception as error:
        raise ArenaError(
            f"The Dask scheduler at {address} cannot be reached: {error}."
            " Check the address, that `dask scheduler` is running, and any TLS settings."
        ) from None
