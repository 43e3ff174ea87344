"""One machine's gateway, which gives each bot process a door."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from arena.errors import GatewayError
from arena.gateway.ledger import Ledger
from arena.gateway.news import GatewayNews
from arena.model.gateway import Call, GatewaySettings

if TYPE_CHECKING:
    from arena.gateway.door import Door


def _ignore(news: GatewayNews) -> None:
    pass


@dataclass(frozen=True)
class Gateway:
    """What a host needs in order to let its bots call models. It can be sent to a worker."""

    settings: GatewaySettings
    ledger: Ledger | None
    """None on its way to a Dask worker's referee, which has no disk in common with the league."""
    report: Callable[[GatewayNews], None] = _ignore

    def open_door(self, board: int = 0, description: str = "", position: int = 0) -> "Door":
        """A door for a process of that position's bot, whose first game is that board."""
        # Here, so that a league without a gateway never loads the HTTP library.
        from arena.gateway.door import Door
        from arena.gateway.live import LiveSource

        assert self.ledger is not None
        key = read_key(self.settings)
        source = LiveSource(self.settings, key, self.ledger, self.report, position)
        return Door(source, board, description)


def recorded_door(models: Sequence[str], calls: Sequence[Call], description: str = "") -> "Door":
    """A door that answers from those recorded calls, and needs neither a provider nor a key."""
    from arena.gateway.door import Door
    from arena.gateway.recorded import RecordedSource

    return Door(RecordedSource(models, calls), board=0, description=description)


def read_key(settings: GatewaySettings) -> str | None:
    """The provider's key, from this process's environment. Raises GatewayError if it is missing."""
    if settings.key_env is None:
        return None
    key = os.environ.get(settings.key_env, "").strip()
    if not key:
        raise GatewayError(
            f"The gateway's key is missing: the environment variable {settings.key_env} is not set"
            " on the machine that plays. Set it there, or leave out key_env if the provider needs"
            " no key."
        )
    if not (key.isascii() and key.isprintable()):
        raise GatewayError(
            f"The environment variable {settings.key_env} does not hold a key: it has a line break,"
            " or a character that is not ASCII. Copy the key into it again."
        )
    return key
