"""The values that a rolling tournament's standings are worked out from, and stored as.

A "record" is the matches of one piece of code. Versions of a bot that have the same files and
parameters share one, which is known by the number of the first of those entrants.
"""

from dataclasses import dataclass
from typing import NamedTuple

from arena.ratings.order import Comparison, Figures

TOO_OLD = "too old"
"""Why a replaced version has no payoff, once its matches have left the window."""

_LEAST_WINDOW = 5000
_MATCHES_A_BOT = 150
_USUAL_BOARDS = 5
_LEAST_SHARE = 0.25


def window_size(bots: int, seats: int, boards: int) -> int:
    """How many of its latest matches a rolling tournament's standings rest on.

    It is enough for 150 matches a bot. Matches of many boards say more and cost more to rate, so
    fewer of them are taken.
    """
    matches = max(_LEAST_WINDOW, _MATCHES_A_BOT * bots // seats)
    return round(matches * min(1, max(_LEAST_SHARE, _USUAL_BOARDS / boards)))


class Lineage(NamedTuple):
    """Which bot an entrant is a version of, and which record it adds to."""

    bot: str
    record: int
    matches: int
    """All that the record has, in the window or before it."""


@dataclass(frozen=True)
class RecordStanding:
    """What the matches in the window say of one record."""

    figures: Figures
    provisional: bool
    among_current: Comparison
    """With the current versions, if it is one of them."""
    among_all: Comparison
    """With every record that has a payoff."""


@dataclass(frozen=True)
class RollingStandings:
    by_record: dict[int, RecordStanding]
    """The current versions' records, and those of replaced ones that the window can measure."""
    disagreement: tuple[int, int] | None
    """Two current entrants, of which the first is rated higher but surely earns less."""
