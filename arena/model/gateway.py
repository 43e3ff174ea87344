"""The gateway's settings, and the record of the calls that bots make through it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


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
    tokens_in_all: int = 10_000_000
    calls_at_once: int = 16
    call_time: float = 240.0
    """How long the provider may take over one attempt at a call."""
    retry_time: float = 60.0
    """How long the provider may keep failing before a match is given up."""


@dataclass(frozen=True)
class Call:
    """One call that a bot made to a model, however many attempts it took."""

    board: int
    seat: int | None
    """None before the bot's first message."""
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


class LegCalls(NamedTuple):
    """The calls that one bot made during one leg, in order."""

    position: int
    leg: int
    calls: tuple[Call, ...]


class CallTotals(NamedTuple):
    """The sums of some calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, calls: Iterable[Call]) -> "CallTotals":
        calls = list(calls)
        return cls(
            calls=len(calls),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            seconds=sum(call.seconds for call in calls),
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def mean_seconds(self) -> float | None:
        return self.seconds / self.calls if self.calls else None
