"""A leg whose Python bots play inside this process: no sockets, no sandbox and no clock."""

import signal
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Self, TypeVar

from arena.bots.program import Program, working_copy
from arena.bots.python.python_script import python_script
from arena.model.faults import FaultError, FaultKind
from arena.model.limits import Limits
from arena.model.move_times import TimeSpent
from arena.players.answers import check_answer
from arena.players.channel import Received, read_answer
from arena.players.clock import patience
from arena.players.loaded import LoadedScript
from arena.players.outgoing import as_received
from arena.sandbox.output import Excerpt, last_lines
from arena.units import show_duration
from protocol.client import answer_batch, describe, encode_answer, reply
from protocol.codec import BATCH, Message
from protocol.sdk import Responder

T = TypeVar("T")
_LOOK_EVERY = 0.5
"""The seconds between two looks for a bot that is stuck."""


class _Stuck(BaseException):
    """Raised inside a bot that is taken to be in an endless loop."""


def _arrives_unchanged(action: object) -> bool:
    """Whether it is a short word or a small number, which need not be encoded and read back."""
    if type(action) is str:
        return len(action) < 100 and action.isascii()
    return type(action) is int and abs(action) < 1 << 31


class InProcessPlayer:
    """A bot that is asked by a call, and gets and sends just what it would over a socket."""

    def __init__(self, program: Program, limits: Limits, answer_bytes: int) -> None:
        self.move_ms = round(limits.move_time * 1000)
        self.bank_ms = round(limits.bank * 1000)
        self.move_times: list[float] = []
        """In CPU time, so that a busy machine does not change them."""
        self.banks: list[tuple[int, int]] = []
        self.patience_left: float | None = None
        """The seconds until it is taken to be stuck. None unless its code is running."""
        self._limits = limits
        self._answer_bytes = answer_bytes
        # A copy, because nothing stops it from writing to its folder.
        self._script = LoadedScript(python_script(working_copy(program.folder), program.run))
        self._batches = False
        self._starting = self._moving = 0.0

    def greet(self) -> None:
        """Run the bot's script, which stands for its hello. Raises FaultError if that fails."""
        began = time.perf_counter()
        loaded = self._call(self._script.load, self._limits.start_time)
        self._starting += time.perf_counter() - began
        if loaded is None:
            raise FaultError(FaultKind.START, "To play in process, it must call run(MyBot).")
        bot_class, self._batches = loaded
        self._responder = Responder(bot_class)

    def takes_batches(self) -> bool:
        return self._batches

    def ask(self, message: Message) -> Message:
        messages = message["messages"] if message["type"] == BATCH else (message,)
        moves = len(messages) if messages[0]["type"] == "act" else 0
        limits = self._limits
        allowance = moves * limits.move_time + limits.bank if moves else limits.start_time
        copy = as_received(message)
        began = time.perf_counter()
        cpu = time.thread_time()
        received = self._call(lambda: self._answer(copy), allowance)
        if moves:
            self.move_times += [(time.thread_time() - cpu) / moves] * moves
            self._moving += time.perf_counter() - began
        else:
            self._starting += time.perf_counter() - began
        return check_answer(received, message)

    def _answer(self, message: Message) -> Received:
        """The bot's answer, as the referee would have read it from a socket."""
        limit = self._answer_bytes
        if message["type"] != BATCH:
            return read_answer(reply(self._responder, message), 0, limit)
        answers = [
            answer
            if _arrives_unchanged(answer.get("action"))
            else read_answer(encode_answer(answer), 0, limit)
            for answer in answer_batch(self._responder, message["messages"])
        ]
        return {"type": BATCH, "id": message["id"], "answers": answers}

    def _call(self, function: Callable[[], T], allowance: float) -> T:
        """Run the bot's code. What would have ended its process is a forfeit."""
        try:
            with self._script:
                self.patience_left = patience(allowance)
                try:
                    return function()
                finally:
                    self.patience_left = None
        except _Stuck as stuck:
            kind = FaultKind.TIMEOUT
            text = f"It had not answered after {show_duration(patience(allowance))}. {stuck}"
        except MemoryError:
            kind = FaultKind.MEMORY
            text = "It ran out of memory."
        except SystemExit as ending:
            kind = FaultKind.CRASH
            text = f"It called exit({ending.code!r})."
        except BaseException as error:
            kind = FaultKind.CRASH
            text = f"It ended with an error.\n{describe(error, __package__)}"
        raise FaultError(kind, text, output_tail=last_lines(self.printed.data()))

    @property
    def printed(self) -> Excerpt:
        return self._script.output

    def time_spent(self) -> TimeSpent:
        return TimeSpent(legs=1, starting=self._starting, moving=self._moving)

    def time_left(self) -> Limits:
        return self._limits

    def stop(self) -> None:
        pass


class InProcessLeg:
    """Loads a leg's bots anew, and ends any that is stuck. It needs the main thread."""

    def __init__(self, limits: Limits, answer_bytes: int) -> None:
        self._limits = limits
        self._answer_bytes = answer_bytes
        self._players: list[InProcessPlayer] = []

    def launch(
        self, program: Program, left: Limits | None = None, door: object = None
    ) -> InProcessPlayer:
        """Load a bot. With no clock, the time that it has `left` is always the whole of it."""
        assert door is None, "A league with a gateway plays no bot in process."
        self._players.append(InProcessPlayer(program, self._limits, self._answer_bytes))
        return self._players[-1]

    def _look(self, _signal: int, frame: FrameType | None) -> None:
        """Handle the timer's signal: interrupt the running bot if it has had long enough.

        It counts looks and not the clock, so that time in which the arena was stopped is left out.
        """
        for player in self._players:
            if player.patience_left is not None:
                player.patience_left -= _LOOK_EVERY
                if player.patience_left < 0:
                    raise _Stuck(f"It was at:\n{traceback.format_stack(frame, 1)[0].rstrip()}")

    def __enter__(self) -> Self:
        self._previous_handler = signal.signal(signal.SIGALRM, self._look)
        self._previous_timer = signal.setitimer(signal.ITIMER_REAL, _LOOK_EVERY, _LOOK_EVERY)
        return self

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, *self._previous_timer)
        signal.signal(signal.SIGALRM, self._previous_handler)
