"""The process that referees matches, one at a time, on cores of its own."""

import ctypes
import errno
import gc
import itertools
import os
import resource
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection

from arena.bots.host import Host
from arena.errors import DamagedCopyError, GatewayError, OutageError, OutOfTokensError
from arena.games import catalog
from arena.model.match import MatchResult, MatchSpec
from arena.pools import watchdog
from arena.pools.cores import claim_cores, pin
from arena.pools.pool import Cause, Failure, ResultOrFailure
from arena.pools.remote_ledger import RemoteLedger
from arena.referee.match import play_match
from arena.referee.programs.running_game import ProgramError
from arena.sandbox import janitor
from arena.sandbox.child_process import end_when_input_closes
from arena.units import GB

TERMINATED = 128 + signal.SIGTERM
"""The exit code of a worker that was told to end."""

_LIBC = ctypes.CDLL(None)
_MEMORY = 8 * GB
_OPEN_FILES = 8192
_TIME_TO_END = 5.0
# From the headers of Linux and glibc.
_SET_CHILD_SUBREAPER = 36
_M_ARENA_MAX = -8
_sending = threading.Lock()


def main() -> None:
    """Receive a host from the runner, and then play each match that it sends."""
    sys.stdout = sys.stderr  # A game's own prints must not wait in a buffer.
    signal.signal(signal.SIGINT, lambda *_: None)  # The runner decides what Ctrl-C means.
    signal.signal(signal.SIGTERM, _terminate)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    with suppress(EOFError, ConnectionError), Connection(int(sys.argv[1])) as runner:
        host = _with_gateway_connected(runner.recv(), runner)
        claims = _move_to_own_cores(host.cores)
        _prepare_for_a_long_run()
        gc.set_threshold(10_000)  # At the default, each batch would set off a collection.
        end_when_input_closes(signal.SIGTERM, grace=_TIME_TO_END, exit_code=TERMINATED)
        watchdog.start(lambda call: _give_up(runner, watchdog.explain(spec.game.name, call)))
        try:
            while True:
                spec: MatchSpec = runner.recv()
                _send(runner, _play(spec, host, runner))
                _tidy()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for claim in claims:
                claim.close()


def _send(runner: Connection, news: object) -> None:
    """Send the runner some news. Any thread may."""
    with _sending:
        runner.send(news)


def _with_gateway_connected(host: Host, runner: Connection) -> Host:
    """The host, with a gateway that reports to the runner, and if need be asks it for tokens."""
    if host.gateway is None:
        return host
    send = partial(_send, runner)
    ledger = host.gateway.ledger or RemoteLedger(send, runner.recv)
    return replace(host, gateway=replace(host.gateway, ledger=ledger, report=send))


def _move_to_own_cores(count: int) -> list[socket.socket]:
    """Pin this process, and so its bots. The cores are its own while the sockets are open."""
    claims = claim_cores(count)
    # Start the janitor before pinning, so that it takes no time from the table's cores.
    with suppress(OSError):  # If the disk is full, the first match says so.
        janitor.folder()
    pin(claims.keys())
    return list(claims.values())


def _play(spec: MatchSpec, host: Host, runner: Connection) -> ResultOrFailure:
    """Play a match, and after each game tell the runner how many have been played."""
    games = itertools.count(1)
    try:
        return _play_and_check_copies(spec, host, lambda: _send(runner, next(games)))
    except DamagedCopyError as error:
        return fatal_damage(error)
    except OutageError as error:
        return Failure(str(error), Cause.OUTAGE)
    except OutOfTokensError as error:
        return Failure(str(error), Cause.NO_TOKENS)
    except GatewayError as error:
        return Failure(str(error), Cause.NO_MODELS)
    except ProgramError as error:
        return Failure(str(error), last_mover=error.last_mover)
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            return Failure(f"The disk for temporary files is full ({error}).", Cause.FATAL)
        return Failure(catalog.explain(error, spec.game.name))


def fatal_damage(error: DamagedCopyError) -> Failure:
    """The failure for a damaged copy, which stops the run.

    Every match of that bot would fail alike, and none of them must become void for that.
    """
    advice = "If the league's folder was moved, move it back. `arena resume` then carries on a run."
    return Failure(f"{error} {advice}", Cause.FATAL)


def _play_and_check_copies(
    spec: MatchSpec, host: Host, game_ended: Callable[[], None]
) -> MatchResult:
    """Play a match, and check the bots' copies if anything went wrong in it.

    A copy that is damaged in mid-match looks like a crash, for which the bot must not be blamed.
    """
    result = None
    try:
        result = play_match(spec, host, game_ended)
        return result
    finally:
        if result is None or result.faults:
            for digest in spec.digests:
                host.problem(digest)  # Raises DamagedCopyError.


def _tidy() -> None:
    """Leave nothing of a match behind, so that the worker does not grow over a long run."""
    _reap()
    shutil.rmtree(janitor.working_folder(), ignore_errors=True)
    gc.collect()  # A leg and its players, with their output, refer to each other.
    with suppress(AttributeError):  # glibc keeps freed memory unless asked to give it back.
        _LIBC.malloc_trim(0)


def _reap() -> None:
    """Collect the children that have ended, which would otherwise stay as zombies."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _terminate(*_: object) -> None:
    """Handle SIGTERM. It raises nothing, since a finaliser or a game could swallow that."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _end_now()


def _give_up(runner: Connection, reason: str) -> None:
    """Fail the match in play, and end this process."""
    with suppress(OSError):
        _send(runner, Failure(reason))
    _end_now()


def _end_now() -> None:
    try:
        janitor.finish()
        _reap()
    finally:
        os._exit(TERMINATED)


def _prepare_for_a_long_run() -> None:
    """Set this process's limits, and see that neither zombies nor freed memory pile up."""
    for limit, wanted in ((resource.RLIMIT_DATA, _MEMORY), (resource.RLIMIT_NOFILE, _OPEN_FILES)):
        with suppress(ValueError, OSError):
            _, ceiling = resource.getrlimit(limit)
            resource.setrlimit(limit, (wanted, ceiling))
    # Adopt the bots' orphans, to wait for them: in a container, nobody else may.
    with suppress(AttributeError):
        _LIBC.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Keep one heap for all threads, since `malloc_trim` cannot give back all of a thread's own.
    with suppress(AttributeError):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
