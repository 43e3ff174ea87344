"""What a bot printed, with the moves at which it printed each part."""

from dataclasses import dataclass
from typing import NamedTuple

MoveKey = tuple[int, int, int]
"""One seat's move within a leg: the board, how many actions came before its step, and the seat."""


class Span(NamedTuple):
    """The bytes from `start` up to `end`, which were printed between one question and the next."""

    start: int
    end: int
    moves: tuple[MoveKey, ...]
    """What the first of those questions asked for: one move, or each move of a batch."""


@dataclass(frozen=True)
class Printout:
    """Output that can be cut and joined, and whose spans stay with their text."""

    text: bytes = b""
    spans: tuple[Span, ...] = ()
    """In order. What was printed at the start or the end of a game is in none."""

    def __add__(self, other: "Printout") -> "Printout":
        size = len(self.text)
        later = (Span(start + size, end + size, moves) for start, end, moves in other.spans)
        return Printout(self.text + other.text, (*self.spans, *later))

    def part(self, first: int, stop: int | None = None) -> "Printout":
        """As `text[first:stop]`."""
        first, stop, _ = slice(first, stop).indices(len(self.text))
        spans = (
            Span(max(start, first) - first, min(end, stop) - first, moves)
            for start, end, moves in self.spans
            if max(start, first) < min(end, stop)
        )
        return Printout(self.text[first:stop], tuple(spans))

    def under(self, heading: str) -> "Printout":
        """The output after a line with `heading` in brackets, and ending in a newline."""
        ending = b"" if self.text.endswith(b"\n") else b"\n"
        return Printout(f"[{heading}]\n".encode()) + self + Printout(ending)
