"""Referees one game: ask each seat that has a choice, check its answer, apply it."""

from collections.abc import Sequence

from arena.games import Chance, Game, State
from arena.games.plain import naming
from arena.games.stepper import Choice, Stepper, deal
from arena.referee.seat import Seat

__all__ = ["deal", "play_game"]


def play_game(
    game: Game, board: Chance, seats: Sequence[Seat], opening: Sequence[Choice] = ()
) -> tuple[State, list[Choice]]:
    """Return the final state and every choice, starting with those of `opening`."""
    with naming(game):
        stepper = Stepper(game, board)
        for number, seat in enumerate(seats):
            seat.start(stepper, number)
        stepper.follow(opening)
        while stepper.legal:
            choices = []
            for number in stepper.asked:
                choices.append(seats[number].act(stepper))
            stepper.step(choices)
        payoffs = stepper.payoffs()
        for seat in seats:
            seat.end(stepper, payoffs)
    return stepper.state, stepper.choices
