"""The interface behind which a round robin, a rolling tournament and a gauntlet differ."""

from collections.abc import Set
from typing import NamedTuple, Protocol

from arena.model.match import MatchResult
from arena.model.pause import Pause
from arena.scheduling.schedule import Table


class Pairing(NamedTuple):
    """A match's number, and the entrant at each of its positions."""

    match: int
    table: Table


class Scheduler(Protocol):
    """Says which match to play next."""

    def next(self) -> Pairing | Pause:
        """The next match to play, or why there is none now."""

    def hold_back(self, entrants: Set[int]) -> None:
        """Leave these entrants out of the tables that follow, if there is any choice of tables."""

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        """Take note that a match from `next` is now stored. A void one has no result."""

    def planned(self) -> int:
        """How many matches the tournament has in all, as far as is known."""
