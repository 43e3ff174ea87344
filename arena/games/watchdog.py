"""Runs a game's code so that an endless loop in it becomes an error."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable

_TICK = 0.1


class StuckError(Exception):
    """The work stopped making progress. `stack` is where it was, outermost call first."""

    def __init__(self, stack: traceback.StackSummary) -> None:
        self.stack = stack


def run_watched(work: Callable[[], None], progress: Callable[[], object], seconds: float) -> None:
    """Do `work`, but raise StuckError once `progress()` has stayed the same for `seconds`.

    The work has a thread of its own, because a signal reaches only a program's main thread.
    """
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=guarded, name="game check", daemon=True)
    thread.start()
    seen, idle = progress(), 0.0
    try:
        while thread.is_alive():
            thread.join(_TICK)
            # Counted in ticks, so that a suspended program is not taken for a stuck one.
            now = progress()
            seen, idle = now, idle + _TICK if now == seen else 0.0
            if idle >= seconds and (frame := sys._current_frames().get(thread.ident or 0)):
                raise StuckError(traceback.extract_stack(frame))
    except BaseException:
        ident, ending = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        if thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ending)
        raise
    if errors:
        raise errors[0]
