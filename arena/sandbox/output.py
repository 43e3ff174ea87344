"""Drains what a bot prints, keeping its beginning and its end."""

import os
import select
import threading
from collections import deque
from contextlib import suppress

from arena.model.printout import MoveKey, Printout, Span
from arena.text import printable

BEGIN = "printf '\\0' >&2"
"""A shell command to run just before the bot's own. It prints the mark that `began` looks for."""

_MARK = b"\0"
_HEAD = 64 * 1024
_TAIL = 192 * 1024
_PIPE_BYTES = 64 * 1024
_MOST_BYTES_QUOTED = 4000
_LONGEST_LINE_QUOTED = 300


class Excerpt:
    """The beginning and the end of all that is added, and the moves at which it came."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0
        self._size = 0
        """That of all that has been added. The spans count in it too, until `printout`."""
        self._head_spans: list[Span] = []
        self._tail_spans: deque[Span] = deque()
        self._moves: tuple[MoveKey, ...] = ()
        self._span_start = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        self._size += len(chunk)
        if (excess := len(self._kept) - _HEAD - _TAIL) > 0:
            del self._kept[_HEAD : _HEAD + excess]
            self._dropped += excess

    def note_question(self, moves: tuple[MoveKey, ...]) -> None:
        """Take what comes from now on to be printed at those moves. There may be none."""
        if self._size > self._span_start:
            self._end_span()
        self._moves = moves

    def _end_span(self) -> None:
        span = Span(self._span_start, self._size, self._moves)
        self._span_start = span.end
        if span.moves:
            (self._head_spans if span.start < _HEAD else self._tail_spans).append(span)
        while self._tail_spans and self._tail_spans[0].end <= _HEAD + self._dropped:
            self._tail_spans.popleft()

    def printout(self) -> Printout:
        """What has been kept, with a note where the middle was left out."""
        self._end_span()

        def in_kept(offset: int) -> int:
            return offset if offset <= _HEAD else max(_HEAD, offset - self._dropped)

        spans = tuple(
            Span(in_kept(start), in_kept(end), moves)
            for start, end, moves in (*self._head_spans, *self._tail_spans)
        )
        kept = Printout(bytes(self._kept), spans)
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        whole = kept.part(0, _HEAD) + Printout(gap) + kept.part(_HEAD)
        mark = whole.text.find(_MARK)
        return whole if mark < 0 else whole.part(0, mark) + whole.part(mark + 1)

    def data(self) -> bytes:
        return self.printout().text


class Output(Excerpt):
    """What is written to the pipe `sink`. A thread reads it, so a full pipe never blocks a bot."""

    def __init__(self) -> None:
        super().__init__()
        self._source, self.sink = os.pipe()
        os.set_blocking(self._source, False)
        self._is_open = True
        self._reading = threading.Lock()
        """Held from before a chunk is read until it has been added."""
        self._poll = _poller(self._source).poll
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()
        self.thread_id = self._thread.native_id or 0

    def _drain(self) -> None:
        poller = _poller(self._source)  # Its own, since two threads cannot share one.
        while self._is_open:
            poller.poll()
            self._read()
        os.close(self._source)

    def _read(self) -> None:
        """Add what is in the pipe, if anything is."""
        with self._reading, suppress(BlockingIOError):
            if self._is_open:
                chunk = os.read(self._source, _PIPE_BYTES)
                self.add(chunk)
                self._is_open = bool(chunk)

    def note_question(self, moves: tuple[MoveKey, ...]) -> None:
        # The thread may not yet have added what was printed before the last answer. That is then
        # still in the pipe, or else the thread holds the lock. The order of the two tests matters.
        if self._is_open and (self._poll(0) or self._reading.locked()):
            self._read()
        Excerpt.note_question(self, moves)  # Quicker than `super()`, and this runs at every move.

    def printout(self) -> Printout:
        with self._reading:
            return super().printout()

    def wait(self, seconds: float) -> None:
        """Wait until no process holds the pipe open."""
        self._thread.join(max(seconds, 0))

    def began(self) -> bool:
        """Whether the bot's own command was reached. Until then, no failure can be its fault."""
        return _MARK in self._kept


def _poller(descriptor: int) -> "select.poll":
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return poller


def last_lines(output: bytes, lines: int = 15) -> str:
    """The end of `output`, as a paragraph to add to a message. Empty if there was no output."""
    text = printable(output[-_MOST_BYTES_QUOTED:].decode(errors="replace")).rstrip()
    end = "".join(f"\n  {line[:_LONGEST_LINE_QUOTED]}" for line in text.split("\n")[-lines:])
    return f"\nThe end of its output:{end}" if text else ""
