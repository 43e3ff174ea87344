"""The rules of games: no I/O, no clock, nothing else of the arena. See docs/games.md."""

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
