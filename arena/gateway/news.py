"""What the gateway tells the runner while a match is in play."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spent:
    """A bot of the match has used that many more tokens. With 0, it has begun to call a model."""

    tokens: int


@dataclass(frozen=True)
class Trouble:
    """The provider is failing, as the text says, and calls are being retried."""

    text: str


GatewayNews = Spent | Trouble
