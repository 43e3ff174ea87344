"""The gateway's settings, and the record of the calls that bots make through it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arena.units import milliseconds

PAST_A_LIMIT = 403
"""The HTTP status for a call that `tokens_per_game` or `calls_per_game` does not allow. The
official clients do not retry it."""


@dataclass(frozen=True)
class GatewaySettings:
    """The table [gateway] of arena.toml. Times are in seconds. It never holds the key itself."""

    url: str
    """The provider's address, without the `/chat/completions` at its end."""
    models: tuple[str, ...]
    key_env: str | None = None
    """The name of the environment variable that holds the key. None if the provider needs none."""
    tokens_per_reply: int = 4096
    tokens_per_game: int = 500_000
    calls_per_game: int = 2000
    """Tiny calls use few tokens, so without this a bot could keep its table waiting all night."""
    tokens_in_all: int = 10_000_000
    calls_at_once: int = 16
    call_time: float = 240.0
    """How long the provider may take over one attempt at a call."""
    retry_time: float = 120.0
    """How long the provider may keep failing before a match is given up."""


@dataclass(frozen=True)
class Call:
    """One call that a bot made to a model, however many attempts it took."""

    board: int
    move: int | None
    """How many actions its game had had. None unless the bot had last been asked to move."""
    message: int
    """The id of the last message that the bot had been sent, or 0 before the first."""
    model: str
    status: int
    """The HTTP status that the bot was given."""
    input_tokens: int
    output_tokens: int
    seconds: float
    """The real time for which the bot waited."""
    request: str = ""
    """The JSON that was passed on. Empty if it was not kept, as `reply` then is."""
    reply: str = ""
    """What the bot was given: JSON, or the events of a stream."""

    @property
    def is_refusal(self) -> bool:
        """Whether its game's limits left no room for it. It was not passed on, and is in no sum."""
        return self.status == PAST_A_LIMIT


@dataclass(frozen=True)
class ProcessCalls:
    """The calls that one of a bot's processes made, in order."""

    position: int
    partner: int
    """Which of the position's seats it played, counting from 0. Only a side has several."""
    leg: int
    first_board: int
    calls: tuple[Call, ...]

    def seat_in(self, positions: Sequence[int]) -> int:
        """Its seat in a game that has these positions, by seat."""
        seats = [seat for seat, position in enumerate(positions) if position == self.position]
        return seats[self.partner]

    def without_texts(self) -> "ProcessCalls":
        return replace(
            self, calls=tuple(replace(call, request="", reply="") for call in self.calls)
        )


class CallTotals(NamedTuple):
    """The sums of some calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    call_seconds: float = 0.0

    @classmethod
    def of(cls, calls: Iterable[Call]) -> "CallTotals":
        calls = [call for call in calls if not call.is_refusal]
        return cls(
            calls=len(calls),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            call_seconds=sum(call.seconds for call in calls),
        )

    def as_row(self) -> dict[str, Any]:
        """The fields that each kind of result has for these calls."""
        return {
            "calls": self.calls,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "call_ms": milliseconds(self.call_seconds / self.calls if self.calls else None),
        }
