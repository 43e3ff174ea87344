"""Referees one game: ask the seat, check the answer, apply it."""

from collections.abc import Sequence

from arena.games import Chance, Game, State
from arena.referee.seat import Seat

MAX_ACTIONS = 1_000_000


def play_game(game: Game, board: Chance, seats: Sequence[Seat]) -> tuple[State, list[int]]:
    """Return the final state, and each decision as a place in its list of legal actions."""
    state = deal(game, board)
    for number, seat in enumerate(seats):
        seat.start(game, number, board.fork("bot", number).below(1 << 53))
    choices: list[int] = []
    for _ in range(MAX_ACTIONS):
        if state.is_terminal():
            for seat in seats:
                seat.end(state)
            return state, choices
        legal = state.legal_actions()
        if len(legal) == 1:
            state.apply(legal[0])
        else:
            choice = seats[state.current_player()].act(state, legal)
            choices.append(choice)
            state.apply(legal[choice])
    raise RuntimeError(f"{game.name} did not end within {MAX_ACTIONS:,} actions")


def deal(game: Game, board: Chance) -> State:
    return game.new_state(board.fork("deal"))
