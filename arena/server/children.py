"""Calls a function in a process of its own, which ends whenever the server does."""

import logging
import pickle
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox.child_process import ChildProcess, end_when_input_closes
from arena.server.contest import Contest
from arena.server.server_paths import hide_paths
from arena.text import printable

_TIME_TO_END = 3.0
"""The seconds that a dismissed child has to clean up, before it ends itself."""
_KILL_AFTER = _TIME_TO_END + 2
_log = logging.getLogger(__name__)


class Child:
    """The server's end of one such process."""

    def __init__(
        self,
        function: Callable[..., None],
        contest: Contest,
        *arguments: object,
        descriptors: Sequence[int] = (),
    ) -> None:
        """Start a process that calls `function(contest, *arguments)`, with `descriptors` open."""
        self.started = time.monotonic()
        # The function's name is only for `ps` to show. The server decides what Ctrl-C means, so
        # the child has a session of its own.
        self._process = ChildProcess(
            __name__, [function.__name__], descriptors=descriptors, own_session=True
        )
        with suppress(BrokenPipeError):  # `exit_code` reports the death.
            self._process.write(pickle.dumps((function, contest, arguments)))

    def exit_code(self) -> int | None:
        """Its exit code, which is below 0 if a signal ended it. None while it runs."""
        return self._process.exit_code()

    def dismiss(self) -> None:
        """Tell it to end, without waiting."""
        self._process.dismiss()

    def wait(self) -> None:
        """Wait for a dismissed child to end, and kill it if it does not."""
        self._process.close(_KILL_AFTER)


def end_all(children: Sequence[Child]) -> None:
    """End the children, all at the same time, and wait for them."""
    for child in children:
        child.dismiss()
    for child in children:
        child.wait()


class _LogFormatter(logging.Formatter):
    """Makes a log line safe to print, and takes the server's folders out of it."""

    def __init__(self, league: Path) -> None:
        super().__init__()
        self._league = league

    def format(self, record: logging.LogRecord) -> str:
        text = printable(hide_paths(super().format(record), self._league))
        return f"Warning: {text}" if record.levelno >= logging.WARNING else text


def main() -> None:
    """The child: read which function to call, and call it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError):
        function, contest, arguments = pickle.load(sys.stdin.buffer)
        end_when_input_closes(signal.SIGINT, grace=_TIME_TO_END, exit_code=1)
        log_to_standard_error(contest.folder.path)
        try:
            function(contest, *arguments)
        except Exception as error:
            _log.error("%s", error, exc_info=not isinstance(error, ArenaError | OSError))
            sys.exit(1)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def log_to_standard_error(league: Path) -> None:
    """Have this process print the arena's log, without the server's folders."""
    handler = logging.StreamHandler()
    handler.setFormatter(_LogFormatter(league))
    logger = logging.getLogger("arena")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
