"""The rules of games, and the interfaces that a game implements. See docs/games.md.

Bots import this package at every leg, so it must load nothing heavy.
"""

from arena.games.base import Action, Game, OpenActions, SimultaneousState, State
from arena.games.chance import Chance
from arena.games.options import GameError, Option

__all__ = [
    "Action",
    "Chance",
    "Game",
    "GameError",
    "OpenActions",
    "Option",
    "SimultaneousState",
    "State",
]
