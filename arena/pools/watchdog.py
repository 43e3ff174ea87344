"""Notices when a worker's game is stuck in one call, such as a loop inside `apply`."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType

from arena.games import Game, State
from arena.sandbox.meter import time_waited
from arena.units import show_duration

PATIENCE = 30.0
"""The seconds that one call into a game may take, not counting waits for a core."""
ALARM = signal.SIGVTALRM
"""Ends a worker whose game loops in C code and lets no other thread run."""

_LOOK_EVERY = 0.25
_OUTSIDE_THE_GAME = ("arena.players", "arena.bots", "arena.sandbox", "arena.pools")


def start(on_stuck: Callable[[str], None]) -> None:
    """Watch the calling thread. `on_stuck` is called from another, with the stuck call's name."""
    signal.signal(ALARM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {ALARM})
    watched = threading.current_thread()
    threading.Thread(target=lambda: on_stuck(_watch(watched)), daemon=True).start()


def explain(game: str, call: str = "a call to compiled code") -> str:
    """Say that the game is stuck in that call."""
    return (
        f"the game {game} is stuck: {call} did not return within {show_duration(PATIENCE)}."
        " Look there for a loop that never ends."
    )


def _watch(thread: threading.Thread) -> str:
    """Wait until one call into the game has taken too long, and return its name and line."""
    call = None
    spent = 0.0
    while spent < PATIENCE or call is None:
        # Put the alarm off again. It counts CPU time, so it goes off only if the process keeps
        # computing and this thread never gets to run.
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        waited_before = time_waited(thread)
        time.sleep(_LOOK_EVERY)
        previous_call = call
        call = _call_into_game(sys._current_frames().get(thread.ident or 0))
        if call and call is previous_call:
            # Count looks and not the clock, so that time in which the arena was stopped is left
            # out. So is the time in which the thread waited for a core.
            spent += _LOOK_EVERY - (time_waited(thread) - waited_before)
        else:
            spent = 0.0
    return f"{call.f_code.co_qualname} (line {call.f_lineno})"


def _call_into_game(innermost: FrameType | None) -> FrameType | None:
    """The frame of the game's code that the referee has called, if that is where the thread is."""
    if innermost is None:
        return None
    call = None
    for frame, _ in traceback.walk_stack(innermost):
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("arena.referee"):
            return call
        if module.startswith(_OUTSIDE_THE_GAME):
            return None
        if not module.startswith("arena.") or _is_method_of_game(frame):
            call = frame
    return None


def _is_method_of_game(frame: FrameType) -> bool:
    owner = frame.f_globals.get(frame.f_code.co_qualname.partition(".")[0])
    return isinstance(owner, type) and issubclass(owner, Game | State)
