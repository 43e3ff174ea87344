"""Starts the arena's own child processes, each of which ends when its input closes.

The parent holds the only other end of that pipe. So the child ends when the parent dismisses it,
and also when the parent dies, even by `kill -9`. Janitors, workers and the server's children are
all started in this way. None of them is confined: process.py does that for bots.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

_STANDARD_INPUT = 0
_STANDARD_ERROR = 2


class ChildProcess:
    """The parent's end of one such process."""

    def __init__(
        self,
        module: str,
        arguments: Sequence[str] = (),
        *,
        variables: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
        own_session: bool = False,
        silent: bool = False,
        folder: str | None = None,
    ) -> None:
        """Run `module.main()` in a new Python, with `arguments` as the rest of `sys.argv`.

        `variables` are added to its environment, it inherits the open `descriptors`, and `folder`
        is its working folder. In its `own_session`, it gets no Ctrl-C from the terminal. Unless it
        is `silent`, all that it prints goes to standard error, so as not to mix with results.
        """
        self._process = subprocess.Popen(
            [*_python_command(module), *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL if silent else _STANDARD_ERROR,
            stderr=subprocess.DEVNULL if silent else None,
            env={**os.environ, **(variables or {})},
            pass_fds=descriptors,
            start_new_session=own_session,
            cwd=folder,
        )
        assert self._process.stdin
        self._input = self._process.stdin

    def write(self, data: bytes) -> None:
        """Write to its input. Raises BrokenPipeError if it has died."""
        self._input.write(data)

    def exit_code(self) -> int | None:
        """Its exit code, which is below 0 if a signal ended it. None while it runs."""
        code = self._process.poll()
        if code is not None:
            self._input.close()
        return code

    def dismiss(self) -> None:
        """Tell it to end, without waiting. Several children can then end at the same time."""
        self._input.close()

    def close(self, kill_after: float | None) -> int:
        """Dismiss it, wait for it, and return its exit code.

        If it still runs after `kill_after` seconds, it is killed. With None, it never is.
        """
        self.dismiss()
        try:
            return self._process.wait(kill_after)
        except subprocess.TimeoutExpired:
            self.kill()
            return self._process.wait()

    def kill(self) -> None:
        """End it at once, with no chance to clean up."""
        self._process.kill()


def end_when_input_closes(stop_signal: signal.Signals, grace: float, exit_code: int) -> None:
    """In a child: start a thread that ends this process once its input has closed.

    It sends `stop_signal` to the main thread, which can then clean up. If the process still runs
    `grace` seconds later, the thread ends it with `exit_code`. Read what the parent writes before
    calling this, since any further byte counts as the end.
    """

    def watch() -> None:
        os.read(_STANDARD_INPUT, 1)  # Returns when the parent closes the pipe, or dies.
        signal.pthread_kill(threading.main_thread().ident or 0, stop_signal)
        time.sleep(grace)
        os._exit(exit_code)

    threading.Thread(target=watch, daemon=True).start()


def _python_command(module: str) -> list[str]:
    """The command that runs `module.main()`."""
    root = str(Path(__file__).resolve().parents[2])
    # The garbage collector is off while modules load, and is then told to skip them for good.
    load = f"gc.disable(); from {module} import main; gc.freeze(); gc.enable()"
    code = f"import gc, sys; sys.path.append({root!r}); {load}; main()"
    # -P keeps the working folder off the import path: a league may hold a random.py of its own.
    return [sys.executable, "-P", "-c", code]
