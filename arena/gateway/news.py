"""What the gateway tells the runner while a match is in play."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CallBegan:
    """A bot of the match has begun to wait for a model."""


@dataclass(frozen=True)
class CallEnded:
    """A call has ended, and its bot has been charged that many tokens."""

    tokens: int
    seconds: float
    own_seconds: float = 0.0
    """Those of its seconds that were not spent in a queue, or on the provider's failures."""
    position: int = 0
    """The position of the bot at its table."""


@dataclass(frozen=True)
class Trouble:
    """The provider is failing, as the text says, and calls are being retried."""

    text: str


GatewayNews = CallBegan | CallEnded | Trouble
