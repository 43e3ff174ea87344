"""Racehorse: Pitch for stakes, for five to eight players. The rules are in docs/racehorse.md."""

from arena.games.racehorse.cards import BIDS, DECK, GAME_VALUE, RANK
from arena.games.racehorse.game import Racehorse, RacehorseState
from arena.games.racehorse.hand import Hand
from arena.games.racehorse.sampling import sample_hand
from arena.games.racehorse.shapes import HandRecord, View

__all__ = [
    "BIDS",
    "DECK",
    "GAME_VALUE",
    "RANK",
    "Hand",
    "HandRecord",
    "Racehorse",
    "RacehorseState",
    "View",
    "sample_hand",
]
