"""The plain data that a report is made from. Whatever is here may be published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.model.limits import Limits
from arena.model.rows import Fault, GauntletResult, Leaderboard, Meeting, Standing, Stats, Status
from arena.model.steps import Step


class BoardId(NamedTuple):
    """A board, by its match's number and its own. Both count from 1."""

    match: int
    board: int


class ScoredBoard(NamedTuple):
    board: BoardId
    score: float
    """One bot's mean payoff per unit over the rotations."""


@dataclass(frozen=True)
class Profile:
    """What one bot's page shows. In a rolling tournament, that is its current version."""

    number: int
    """Stands for the bot in file names, since its name may not be safe there."""
    standing: Standing
    stats: Stats
    move_times: Mapping[float, int]
    """How many moves took each number of seconds."""
    ratings: Sequence[tuple[int, float]]
    """Matches played in the tournament, and the bot's rating by then."""
    best: Sequence[ScoredBoard]
    worst: Sequence[ScoredBoard]
    faults: Sequence[Fault]
    """Those that the page lists, in order of play. `stats` counts them all."""
    versions: Sequence[Standing]
    """Oldest first. Empty unless the tournament is rolling."""


@dataclass(frozen=True)
class GameInSteps:
    """A game as the viewer for any game receives it."""

    first: str
    """The position before any move, as text."""
    first_picture: str | None
    steps: Sequence[Step]
    moves_belong_to_step_before: bool
    """Whether a fault's step is that of the position in which the bot was asked."""
    episode: Any
    """The game for Kaggle's viewer, or None."""


@dataclass(frozen=True)
class Rotation:
    """One game of a board, as the viewer receives it. The first five fields are by seat."""

    bots: Sequence[str]
    versions: Sequence[int]
    payoffs: Sequence[float]
    absent: Sequence[bool]
    """Whether the bot had forfeited before this game began."""
    forfeit_unplaced: Sequence[bool]
    """Whether it may have forfeited during this game, at a move that is not known.

    The fault was too old to keep, or came in another game that was played beside this one.
    """
    faults: Sequence[Fault]
    opening: int
    """How many of the first moves were drawn at random."""
    game: Any
    """For the text viewer, a GameInSteps. For any other, its record."""
    forfeited: Sequence[int] = ()
    """The seats that forfeited this game alone."""
    placed_last: Sequence[int] = ()
    """The seats that are last for a forfeit, of this game or of its whole match."""
    doubtful: Sequence[int] = ()
    """The actions that may have been played for their bot, each by how many came before it."""
    result: str = ""
    """Who won, and the payoffs, in words."""
    has_default_actions: bool = True


class LegPayoff(NamedTuple):
    payoff: str
    forfeited: bool
    """Whether the bot forfeited that game alone."""


@dataclass(frozen=True)
class BoardTotal:
    """How one bot did on a board."""

    bot: str
    version: int
    score: float
    """Its mean payoff per unit, as on the match's page."""
    total: str
    legs: Sequence[LegPayoff]
    forfeited: bool
    """Whether it forfeited the match."""
    disqualified: bool


@dataclass(frozen=True)
class BoardReplay:
    """One board in all its rotations, ready for the macro `replay` of replays.html."""

    board: BoardId
    viewer: str
    """The name of the script in assets/viewers that shows it."""
    packed: str
    """Its Rotations, from `viewers.pack`."""
    bots: Sequence[str]
    fault_kinds: Sequence[str]
    deals: str = "duplicate"
    """Either "duplicate" or "fresh"."""
    forfeit: str = "match"
    """What a forfeit costs: "match" or "game"."""
    unit: str = "game"
    totals: Sequence[BoardTotal] = ()
    """Best first. Those that forfeited come after the others, and the disqualified last."""
    has_default_actions: bool = True
    has_frame: bool = False
    """Whether Kaggle's viewer shows it, in a frame."""


@dataclass(frozen=True)
class Overview:
    """What was played, and within which limits."""

    status: Status
    rules: Mapping[str, str]
    boards: int
    opening: int
    limits: Limits
    is_rated: bool
    """Whether it has a leaderboard. This and the next two come from the tournament's kind."""
    follows_league: bool
    """Whether new versions join it while it runs."""
    has_planned_end: bool
    """Whether it knows beforehand how many matches it is to play."""
    has_move_time: bool = True
    """False for a game program, which gives a limit with each request, and has no bank."""


@dataclass(frozen=True)
class Report:
    """The report of a round robin or a rolling tournament."""

    overview: Overview
    leaderboard: Leaderboard
    profiles: Sequence[Profile]
    """Best first."""
    meetings: Sequence[Meeting]
    replays: Mapping[BoardId, BoardReplay]
    frame_page: str | None = None
    """Kaggle's viewer, ready for a frame, if the replays need it."""


@dataclass(frozen=True)
class GauntletReport:
    """The report of a gauntlet."""

    overview: Overview
    result: GauntletResult
