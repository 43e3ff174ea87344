"""The process that referees matches, one at a time, on cores of its own."""

import ctypes
import errno
import gc
import itertools
import os
import resource
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.bots.host import Host
from arena.games import catalog
from arena.model.match import MatchSpec
from arena.pools.pool import Cause, Failure, Outcome
from arena.referee.match import play_match
from arena.sandbox import janitor
from arena.units import GB

TERMINATED = 128 + signal.SIGTERM

_LIBC = ctypes.CDLL(None)
_MEMORY = 8 * GB
_SET_CHILD_SUBREAPER = 36
_M_ARENA_MAX = -8


def main() -> None:
    sys.stdout = sys.stderr  # A game's own prints must not wait in a buffer.
    signal.signal(signal.SIGINT, lambda *_: None)  # The runner decides what Ctrl-C means.
    signal.signal(signal.SIGTERM, _terminate)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    with suppress(EOFError, ConnectionError), Connection(int(sys.argv[1])) as runner:
        host: Host = runner.recv()
        claims = pin(host.cores)
        _harden()
        threading.Thread(target=_end_with_runner, daemon=True).start()
        try:
            while True:
                runner.send(_play(runner.recv(), host, runner))
                _tidy()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for claim in claims:
                claim.close()


def _play(spec: MatchSpec, host: Host, runner: Connection) -> Outcome:
    games = itertools.count(1)
    try:
        return play_match(spec, host, lambda: runner.send(next(games)))
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return Failure(f"The disk for temporary files is full ({error}).", Cause.FATAL)
        return Failure(catalog.explain(error, spec.game.name))


def _tidy() -> None:
    """Leave nothing of a match behind, so that a night's last finds the worker as its first did."""
    _reap()
    gc.collect()  # A table and its players, with their output, refer to each other.
    with suppress(AttributeError):  # glibc keeps what a flood of messages took, unless asked.
        _LIBC.malloc_trim(0)


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _terminate(*_: object) -> None:
    # Not by an exception, which a finaliser or a game's own `except` would swallow.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        janitor.finish()
        _reap()
    finally:
        os._exit(TERMINATED)


def _end_with_runner() -> None:
    os.read(0, 1)  # Returns when the runner closes the pipe, or dies.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(5)
    os._exit(TERMINATED)


def allowed_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def pin(count: int) -> list[socket.socket]:
    """Keep this process, and so its bots, on the cores that the fewest other tables use.

    The claims are abstract sockets, which every worker on the machine sees and which vanish
    with their process. They hold while the returned sockets are open.
    """
    if not hasattr(os, "sched_setaffinity"):
        return []
    allowed = allowed_cores()
    claims: dict[int, socket.socket] = {}
    for turn, core in itertools.product(range(1024), allowed):
        if len(claims) == min(count, len(allowed)):
            break
        if core not in claims:
            claim = socket.socket(socket.AF_UNIX)
            try:
                claim.bind(f"\0racehorse-arena/core-{core}/{turn}")
                claims[core] = claim
            except OSError:
                claim.close()
    with suppress(OSError):
        os.sched_setaffinity(0, claims or allowed)
    return list(claims.values())


def _harden() -> None:
    for limit, wanted in ((resource.RLIMIT_DATA, _MEMORY), (resource.RLIMIT_NOFILE, 8192)):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (wanted, resource.getrlimit(limit)[1]))
    # Adopt the bots' orphans, to wait for them: in a container, nobody else may.
    with suppress(AttributeError):
        _LIBC.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # One heap for all threads: `malloc_trim` cannot give back all of a thread's own.
    with suppress(AttributeError):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
