"""The ways in which a bot can be at fault."""

from dataclasses import dataclass, field
from enum import StrEnum

_LONGEST_GIST = 200


class FaultKind(StrEnum):
    ILLEGAL = "illegal"
    INVALID = "invalid"
    ERROR = "error"
    PROTOCOL = "protocol"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    START = "start"
    EJECTED = "ejected"
    """A game program threw the bot out, usually for an answer that it could not read."""

    @property
    def is_strike(self) -> bool:
        """A strike costs one move. An invalid move is left to the game. The rest are forfeits."""
        return self in (FaultKind.ILLEGAL, FaultKind.ERROR, FaultKind.PROTOCOL)


def gist(kind: str, detail: str) -> str:
    """The line of a fault's detail that says most: a traceback's last, and otherwise the first."""
    lines = detail.strip().split("\n")
    line = lines[-1] if kind == FaultKind.ERROR else lines[0]
    return line[:_LONGEST_GIST]


@dataclass(frozen=True)
class Timing:
    """Where the seconds of an answer that came too late went."""

    wall: float
    cpu: float
    wait: float
    """The time spent waiting for a core, summed over the bot's threads."""


class FaultError(Exception):
    """Raised in place of a bot's answer. The referee records it as a fault."""

    def __init__(
        self,
        kind: FaultKind,
        detail: str,
        timing: Timing | None = None,
        answer: str = "",
        why_illegal: str = "",
        output_tail: str = "",
    ) -> None:
        """`timing` and `answer` are as in FaultRecord.

        `why_illegal` is the part of `detail` that says why an open action was refused.
        `output_tail` is a paragraph with the end of the bot's output, and is added to `detail`.
        """
        self.kind = kind
        self.detail = detail + output_tail
        self.timing = timing
        self.answer = answer
        self.why_illegal = why_illegal
        self.quotes_output = bool(output_tail)
        super().__init__(self.detail)


class InvalidMoveError(FaultError):
    """The fault of a move that is played all the same, since the game has its own penalty."""

    def __init__(self, detail: str, answer: str, reason: str, choice: bytes) -> None:
        """`choice` is the move as it is to be stored."""
        super().__init__(FaultKind.INVALID, detail, answer=answer, why_illegal=reason)
        self.choice = choice


@dataclass(frozen=True)
class FaultRecord:
    """A fault, with what it takes to send the bot the same messages again."""

    position: int
    leg: int
    board: int
    kind: FaultKind
    detail: str
    place: str
    """Where the game stood, in its own words. Empty unless the bot was being asked to move."""
    forfeit: bool
    message: int
    """The id of the message that the bot failed on, or 0 if it was sent none."""
    banks: tuple[tuple[int, int], ...] = ()
    """Each `act` at which the bank that the bot was told changed: its id, and `bank_ms`."""
    timing: Timing | None = None
    move: int | None = None
    """The number of actions applied in that game before it, forced ones included.

    None unless the bot was being asked to move.
    """
    answer: str = ""
    """An illegal action, as short text that is safe to print."""
    side_by_side: int = 1
    """How many of the leg's games were in play at once. Above 1, its messages came in batches."""
    first_board: int = 0
    """The board for which its process was started. Above 0, it had forfeited the game before."""
    partner: int | None = None
    """If the bot fills a side: which of its processes was at fault, counting from 0."""
    quotes_output: bool = field(default=False, compare=False)
    """Whether `detail` ends with the bot's last output. Only a trial asks, so it is not stored."""
