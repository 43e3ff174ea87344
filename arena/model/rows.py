"""The values that results are read as. Their fields are the keys of the JSON formats.

Matches, legs and boards count from 1; seats count from 0, as bots see them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Status:
    tournament: int
    state: str
    """One of "running", "unfinished" and "finished"."""
    game: str
    players: int
    unit: str
    """What payoffs are counted per."""
    bots: int
    started: str
    matches_done: int
    """Void ones among them."""
    matches_planned: int
    matches_void: int
    matches_short_handed: int
    """Those in which fewer than two bots played to the end."""


@dataclass(frozen=True)
class Standing:
    """A line of the leaderboard. A figure with too little data behind it is None."""

    rank: int
    bot: str
    version: int
    rating: float
    mu: float
    sigma: float
    payoff: float | None
    payoff_low: float | None
    payoff_high: float | None
    rank_low: int | None
    rank_high: int | None
    boards: int
    faults: int
    forfeits: int
    no_interval: str | None = None
    """Why the payoff has no interval, if it has none."""


@dataclass(frozen=True)
class Meeting:
    """The boards that `bot` shared with `opponent`, and its mean lead in payoff on them."""

    bot: str
    opponent: str
    boards: int
    wins: int
    ties: int
    losses: int
    difference: float | None
    low: float | None = None
    high: float | None = None
    """With `low`, the lead's 95% interval."""
    forfeits: int = 0


@dataclass(frozen=True)
class Fault:
    id: str
    """For `arena debug`: the match, and the fault's number within it."""
    bot: str
    kind: str
    match: int
    leg: int
    board: int
    place: str
    """Where the game stood, in its own words."""
    forfeit: bool
    detail: str
    wall_ms: float | None
    cpu_ms: float | None
    wait_ms: float | None


@dataclass(frozen=True)
class Stats:
    bot: str
    version: int
    matches: int
    moves: int
    move_ms: Mapping[str, float | None]
    """By "median", "p90", "p99" and "max"."""
    faults: Mapping[str, int]
    """By kind."""
    forfeits: int
    figures: Mapping[str, float | None]
    """What the game supplies, by label."""


@dataclass(frozen=True)
class Log:
    match: int
    leg: int
    output: str


@dataclass(frozen=True)
class GameRecord:
    match: int
    leg: int
    board: int
    bots: tuple[str, ...]
    """By seat, as `payoffs` is."""
    payoffs: tuple[float, ...]
    record: Any
    opening: int = 0
    """How many of its first moves were drawn at random."""


@dataclass(frozen=True)
class Submitted:
    """A bot of the league, at its newest version."""

    bot: str
    version: int
    active: bool
    hash: str
    source: str
    submitted: str


@dataclass(frozen=True)
class GameInfo:
    game: str
    summary: str
    min_players: int
    max_players: int
    options: tuple[Mapping[str, Any], ...]
    """Each has a name, a default, a help text, and perhaps choices, a minimum and a maximum."""


@dataclass(frozen=True)
class Duel:
    """How A compares with B. `difference` is A's payoff minus B's, per `unit`."""

    verdict: str
    difference: float | None
    low: float | None
    high: float | None
    boards: int
    unit: str
    margin: float
    forfeit: str | None = None
    """Who forfeited and why, if that is what ended the duel."""

    def meets(self, requirement: str) -> bool:
        """`requirement` is "better" or "not-worse". A duel ended by a forfeit meets neither."""
        if self.forfeit:
            return False
        if requirement == "better" or self.verdict in ("better", "worse"):
            return self.verdict == "better"
        return self.verdict == "equal" or (self.low is not None and self.low > -self.margin)
