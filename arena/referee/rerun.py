"""Plays a stored game again from its board and its choices."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.games import Action, Chance, Game, State
from arena.games.plain import FlawError
from arena.games.stepper import DEFAULT, Choice, MismatchError, Move, Stepper
from arena.model.match import Played

Moves = list[Move]


class Applied(NamedTuple):
    """One step of a stored game."""

    move: int
    """How many actions came before it."""
    actions: dict[int, Action]
    """By seat."""
    opening: bool
    """Whether they were part of the random opening."""
    defaults: tuple[int, ...]
    """The seats whose action is the default one, as a forced move is."""


def rerun(
    game: Game,
    board: Chance,
    played: Played,
    watch: Callable[[Applied, Stepper], None] | None = None,
    before: Callable[[Stepper, Sequence[Choice]], None] | None = None,
) -> tuple[State, Moves]:
    """Play a stored game again. Return its final state, and every action with its seat.

    `watch` is called after each step, and `before` ahead of it, with its choices. Raises
    ArenaError, with the cause, unless the choices make the very game that was stored.
    """
    moves: Moves = []
    try:
        stepper = Stepper(game, board)
        if watch is None and before is None:
            stepper.follow(played.choices, moves)
        else:
            for choices in stepper.split(played.choices):
                if before:
                    before(stepper, choices)
                actions = stepper.actions(choices)
                opening = len(stepper.choices) < played.opening
                moves += actions.items()
                chosen = dict(zip(stepper.asked, choices, strict=True))
                defaults = tuple(seat for seat in actions if chosen.get(seat, DEFAULT) == DEFAULT)
                stepper.step(choices)
                if watch:
                    watch(
                        Applied(stepper.moves - len(actions), actions, opening, defaults), stepper
                    )
        if stepper.legal:
            raise MismatchError("it goes on after the last stored move")
        stored = tuple(played.played_out or played.payoffs)
        if (payoffs := stepper.payoffs()) != stored:
            raise MismatchError(f"it pays {list(payoffs)}, not the stored {list(stored)}")
    except Exception as error:
        cause = error if isinstance(error, FlawError) else f"it raised {error!r}"
        raise ArenaError(
            f"{game.name} no longer plays as it did, so its games cannot be replayed: {cause}."
        ) from None
    return stepper.state, moves


def record_of(state: State, moves: Moves) -> Any:
    """The game's own record of how it went, or its moves if it keeps none."""
    record = state.record()
    return moves if record is None else record
