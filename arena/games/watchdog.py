"""Runs a game's code so that an endless loop in it becomes an error."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_TICK_SECONDS = 0.1
_MOST_STRETCH = 20
"""However long it has waited for a core, work is stuck after this many times its limit."""


class StuckError(Exception):
    """The work stopped making progress. `stack` is where it was, outermost call first."""

    def __init__(self, stack: traceback.StackSummary) -> None:
        self.stack = stack


def run_watched(
    work: Callable[[], None],
    progress: Callable[[], object],
    seconds: float,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Call `work`, but raise StuckError once `progress()` has stayed the same for `seconds`.

    Time spent waiting for a core does not count. `meanwhile` is called several times a second.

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
    stall: _Stall | None = None
    try:
        while thread.is_alive():
            thread.join(_TICK_SECONDS)
            meanwhile()
            if (new_progress := progress()) != last_progress or not thread.is_alive():
                last_progress, stall = new_progress, None
                continue
            stall = stall or _Stall(thread)
            stall.tick()
            if stall.exceeds(seconds) and (frame := sys._current_frames().get(thread.ident or 0)):
                raise StuckError(traceback.extract_stack(frame))
    except BaseException:
        _stop(thread)
        raise
    if errors:
        raise errors[0]


class _Stall:
    """A stretch of time in which a thread has made no progress."""

    def __init__(self, thread: threading.Thread) -> None:
        self._thread = thread
        self._seconds = 0.0
        self._waits_before = _waits_for_a_core(thread)

    def tick(self) -> None:
        # Count ticks, not the clock, so that a suspended program is not taken for a stuck one.
        self._seconds += _TICK_SECONDS

    def exceeds(self, limit: float) -> bool:
        """Whether it has lasted that many seconds, beyond the longest wait for a core."""
        if self._seconds < limit:
            return False
        waits = _waits_for_a_core(self._thread).items()
        waited = max((wait - self._waits_before.get(task, 0) for task, wait in waits), default=0)
        return self._seconds - waited >= limit or self._seconds >= _MOST_STRETCH * limit


def _waits_for_a_core(thread: threading.Thread) -> dict[Path, float]:
    """The seconds that `thread` has waited, and each thread of this process's descendants.

    A game may be waiting for an engine that it has started. Only Linux keeps these figures.
    """
    import psutil  # Here, since most checks are over before it is needed.

    tasks = [Path(f"/proc/self/task/{thread.native_id}")]
    with suppress(psutil.Error, OSError):
        for child in psutil.Process().children(recursive=True):
            tasks += Path(f"/proc/{child.pid}/task").glob("*")
    waits = {}
    for task in tasks:
        with suppress(OSError, IndexError):
            waits[task] = int((task / "schedstat").read_text().split()[1]) / 1e9
    return waits


def _stop(thread: threading.Thread) -> None:
    """Raise SystemExit in `thread`. That takes effect when it next runs Python code."""
    if thread.is_alive():
        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
