"""One bot process's tab with the gateway: its calls, its tokens, and the time it has waited."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from arena.gateway.replies import Reply
from arena.gateway.requests import Request
from arena.model.gateway import PAST_A_LIMIT, Call
from arena.units import MB

_MOST_TEXT = 8 * MB
"""Once a process's calls have this many characters, later ones are recorded without their text."""


class Question(NamedTuple):
    """The last message that the bot was sent. The fields are those of Call."""

    message: int
    board: int
    move: int | None


class Tab:
    """Shared by the referee's thread, which asks the questions, and the door's, which calls."""

    def __init__(self, board: int) -> None:
        """`board` is the bot's first game, which pays for any call made before it begins."""
        self.question = Question(message=0, board=board, move=None)
        self.calls: list[Call] = []
        self._tokens_by_board: Counter[int] = Counter()
        self._calls_by_board: Counter[int] = Counter()
        self._text = 0
        self._last_refused: Question | None = None
        self._lock = threading.Lock()
        self._open: set[object] = set()
        """The calls that the bot has made since the question, and is still waiting for."""
        self._open_since = 0.0
        self._waited = 0.0
        self._has_none_open = threading.Event()
        self._has_none_open.set()

    def note_question(
        self, message: int, board: int, move: int | None = None, is_starting: bool = False
    ) -> None:
        """Take note that the bot is about to be sent a message.

        No earlier call excuses it from now on, unless it `is_starting`, and may still need one.
        """
        with self._lock:
            self.question = Question(message, board, move)
            if not is_starting:
                self._stop_waiting_for(set(self._open))

    @contextmanager
    def waiting(self) -> Iterator[Question]:
        """Count the block as time in which the bot waits for a model. Yields the question due."""
        call = object()
        with self._lock:
            question = self.question
            if not self._open:
                self._open_since = time.monotonic()
                self._has_none_open.clear()
            self._open.add(call)
        try:
            yield question
        finally:
            with self._lock:
                self._stop_waiting_for({call})

    def _stop_waiting_for(self, calls: set[object]) -> None:
        if self._open and self._open <= calls:
            self._waited += time.monotonic() - self._open_since
            self._has_none_open.set()
        self._open -= calls

    def is_waiting(self) -> bool:
        return not self._has_none_open.is_set()

    def wait_for_model(self, seconds: float) -> None:
        """Return when the bot has no more replies to wait for, or after that time."""
        self._has_none_open.wait(seconds)

    def waited(self) -> float:
        """The real seconds for which the bot has waited for models so far."""
        with self._lock:
            return self._waited + (time.monotonic() - self._open_since if self._open else 0.0)

    def tokens_used(self, board: int) -> int:
        return self._tokens_by_board[board]

    def calls_made(self, board: int) -> int:
        """How many calls it has made in that game, leaving out those refused for a limit."""
        return self._calls_by_board[board]

    def record(self, question: Question, request: Request, reply: Reply, seconds: float) -> None:
        """Charge a call that has ended to its game, and keep it."""
        if reply.status == PAST_A_LIMIT:
            if self._last_refused == question:  # These are free, so a bot could send any number.
                return
            self._last_refused = question
        else:
            self._calls_by_board[question.board] += 1
        self._tokens_by_board[question.board] += reply.tokens
        self._text += len(request.text) + len(reply.text)
        has_room = self._text <= _MOST_TEXT
        self.calls.append(
            Call(
                board=question.board,
                move=question.move,
                message=question.message,
                model=request.model,
                status=reply.status,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                seconds=seconds,
                request=request.text if has_room else "",
                reply=reply.text if has_room else "",
            )
        )
