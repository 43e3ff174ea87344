"""Carries a game program's lines to and from one line bot."""

import re
import time

from arena.players.channel import Received
from arena.players.lines.environment import starter_variables
from arena.players.lines.pipes import LinePipes
from arena.units import show_size
from protocol.codec import Message, UnreadableError

LINES = "lines"
"""The type of every message on this channel."""
_LOOK_EVERY_MS = 1
"""Nothing signals that a pipe has been read from, so the channel has to keep looking."""
_ENDS_A_LINE_SOMEWHERE = re.compile("[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
"""Some languages take one of these for the end of a line, or of a text.

A bot could use it to add lines of its own to the wire, such as its opponent's timeout.
"""


def lines_message(text: str, lines: int) -> Message:
    """A message that gives a bot `text` as its input, and asks for that many lines.

    One that asks for none is answered as soon as the bot begins to read the text, or prints.
    """
    return {"type": LINES, "input": text, "lines": lines}


class LineChannel:
    """A Channel for the messages of `lines_message`. An answer has the bot's `lines`, as text."""

    silence = (
        "It was idle. It may be waiting for more input than it was sent, or its answer may be stuck"
        " in a buffer: end each line with a newline, then flush standard output."
    )

    def __init__(self, answer_bytes: int) -> None:
        self._pipes = LinePipes()
        self.variables = starter_variables()
        self.pipes = self._pipes.its_ends
        self.io_threads: list[int] = []
        self._answer_bytes = answer_bytes
        self._lines_due = 0
        self._input_before = 0
        """The bytes of input that were sent before the last message."""

    def opened(self) -> None:
        self._pipes.opened()
        self.pipes = None

    def send(self, message: Message) -> None:
        self._lines_due = message["lines"]
        self._input_before = self._pipes.bytes_written
        if message["input"]:
            self._pipes.write(message["input"].encode(), watch=not self._lines_due)

    def receive(self, milliseconds: int) -> Received | None:
        deadline = time.monotonic() + milliseconds / 1000
        is_last_look = False
        while (answer := self._answer()) is None and not is_last_look:
            left_ms = max(0.0, deadline - time.monotonic()) * 1000
            is_last_look = left_ms == 0
            self._pipes.move(left_ms if self._lines_due else min(left_ms, _LOOK_EVERY_MS))
        return answer

    def _answer(self) -> Received | None:
        """The answer to the last message, if the bot has given it."""
        pipes = self._pipes
        if not self._lines_due:
            has_read = pipes.bytes_taken() > self._input_before or pipes.has_put_input_back()
            if has_read or pipes.lines or len(pipes.unfinished_line) > self._answer_bytes:
                return {"lines": ()}
            return None
        if len(pipes.lines) < self._lines_due:
            so_far = sum(map(len, pipes.lines)) + len(pipes.unfinished_line)
            return self._too_long() if so_far > self._answer_bytes else None
        lines = [pipes.lines.popleft() for _ in range(self._lines_due)]
        if sum(map(len, lines)) > self._answer_bytes:
            return self._too_long()
        return {"lines": tuple(map(_as_one_line, lines))}

    def _too_long(self) -> UnreadableError:
        return UnreadableError(f"an answer of more than {show_size(self._answer_bytes)}")

    def is_ready(self, milliseconds: int = 0) -> bool:
        return self._pipes.can_move(milliseconds)

    def breakage(self) -> str | None:
        return None

    def is_flooded(self) -> bool:
        return False

    def close(self) -> None:
        self._pipes.close()


def _as_one_line(line: bytes) -> str:
    return _ENDS_A_LINE_SOMEWHERE.sub(" ", line.removesuffix(b"\r").decode(errors="replace"))
