"""A pool of workers on a Dask cluster. They share no disk with the league."""

import logging
import queue
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from distributed import Client, Future

from arena.errors import ArenaError, InputError
from arena.model.match import MatchSpec
from arena.pools import remote
from arena.pools.pool import Cause, Failure, News

_log = logging.getLogger(__name__)
_CONNECT_TIME = 5
_ANSWER_TIME = 10
_ROLL_CALL_EVERY = 1.0
_PATIENCE = 10.0

Admission = Generator[Future[Any], Any, remote.Offer]


@dataclass
class _Member:
    """A worker is admitted in steps, has an offer once it is, and has neither if refused."""

    admission: Admission | None
    step: Future[Any] | None = None
    offer: remote.Offer | None = None


class ClusterPool:
    """Each task is tied to one admitted worker, so Dask never reruns it on another."""

    def __init__(
        self,
        address: str,
        needs: remote.Needs,
        contents: Callable[[str], list[tuple[str, bytes]]],
        runs_here: Callable[[str], bool],
    ) -> None:
        self._address, self._needs = address, needs
        self._contents, self._runs_here = contents, runs_here
        self._members: dict[str, _Member] = {}
        self._playing: dict[int, tuple[str, Future[Any]]] = {}
        self._signals: queue.SimpleQueue[tuple[int, int] | None] = queue.SimpleQueue()
        self._topic = f"arena-{uuid.uuid4().hex}"
        self._next_roll_call = 0.0
        self._idle_since: float | None = time.monotonic()
        self._ever_admitted = False
        for name in ("distributed", "distributed.client"):  # They log what is reported here.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._client = _connect(address)
        self._client.subscribe_topic(self._topic, lambda event: self._signals.put(tuple(event[1])))

    def has_room(self) -> bool:
        return self._free() is not None

    def _free(self) -> tuple[str, remote.Offer] | None:
        busy = Counter(address for address, _ in self._playing.values())
        for address, member in self._members.items():
            if member.offer and busy[address] < member.offer.tables:
                return address, member.offer
        return None

    def submit(self, key: int, spec: MatchSpec) -> None:
        free = self._free()
        assert free
        address, offer = free
        task = self._start(address, remote.play, spec, offer, self._topic, key)
        self._playing[key] = address, task

    def _start(self, address: str, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        try:
            with warnings.catch_warnings(action="ignore"):  # Dask finds a large bot remarkable.
                # As a partial, or Dask would search the arguments for tasks of its own.
                task: Future[Any] = self._client.submit(
                    partial(function, *arguments),
                    key=f"arena-{function.__name__}-{uuid.uuid4().hex}",
                    workers=[address],
                    pure=False,
                )
        except Exception as error:
            raise self._lost() from error
        task.add_done_callback(lambda _: self._signals.put(None))
        return task

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        reports: list[tuple[int, News]] = []
        with suppress(queue.Empty):
            signal = self._signals.get(timeout=seconds)
            while True:
                if signal and signal[0] in self._playing:
                    reports.append(signal)
                signal = self._signals.get_nowait()
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() > self._next_roll_call:
            self._call_roll()
        for address, member in self._members.items():
            self._advance(address, member)
        for key, (address, task) in list(self._playing.items()):
            if task.done() or address not in self._members:
                del self._playing[key]
                reports.append((key, self._outcome(address, task)))
        return reports

    def _outcome(self, address: str, task: Future[Any]) -> News:
        try:
            outcome: News = task.result(_ANSWER_TIME) if task.done() else _left(address)
        except Exception as error:
            outcome = Failure(f"worker {address} failed: {error}", Cause.LOST)
        task.release()
        if not isinstance(outcome, Failure) or outcome.cause is Cause.FAILED:
            return outcome
        if outcome.cause is Cause.FATAL:
            self._refuse(address, outcome.reason)
        elif address in self._members:
            self._members[address] = _Member(self._admit(address))
        return replace(outcome, cause=Cause.LOST)

    def _call_roll(self) -> None:
        try:
            present = self._client.nthreads(callback_timeout=_ANSWER_TIME)
        except Exception as error:
            raise self._lost() from error
        self._members = {a: self._members.get(a) or _Member(self._admit(a)) for a in present}
        now = time.monotonic()
        self._next_roll_call = now + _ROLL_CALL_EVERY
        if any(member.admission or member.offer for member in self._members.values()):
            self._idle_since = now
        elif self._idle_since and now - self._idle_since > _PATIENCE:
            if self._members and not self._ever_admitted:
                raise ArenaError(f"No worker of {self._address} can be used: see the warnings.")
            _log.warning("Waiting for a worker. Start one with: dask worker %s", self._address)
            self._idle_since = None

    def _admit(self, address: str) -> Admission:
        theirs = yield self._start(address, remote.identity)
        if theirs != remote.identity():
            raise ArenaError(f"It has version {theirs} of the arena; this is {remote.identity()}.")
        for digest in (yield self._start(address, remote.missing, self._needs)):
            yield self._start(address, remote.install, digest, self._contents(digest))
        offer: remote.Offer = yield self._start(address, remote.offer, self._needs)
        for digest, problem in offer.host.problems.items():
            if self._runs_here(digest):
                raise ArenaError(f"A bot that runs on this machine would forfeit there. {problem}")
        return offer

    def _advance(self, address: str, member: _Member) -> None:
        if member.admission is None or (member.step and not member.step.done()):
            return
        try:
            member.step = member.admission.send(member.step and member.step.result(_ANSWER_TIME))
        except StopIteration as admitted:
            self._members[address] = _Member(None, offer=admitted.value)
            self._ever_admitted = True
            if admitted.value.warning:
                _log.warning("Worker %s: %s", address, admitted.value.warning)
        except Exception as error:
            self._refuse(address, str(error.__cause__ or error))

    def _refuse(self, address: str, reason: str) -> None:
        _log.warning("Worker %s is not used. %s", address, reason)
        self._members[address] = _Member(None)

    def _lost(self) -> ArenaError:
        return ArenaError(
            f"The scheduler at {self._address} is lost. Every finished match is stored:"
            " `arena resume` carries on a run, with or without --cluster."
        )

    def close(self) -> None:
        with suppress(Exception):  # A scheduler that has gone cannot be told.
            self._client.close(timeout=2)


def _left(address: str) -> Failure:
    return Failure(f"worker {address} left.", Cause.LOST)


def _connect(address: str) -> Client:
    if not address.rpartition(":")[2].isdecimal():
        raise InputError(f"--cluster takes tcp://HOST:PORT or tls://HOST:PORT, not {address!r}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # Of versions that do not matter here.
            return Client(address, timeout=_CONNECT_TIME, set_as_default=False)
    except Exception as error:
        raise ArenaError(
            f"The Dask scheduler at {address} cannot be reached: {error}."
            " Check the address, that `dask scheduler` is running, and any TLS settings."
        ) from None
