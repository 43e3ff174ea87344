"""The interface behind which a round robin, a rolling tournament and a gauntlet differ."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from arena.model.match import MatchResult
from arena.scheduling.schedule import Table


class Pairing(NamedTuple):
    match: int
    table: Table


class Pause(Enum):
    WAIT = auto()
    """There is no match to start now. Ask again."""
    DONE = auto()
    """There will be no more, and any that are still in play are not needed."""


class Scheduler(Protocol):
    """Says which match to play next."""

    def next(self) -> Pairing | Pause: ...

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        """A match that it gave is now in the store. A void one has no result."""

    def planned(self) -> int:
        """How many matches the tournament has in all, as far as is known."""
