"""Reads and checks the sides of a partnership game."""

from collections.abc import Sequence
from math import isclose

from arena.games.base import Game, Sides
from arena.games.plain import FlawError, wrong

_GROUPS = (list, tuple, range, set, frozenset)


def sides_of(game: Game) -> Sides:
    """Return the game's sides as tuples, or none if no seat has a partner.

    Raises FlawError unless there are two sides or more, and each seat is on exactly one.
    """
    declared = game.sides
    if not _is_about_seats(declared, game.players):
        return ()
    are_seats = all(
        isinstance(side, _GROUPS) and side and all(type(seat) is int for seat in side)
        for side in declared
    )
    if not are_seats:
        raise wrong("sides", declared, "a tuple of seats for each side, such as ((0, 2), (1, 3))")
    sides = tuple(sorted(tuple(sorted(side)) for side in declared))
    if sorted(seat for side in sides for seat in side) != list(range(game.players)):
        raise FlawError(
            f"sides must have each of the seats 0 to {game.players - 1} once, but is {sides}"
        )
    if len(sides) == game.players:
        return ()
    if len(sides) == 1:
        raise FlawError(
            "sides must be two or more. If all seats win together, leave it out and rank by payoff"
        )
    return sides


def _is_about_seats(declared: object, players: int) -> bool:
    """Whether `sides` is an attempt to name seats.

    A game that was written for an earlier arena may use the name for something of its own, such as
    the 6 sides of a die, or ("white", "black").
    """
    if not isinstance(declared, _GROUPS) or not declared:
        return False
    return any(isinstance(item, _GROUPS) for item in declared) or all(
        item in range(players) for item in declared
    )


def check_partners_tie(sides: Sides, payoffs: Sequence[float]) -> None:
    """Raise FlawError unless the seats of each side have the same payoff."""
    for first, *partners in sides:
        for partner in partners:
            if not isclose(payoffs[first], payoffs[partner], abs_tol=1e-9):
                raise FlawError(
                    f"sides makes partners of seats {first} and {partner}, but payoffs() gives"
                    f" them {payoffs[first]:g} and {payoffs[partner]:g}. Partners get the same"
                )
