"""The ways in which a bot can be at fault."""

from dataclasses import dataclass
from enum import StrEnum


class FaultKind(StrEnum):
    ILLEGAL = "illegal"
    ERROR = "error"
    PROTOCOL = "protocol"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    START = "start"

    @property
    def is_strike(self) -> bool:
        """A strike costs one move. Every other kind forfeits the match."""
        return self in (FaultKind.ILLEGAL, FaultKind.ERROR, FaultKind.PROTOCOL)


def gist(kind: str, detail: str) -> str:
    """The line of a fault's detail that says most: a traceback's last, and otherwise the first."""
    return detail.strip().split("\n")[-1 if kind == FaultKind.ERROR else 0][:200]


@dataclass(frozen=True)
class Timing:
    """Where the seconds of an answer that came too late went."""

    wall: float
    cpu: float
    wait: float
    """For a core, summed over the bot's threads."""


class FaultError(Exception):
    """Raised in place of a bot's answer. The referee records it as a fault."""

    def __init__(
        self, kind: FaultKind, detail: str, timing: Timing | None = None, answer: str = ""
    ) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.timing = timing
        self.answer = answer


@dataclass(frozen=True)
class FaultRecord:
    """A fault, with what it takes to send the bot the same messages again."""

    position: int
    leg: int
    board: int
    kind: FaultKind
    detail: str
    place: str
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
