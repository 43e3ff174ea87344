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
    """Watch the calling thread. `on_stuck` is called from another, with the place in the game."""
    signal.signal(ALARM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {ALARM})
    watched = threading.current_thread()
    threading.Thread(target=lambda: on_stuck(_watch(watched)), daemon=True).start()


def explain(game: str, place: str = "a call to compiled code") -> str:
    return (
        f"the game {game} is stuck: {place} did not return within {show_duration(PATIENCE)}."
        " Look there for a loop that never ends."
    )


def _watch(thread: threading.Thread) -> str:
    call, spent = None, 0.0
    while spent < PATIENCE or call is None:
        # It counts CPU time, so it goes off only if the process computes and this thread cannot.
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        waited = time_waited(thread)
        time.sleep(_LOOK_EVERY)
        last, call = call, _call_into_game(sys._current_frames().get(thread.ident or 0))
        # By looks and not by the clock, so that time in which the arena was stopped is left out.
        step = _LOOK_EVERY - (time_waited(thread) - waited)
        spent = spent + step if call and call is last else 0.0
    return f"{call.f_code.co_qualname} (line {call.f_lineno})"


def _call_into_game(innermost: FrameType | None) -> FrameType | None:
    """The frame of the game's code that the referee has called, if that is where the thread is."""
    call = None
    for frame, _ in traceback.walk_stack(innermost) if innermost else ():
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
