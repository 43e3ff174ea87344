"""A pool of worker processes on this machine."""

import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Pipe, wait

from arena.bots.host import Host
from arena.errors import InputError
from arena.model.match import MatchSpec
from arena.pools import watchdog
from arena.pools.cores import usable_cores
from arena.pools.load import TableLoads
from arena.pools.pool import IN_PROCESS_HAS_NO_SANDBOX, Cause, Failure, News, has_ended
from arena.pools.remote_ledger import Answer
from arena.pools.worker import TERMINATED
from arena.sandbox.child_process import ChildProcess

_ENDED_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP, TERMINATED)
_KILL_AFTER = 10.0
"""The seconds that a dismissed worker has to end."""
_KILL_IN_PROCESS_AFTER = 0.5
"""Fewer for a worker with bots inside it, since one of them may keep it from ever ending."""


class Worker:
    """The runner's end of one worker process."""

    def __init__(self, find_host: Callable[[], Host], in_process: bool = False) -> None:
        """Start the process, and give it its host. `in_process` says that bots will run inside it.

        `find_host` is called while the process loads, since it may have to build the bots.
        """
        self._in_process = in_process
        self._game_name = ""
        self.connection, workers_end = Pipe()
        # Blocked until the worker has its handler, so an early Ctrl-C prints no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with workers_end:
                self._process = ChildProcess(
                    "arena.pools.worker",
                    [str(workers_end.fileno())],
                    # A bot's own process has this seed too, so its sets have the same order here.
                    variables={"PYTHONHASHSEED": "0"} if in_process else {},
                    descriptors=[workers_end.fileno()],
                )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            self.host = find_host()
        except BaseException:
            self.close()
            raise
        self.send(self.host)

    def start_match(self, spec: MatchSpec) -> None:
        """Have it play a match. `receive` gives the progress, and then the outcome."""
        self._game_name = spec.game.name
        self.send(spec)

    def send(self, item: Host | MatchSpec | Answer) -> None:
        with suppress(ConnectionError):  # `receive` reports the death.
            self.connection.send(item)

    def receive(self) -> News:
        """Wait for its next news. If it has died, that is a Failure."""
        try:
            news: News = self.connection.recv()
        except (EOFError, OSError):
            return self._explain_death(self.close())
        return news

    def _explain_death(self, code: int) -> Failure:
        if self._in_process and code not in _ENDED_FROM_OUTSIDE:
            return Failure(
                f"A bot or the game ended the process that they shared (status {code})."
                " To learn which, play them without --in-process.",
                Cause.FATAL,
            )
        if code == -watchdog.ALARM:
            return Failure(watchdog.explain(self._game_name))
        cause = Cause.LOST if code in _ENDED_FROM_OUTSIDE else Cause.FAILED
        return Failure(f"its worker process ended with status {code}.", cause)

    def dismiss(self) -> None:
        """Tell it to end, without waiting."""
        self.connection.close()
        self._process.dismiss()

    def close(self) -> int:
        """End it, and return its exit code."""
        self.dismiss()
        return self._process.close(_KILL_IN_PROCESS_AFTER if self._in_process else _KILL_AFTER)


class LocalPool:
    """Workers on this machine. They are started as they are needed, so a dead one is replaced."""

    def __init__(
        self,
        find_host: Callable[[], Host],
        workers: int | None,
        sandbox_required: bool = False,
        in_process: bool = False,
    ) -> None:
        """With `workers` None, there are as many as the machine has cores for, and more while
        some of them wait for models.

        Each spec says whether it is played `in_process`, but the pool must know sooner. Python
        reads its hash seed only as it starts, and the first worker starts before any spec exists.
        """
        self._sandbox_required = sandbox_required
        self._in_process = in_process
        first = Worker(find_host, in_process)
        self._host = first.host
        self.size = workers or max(1, usable_cores() // self._host.cores)
        self._most_tables = self.size
        if self._host.gateway and not workers:
            self._most_tables += self._host.gateway.settings.calls_at_once
        self._loads = TableLoads()
        self._idle = [first]
        self._busy: dict[Worker, int] = {}
        """The key of the match that each is playing."""

    def has_room(self) -> bool:
        keys = self._busy.values()
        return len(keys) < self._most_tables and self._loads.have_room(keys, self.size)

    def submit(self, key: int, spec: MatchSpec) -> None:
        if spec.in_process and self._sandbox_required:  # A stored gauntlet may ask for it.
            raise InputError(IN_PROCESS_HAS_NO_SANDBOX)
        worker = self._idle.pop() if self._idle else Worker(lambda: self._host, self._in_process)
        self._busy[worker] = key
        worker.start_match(spec)

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        ready = wait([worker.connection for worker in self._busy], seconds)
        reports = []
        for worker, key in list(self._busy.items()):
            if worker.connection not in ready:
                continue
            news = worker.receive()
            reports.append((key, news))
            self._loads.hear(key, news)
            if not has_ended(news):
                continue
            self._loads.forget(key)
            del self._busy[worker]
            if isinstance(news, Failure):
                worker.close()  # Whatever went wrong may have left it unfit.
            else:
                self._idle.append(worker)
        return reports

    def close(self) -> None:
        workers = [*self._idle, *self._busy]
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.close()
