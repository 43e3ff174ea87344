"""Plays a stored game again from its board and its choices."""

from collections.abc import Iterable
from typing import Any

from arena.errors import ArenaError
from arena.games import Action, Chance, Game, State
from arena.model.match import Played
from arena.referee.game import deal

Moves = list[tuple[int, Action]]


def rerun(game: Game, board: Chance, played: Played) -> tuple[State, Moves]:
    """The final state, and every action with its seat."""
    try:
        state, moves = _follow(deal(game, board), played.choices)
    except (IndexError, StopIteration):
        state = None
    if state is None or tuple(state.payoffs()) != played.payoffs:
        raise ArenaError(f"{game.name} no longer plays as it did, so its games cannot be replayed.")
    return state, moves


def _follow(state: State, choices: Iterable[int]) -> tuple[State, Moves]:
    moves = []
    pending = iter(choices)
    while not state.is_terminal():
        legal = state.legal_actions()
        action = legal[next(pending) if len(legal) > 1 else 0]
        moves.append((state.current_player(), action))
        state.apply(action)
    return state, moves


def record_of(state: State, moves: Moves) -> Any:
    record = state.record()
    return moves if record is None else record
