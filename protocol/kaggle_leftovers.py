"""Ends what a Kaggle agent leaves running after a game, as the end of its episode does there."""

import atexit
import ctypes
import gc
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_FOR_HANDLERS = 0.5


class Leftovers:
    """Keeps track of what the code in one folder starts. A process needs only one of these."""

    def __init__(self, folder: str) -> None:
        self._prefix = folder + os.sep
        self._exit_handlers: list[Callable[[], object]] = []
        self._register_at_exit = atexit.register
        atexit.register = self._register
        if sys.platform == "linux":
            # A helper whose parent has ended then becomes this process's child, and can be found.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def end(self) -> None:
        """Run the agent's exit handlers, and then end its threads and its processes."""
        if self._exit_handlers:
            # A handler may wait for a helper, which ends only when it is killed below.
            handlers, self._exit_handlers = self._exit_handlers, []
            thread = threading.Thread(target=_run_in_reverse, args=[handlers], daemon=True)
            thread.start()
            thread.join(_SECONDS_FOR_HANDLERS)
        self._end_threads()
        _close_pools()
        _end_processes()

    def _register(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Stand in for `atexit.register`. A library's handlers still wait for the real exit."""
        if not self._is_agents(sys._getframe(1)):
            return self._register_at_exit(function, *arguments, **options)
        self._exit_handlers.append(partial(function, *arguments, **options))
        return function

    def _end_threads(self) -> None:
        """Make each thread that is inside the agent's code exit, as soon as it next runs."""
        for thread, top in sys._current_frames().items():
            frames = (frame for frame, _ in traceback.walk_stack(top))
            if thread != threading.get_ident() and any(map(self._is_agents, frames)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(SystemExit)
                )

    def _is_agents(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._prefix)


def _run_in_reverse(handlers: list[Callable[[], object]]) -> None:
    for handler in reversed(handlers):
        try:
            handler()
        except (Exception, SystemExit):
            traceback.print_exc()


def _close_pools() -> None:
    """Close the pools of `multiprocessing`, which would replace workers that were only killed."""
    if module := sys.modules.get("multiprocessing.pool"):
        for pool in [thing for thing in gc.get_objects() if issubclass(type(thing), module.Pool)]:
            pool.terminate()


def _end_processes() -> None:
    """Kill every process below this one, and wait for them."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return  # It has none, so the import is saved.
    import psutil

    # The tracker and the fork server of `multiprocessing` serve all games, and must not be killed.
    tracking = sys.modules.get("multiprocessing.resource_tracker")
    forking = sys.modules.get("multiprocessing.forkserver")
    spared = {
        getattr(getattr(tracking, "_resource_tracker", None), "_pid", None),
        getattr(getattr(forking, "_forkserver", None), "_forkserver_pid", None),
    }
    while helpers := [
        helper for helper in psutil.Process().children(recursive=True) if helper.pid not in spared
    ]:
        for helper in helpers:
            with suppress(psutil.Error):
                helper.kill()
        for helper in helpers:
            with suppress(ChildProcessError):
                os.waitpid(helper.pid, 0)
