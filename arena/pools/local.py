"""A pool of worker processes on this machine."""

import os
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Pipe, wait

from arena.bots.host import Host
from arena.errors import InputError
from arena.model.match import MatchSpec
from arena.pools import watchdog, worker
from arena.pools.cores import usable_cores
from arena.pools.pool import IN_PROCESS_HAS_NO_SANDBOX, Cause, Failure, News
from arena.sandbox.janitor import python_command

_ENDED_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP, worker.TERMINATED)


class Worker:
    """The runner's end of one worker process."""

    def __init__(self, in_process: bool = False) -> None:
        """Send it a host, and then matches. `in_process` says that bots will run inside it."""
        self._in_process = in_process
        self._game = ""
        self.connection, its_end = Pipe()
        # Blocked until the worker has its handler, so an early Ctrl-C prints no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with its_end:
                self._process = subprocess.Popen(
                    [*python_command(worker.__name__), str(its_end.fileno())],
                    # As in a bot's own process, so that its sets keep their order.
                    env=os.environ | ({"PYTHONHASHSEED": "0"} if in_process else {}),
                    stdin=subprocess.PIPE,
                    stdout=2,  # A game's own prints must not mix with results.
                    pass_fds=[its_end.fileno()],
                )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def send(self, item: Host | MatchSpec) -> None:
        if isinstance(item, MatchSpec):
            self._game = item.game.name
        with suppress(ConnectionError):  # `receive` reports the death.
            self.connection.send(item)

    def receive(self) -> News:
        try:
            news: News = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            code = self._process.returncode
            if self._in_process and code not in _ENDED_FROM_OUTSIDE:
                return Failure(
                    f"A bot or the game ended the process that they shared (status {code})."
                    " To learn which, play them without --in-process.",
                    Cause.FATAL,
                )
            if code == -watchdog.ALARM:
                return Failure(watchdog.explain(self._game))
            cause = Cause.LOST if code in _ENDED_FROM_OUTSIDE else Cause.FAILED
            return Failure(f"its worker process ended with status {code}.", cause)
        return news

    def dismiss(self) -> None:
        self.connection.close()
        if self._process.stdin:
            self._process.stdin.close()

    def close(self) -> None:
        self.dismiss()
        try:
            self._process.wait(0.5 if self._in_process else 10)  # A bot may keep it from ending.
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class LocalPool:
    """Starts workers as they are needed, so a dead one is replaced."""

    def __init__(
        self,
        find_host: Callable[[], Host],
        workers: int | None,
        sandbox_required: bool = False,
        in_process: bool = False,
    ) -> None:
        self._sandbox_required, self._in_process = sandbox_required, in_process
        first = Worker(in_process)  # It loads while the sandbox is tried and the bots are built.
        try:
            self._host = find_host()
        except BaseException:
            first.close()
            raise
        first.send(self._host)
        self.size = workers or max(1, usable_cores() // self._host.cores)
        self._idle = [first]
        self._busy: dict[Worker, int] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self.size

    def submit(self, key: int, spec: MatchSpec) -> None:
        if spec.in_process and self._sandbox_required:  # A stored gauntlet may ask for it.
            raise InputError(IN_PROCESS_HAS_NO_SANDBOX)
        if self._idle:
            chosen = self._idle.pop()
        else:
            chosen = Worker(self._in_process)
            chosen.send(self._host)
        self._busy[chosen] = key
        chosen.send(spec)

    def wait(self, seconds: float) -> list[tuple[int, News]]:
        ready = wait([each.connection for each in self._busy], seconds)
        reports = []
        for each in [each for each in self._busy if each.connection in ready]:
            news = each.receive()
            reports.append((self._busy[each], news))
            if not isinstance(news, int):
                del self._busy[each]
                if isinstance(news, Failure):
                    each.close()  # Whatever went wrong may have left it unfit.
                else:
                    self._idle.append(each)
        return reports

    def close(self) -> None:
        workers = [*self._idle, *self._busy]
        for each in workers:
            each.dismiss()
        for each in workers:
            each.close()
