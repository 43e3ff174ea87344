"""The process that referees matches, one at a time, on cores of its own."""

import ctypes
import errno
import gc
import itertools
import os
import resource
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.bots.host import Host
from arena.errors import DamagedCopyError
from arena.games import catalog
from arena.model.match import MatchResult, MatchSpec
from arena.pools import watchdog
from arena.pools.cores import pin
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
        gc.set_threshold(10_000)  # Or each batch would set off a collection.
        threading.Thread(target=_end_with_runner, daemon=True).start()
        watchdog.start(lambda place: _give_up(runner, watchdog.explain(spec.game.name, place)))
        try:
            while True:
                spec: MatchSpec = runner.recv()
                runner.send(_play(spec, host, runner))
                _tidy()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for claim in claims:
                claim.close()


def _play(spec: MatchSpec, host: Host, runner: Connection) -> Outcome:
    games = itertools.count(1)
    try:
        return _play_sound_copies(spec, host, lambda: runner.send(next(games)))
    except DamagedCopyError as error:
        return fatal_damage(error)
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return Failure(f"The disk for temporary files is full ({error}).", Cause.FATAL)
        return Failure(catalog.explain(error, spec.game.name))


def fatal_damage(error: DamagedCopyError) -> Failure:
    """It stops the run: every match of that bot would fail alike, and none must be void for it."""
    advice = "If the league's folder was moved, move it back. `arena resume` then carries on a run."
    return Failure(f"{error} {advice}", Cause.FATAL)


def _play_sound_copies(spec: MatchSpec, host: Host, game_ended: Callable[[], None]) -> MatchResult:
    """A copy that is damaged in mid-match looks like a crash, so any trouble has them checked."""
    result = None
    try:
        result = play_match(spec, host, game_ended)
        return result
    finally:
        if result is None or result.faults:
            for digest in spec.bots:
                host.problem(digest)  # Raises DamagedCopyError.


def _tidy() -> None:
    """Leave nothing of a match behind, so that a night's last finds the worker as its first did."""
    _reap()
    shutil.rmtree(janitor.working_folder(), ignore_errors=True)
    gc.collect()  # A leg and its players, with their output, refer to each other.
    with suppress(AttributeError):  # glibc keeps what a flood of messages took, unless asked.
        _LIBC.malloc_trim(0)


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _terminate(*_: object) -> None:
    # Not by an exception, which a finaliser or a game's own `except` would swallow.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _end_now()


def _give_up(runner: Connection, reason: str) -> None:
    with suppress(OSError):
        runner.send(Failure(reason))
    _end_now()


def _end_now() -> None:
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
