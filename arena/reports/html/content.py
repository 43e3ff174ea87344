"""The plain data that a report is made from. Whatever is here may be published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.model.limits import Limits
from arena.model.rows import Meeting, Standing, Stats, Status


class BoardId(NamedTuple):
    """Both count from 1."""

    match: int
    board: int


class ScoredBoard(NamedTuple):
    board: BoardId
    score: float
    """One bot's mean payoff per unit over the rotations."""


@dataclass(frozen=True)
class PublicFault:
    """A fault without its detail, which quotes the bot's source and output."""

    id: str
    bot: str
    kind: str
    board: BoardId
    leg: int
    place: str
    forfeit: bool
    wall_ms: float | None
    cpu_ms: float | None
    wait_ms: float | None


@dataclass(frozen=True)
class Profile:
    number: int
    """Stands for the bot in file names and links, where its name never appears."""
    standing: Standing
    stats: Stats
    move_times: Mapping[float, int]
    """How many moves took each number of seconds."""
    ratings: Sequence[tuple[int, float]]
    """Matches played in the tournament, and the bot's rating by then."""
    best: Sequence[ScoredBoard]
    worst: Sequence[ScoredBoard]
    faults: Sequence[PublicFault]
    """Those that are listed, in order of play. `stats` counts them all."""


@dataclass(frozen=True)
class Rotation:
    """One game of a board, as the viewer receives it. The sequences are by seat."""

    bots: Sequence[str]
    numbers: Sequence[int | None]
    """As in Profile. A house bot has none."""
    payoffs: Sequence[float]
    absent: Sequence[bool]
    """Whether the bot had forfeited before this game began."""
    faults: Sequence[PublicFault]
    game: Any
    """Its text for the text viewer, and its record for any other."""


@dataclass(frozen=True)
class Report:
    status: Status
    rules: Mapping[str, str]
    boards: int
    limits: Limits
    profiles: Sequence[Profile]
    """Best first."""
    meetings: Sequence[Meeting]
    viewer: str
    replays: Mapping[BoardId, str]
    """Each board's rotations, packed."""
