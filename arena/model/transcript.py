"""All that is kept of one game of a game program. It is read without the program."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgpack

SEAT_MARK = re.compile(r"\$([0-9]+)")
"""How a game program names a seat for spectators: `$0` for seat 0."""
Answer = tuple[str, ...]
"""The lines that a bot printed for one request."""


class Request(NamedTuple):
    """What a game program asks of one seat. One for no lines only passes on its input."""

    seat: int
    input: str
    lines: int
    """How many lines the bot must print."""
    milliseconds: int
    """The time that it has for them."""


@dataclass
class Commentary:
    """What the program had for spectators between two requests."""

    remarks: list[tuple[int | None, str]] = field(default_factory=list)
    """Lines of prose, each with the seat that the program said it was about, if any."""
    picture: str | None = None
    """The latest SVG."""


@dataclass
class Exchange:
    """One request, and what came of it."""

    request: Request
    answer: Answer | None
    """None if the bot failed to answer."""
    commentary: Commentary = field(default_factory=Commentary)
    """What followed the answer."""


class TranscriptStep(NamedTuple):
    """The requests that are shown together. No seat moves twice in one."""

    move: int
    """How many moves came in the steps before it."""
    exchanges: dict[int, Exchange]
    """By number, which counts all the game's requests from 1."""


@dataclass
class Transcript:
    """One game, from its first request to its scores."""

    first_commentary: Commentary = field(default_factory=Commentary)
    """What came before any request."""
    exchanges: list[Exchange] = field(default_factory=list)
    scores: tuple[float, ...] = ()
    """By seat, as the program gave them."""

    def steps(self) -> list[TranscriptStep]:
        """The game's steps. Each is one move, or in a game with pictures all up to the next one.

        A request for no lines is no move. It goes with the step before it, or else with the first.
        """
        has_pictures = any(exchange.commentary.picture for exchange in self.exchanges)
        steps = [TranscriptStep(move=0, exchanges={})]
        movers: set[int] = set()
        is_complete = False
        for number, exchange in enumerate(self.exchanges, 1):
            request = exchange.request
            if request.lines:
                if is_complete or request.seat in movers:
                    steps.append(TranscriptStep(move=steps[-1].move + len(movers), exchanges={}))
                    movers, is_complete = set(), False
                movers.add(request.seat)
            steps[-1].exchanges[number] = exchange
            if movers and (exchange.commentary.picture or not has_pictures):
                is_complete = True
        return steps if movers else []

    def pack(self) -> bytes:
        """The compact form in which it is stored, which therefore never changes."""
        first = self.first_commentary
        rows = [
            (one.request, one.answer, one.commentary.remarks, one.commentary.picture)
            for one in self.exchanges
        ]
        return zlib.compress(msgpack.packb(((first.remarks, first.picture), rows, self.scores)))

    @classmethod
    def unpack(cls, packed: bytes) -> "Transcript":
        first, rows, scores = msgpack.unpackb(zlib.decompress(packed), use_list=False)
        exchanges = [
            Exchange(Request(*request), answer, Commentary(list(remarks), picture))
            for request, answer, remarks, picture in rows
        ]
        first_remarks, first_picture = first
        return cls(Commentary(list(first_remarks), first_picture), exchanges, scores)


def with_names(text: str, names: Sequence[str]) -> str:
    """A remark or a picture, with each seat's name in place of its `$0`."""
    by_number = {str(seat): name for seat, name in enumerate(names)}
    return SEAT_MARK.sub(lambda mark: by_number.get(mark[1], mark[0]), text)
