"""Runs a game's code so that an endless loop in it becomes an error."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable

_TICK_SECONDS = 0.1


class StuckError(Exception):
    """The work stopped making progress. `stack` is where it was, outermost call first."""

    def __init__(self, stack: traceback.StackSummary) -> None:
        self.stack = stack


def run_watched(work: Callable[[], None], progress: Callable[[], object], seconds: float) -> None:
    """Call `work`, but raise StuckError once `progress()` has stayed the same for `seconds`.

    Whatever `work` raises is raised here. It runs in a thread of its own and is not timed by an
    alarm signal, because a signal reaches only a program's main thread.
    """
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=guarded, name="game check", daemon=True)
    thread.start()
    last_progress = progress()
    idle_seconds = 0.0
    try:
        while thread.is_alive():
            thread.join(_TICK_SECONDS)
            # Count ticks, not the clock, so that a suspended program is not taken for a stuck one.
            new_progress = progress()
            if new_progress == last_progress:
                idle_seconds += _TICK_SECONDS
            else:
                idle_seconds = 0.0
            last_progress = new_progress
            if idle_seconds >= seconds and (frame := sys._current_frames().get(thread.ident or 0)):
                raise StuckError(traceback.extract_stack(frame))
    except BaseException:
        _stop(thread)
        raise
    if errors:
        raise errors[0]


def _stop(thread: threading.Thread) -> None:
    """Raise SystemExit in `thread`. That takes effect when it next runs Python code."""
    if thread.is_alive():
        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
