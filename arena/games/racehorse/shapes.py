"""The types of the plain data that Racehorse gives to bots."""

from collections.abc import Sequence
from typing import Literal, TypedDict

Move = tuple[int, str]
"""A seat, and its bid or card. It reaches a bot as a list of two."""


class View(TypedDict):
    """All that a seat knows of the current hand. docs/racehorse.md explains each key."""

    phase: Literal["bid", "play"]
    seat: int
    players: int
    dealer: int
    hand_number: int
    hand: Sequence[str]
    bids: Sequence[Move]
    pitcher: int | None
    bid: int | None
    trump: str | None
    tricks: Sequence[Sequence[Move]]
    trick: Sequence[Move]
    balances: Sequence[int]


class Points(TypedDict):
    """The seat that scored each point."""

    high: int
    low: int
    jack: int | None
    game: int | None


class HandRecord(TypedDict):
    """A finished hand. `cards` is the deal, by seat. docs/racehorse.md explains each key."""

    dealer: int
    cards: Sequence[Sequence[str]]
    bids: Sequence[Move]
    plays: Sequence[Move]
    pitcher: int
    bid: int
    trump: str
    points: Points
    made: bool
    payoffs: Sequence[int]
