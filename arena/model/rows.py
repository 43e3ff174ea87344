"""The values that results are read as. Their fields are the keys of the JSON formats.

Matches, legs and boards count from 1; seats count from 0, as bots see them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from arena.errors import InputError, suggest

RankBy = Literal["rating", "payoff"]
_REQUIREMENTS = ("better", "not-worse")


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
    kind: str = "round robin"
    """Or "rolling", or "gauntlet"."""
    title: str = ""
    games: int = 0
    distinct_games: int = 0
    repeats: bool = False
    """Whether most games repeat an earlier one, so that the figures look surer than they are."""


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
    matches: int = 0
    provisional: bool = False
    """In a rolling tournament: whether it has too few matches to be placed firmly."""
    current: bool = True
    """False for a version that a rolling tournament has replaced."""
    author: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Leaderboard:
    """The standings, best first, with how they are ordered."""

    rows: tuple[Standing, ...]
    rank_by: RankBy
    disagreement: tuple[str, str] | None
    """Two bots, of which the first has the higher rating, and the second surely earns more."""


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
    version: int = 0
    move: int | None = None
    """How many actions its game had had. None unless the bot was being asked to move."""
    answer: str = ""
    """An illegal action, as short text."""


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
    start_ms: float | None = None
    """The real time that it took to start and get ready, for each leg."""
    elapsed_ms: float | None = None
    """The real time that it took over starts and moves, whatever it was charged, for each match."""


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
    params: Mapping[str, Any] = field(default_factory=dict)
    disqualified: bool = False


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
    field: tuple[str, ...] = ()
    """Whom both played. Empty if they played each other."""
    void: int = 0
    """Matches that failed through no fault of a bot, and do not count."""
    repeats: bool = False
    """Whether most games repeated an earlier one."""

    def meets(self, requirement: str) -> bool:
        """`requirement` is "better" or "not-worse". A duel ended by a forfeit meets neither."""
        requirement = re.sub(r"[\s_]+", "-", requirement.strip().lower())
        if requirement not in _REQUIREMENTS:
            hint = suggest(requirement, _REQUIREMENTS)
            raise InputError(f"There is no requirement {requirement!r}. {hint}")
        if self.forfeit:
            return False
        if requirement == "better" or self.verdict in ("better", "worse"):
            return self.verdict == "better"
        return self.verdict == "equal" or (self.low is not None and self.low > -self.margin)


@dataclass(frozen=True)
class Candidate:
    """A line of a gauntlet's table."""

    bot: str
    params: Mapping[str, Any]
    author: str | None
    id: str | None
    payoff: float | None
    difference: float | None
    """Its payoff minus the baseline's, or else minus the leader's, on the same boards."""
    low: float | None
    high: float | None
    verdict: str
    """One of "better", "worse", "equal" and "undecided", or "best"."""
    boards: int
    forfeits: int
    version: int
    against: Mapping[str, float | None]
    """Its lead over each bot of the field."""
    forfeit: str | None
    """Why it forfeited, if it did."""
    repeats: bool


@dataclass(frozen=True)
class GauntletResult:
    candidates: tuple[Candidate, ...]
    """Best first."""
    ending: str
    """One of "decided", "one left", "within margin", "repeats", "forfeits" and "time"."""
    baseline: str | None
    baseline_forfeit: str | None
    field: tuple[str, ...]
    """Empty if the candidates played the baseline itself."""
    unit: str
    margin: float
    void: int
    tournament: int | None
    """Its number, if a league stores it."""


@dataclass(frozen=True)
class Author:
    """A bot that was submitted for nobody is listed too, for its alias, and has no `author`."""

    author: str | None
    id: str | None
    alias: str
    bot: str | None
    """None while they have no entry."""
    version: int | None
    error: str | None
    """Why their latest entry was refused, if it was."""


@dataclass(frozen=True)
class SeatRecord:
    """One seat of one game. `payoff` is for the whole game, which holds `units` of `unit`."""

    match: int
    leg: int
    board: int
    seat: int
    bot: str
    version: int
    payoff: float
    unit: str
    units: int
    payoff_per_unit: float
    forfeited: bool
    """Whether the bot forfeited this match, in any of its games."""


@dataclass(frozen=True)
class Progress:
    games_done: int
    games_planned: int
    matches_done: int
    matches_planned: int
    seconds_left: float | None
    starting_share: float = 0.0
    """The share of the matches' time that went on starting bots."""
