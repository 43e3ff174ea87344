"""Drains what a bot prints, keeping its beginning and its end."""

import os
import threading

from arena.text import printable

BEGIN = "printf '\\0' >&2"
"""A shell command to run just before the bot's own. It prints the mark that `began` looks for."""

_MARK = b"\0"
_HEAD = 64 * 1024
_TAIL = 192 * 1024
_MOST_BYTES_QUOTED = 4000
_LONGEST_LINE_QUOTED = 300


class Excerpt:
    """The beginning and the end of all that is added."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - _HEAD - _TAIL) > 0:
            del self._kept[_HEAD : _HEAD + excess]
            self._dropped += excess

    def data(self) -> bytes:
        """What has been kept, with a note where the middle was left out."""
        kept = bytes(self._kept).replace(_MARK, b"", 1)
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return kept[:_HEAD] + gap + kept[_HEAD:]


class Output(Excerpt):
    """What is written to the pipe `sink`. A thread reads it, so a full pipe never blocks a bot."""

    def __init__(self) -> None:
        super().__init__()
        self._source, self.sink = os.pipe()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()
        self.thread_id = self._thread.native_id or 0

    def _drain(self) -> None:
        while chunk := os.read(self._source, 65536):
            self.add(chunk)
        os.close(self._source)

    def wait(self, seconds: float) -> None:
        """Wait until no process holds the pipe open."""
        self._thread.join(max(seconds, 0))

    def began(self) -> bool:
        """Whether the bot's own command was reached. Until then, no failure can be its fault."""
        return _MARK in self._kept


def last_lines(output: bytes, lines: int = 15) -> str:
    """The end of `output`, as a paragraph to add to a message. Empty if there was no output."""
    text = printable(output[-_MOST_BYTES_QUOTED:].decode(errors="replace")).rstrip()
    end = "".join(f"\n  {line[:_LONGEST_LINE_QUOTED]}" for line in text.split("\n")[-lines:])
    return f"\nThe end of its output:{end}" if text else ""
