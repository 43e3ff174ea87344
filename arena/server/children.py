"""Calls a function in a process of its own, which ends when this one does, however that is."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox.janitor import python_command
from arena.server.contest import Contest
from arena.server.server_paths import hide_paths
from arena.text import printable

_TIME_TO_END = 3.0
_log = logging.getLogger(__name__)


class Child:
    """The server's end of one such process."""

    def __init__(self, function: Callable[..., None], contest: Contest, *arguments: object) -> None:
        self.started = time.monotonic()
        self._process = subprocess.Popen(
            [*python_command(__name__), function.__name__],  # The name is for `ps` to show.
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=2,
            start_new_session=True,  # The server decides what Ctrl-C means.
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        with suppress(BrokenPipeError):  # `exit_code` reports the death.
            self._pipe.write(pickle.dumps((function, contest, arguments)))

    def exit_code(self) -> int | None:
        """None while it runs, and below 0 if a signal ended it."""
        if (code := self._process.poll()) is not None:
            self.dismiss()
        return code

    def dismiss(self) -> None:
        self._pipe.close()

    def wait(self) -> None:
        """For a child that has been dismissed."""
        try:
            self._process.wait(_TIME_TO_END + 2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class _Lines(logging.Formatter):
    def __init__(self, league: Path) -> None:
        super().__init__()
        self._league = league

    def format(self, record: logging.LogRecord) -> str:
        text = printable(hide_paths(super().format(record), self._league))
        return "Warning: " * (record.levelno >= logging.WARNING) + text


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError):
        function, contest, arguments = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_server, daemon=True).start()
        handler, logger = logging.StreamHandler(), logging.getLogger("arena")
        handler.setFormatter(_Lines(contest.folder.path))
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            function(contest, *arguments)
        except Exception as error:
            _log.error("%s", error, exc_info=not isinstance(error, ArenaError | OSError))
            sys.exit(1)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def _end_with_server() -> None:
    os.read(0, 1)  # Returns when the server closes the pipe, or dies.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    time.sleep(_TIME_TO_END)
    os._exit(1)
