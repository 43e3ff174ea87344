"""The least-squares fit of the model, and which figures the matches so far determine."""

from typing import Protocol

import numpy as np

from arena.ratings.arrays import Bools, Floats
from arena.ratings.payoff.equations import EMPTY_SEAT, ENTRANTS, Equations

LEAST_KEPT = 0.02
"""The floor on 1 - leverage, by which the residuals' variances are divided.

A residual is smaller than the error behind it, since the fit moves toward each score. It keeps that
share of the error's variance."""


class Solver(Protocol):
    """Solves the normal equations, which have many solutions: any one will do.

    For example, adding 1 to every unknown in a constant-sum game changes no score. And if two
    groups of bots have never met, nothing says how far apart they are. Such a change to the
    unknowns, which no match would show, is "invisible".
    """

    invisible: Floats
    """[changes, unknowns]: invisible changes. A figure that none of them moves is determined."""
    invisible_tolerance: float
    """A figure that they move by less than this counts as not moved."""
    residual_tolerance: float
    """How large a residual can be, relative to the scores, where the model fits exactly."""

    def solve(self, right_hand_side: Floats) -> Floats:
        """A solution b of X'WX b = `right_hand_side`, or one for each of its columns."""


class Fit:
    """The strengths and effects that explain the scores best."""

    def __init__(self, equations: Equations, solver: Solver) -> None:
        self.equations = equations
        self.scores = scores = equations.scores
        above_level = scores.means - equations.level
        solution = solver.solve(equations.right_hand_side(above_level))
        self.values = equations.by_player(solution)
        self.residuals: Floats = (above_level - equations.predict(solution)) * scores.finished
        """[matches, positions]: each score minus what the model expects, or 0 if not fitted."""
        self.negligible_variance = (solver.residual_tolerance * scores.magnitude) ** 2
        """A variance no larger than this comes from the arithmetic, and not from the scores."""
        self.invisible = equations.by_player(solver.invisible)
        self._invisible_tolerance = solver.invisible_tolerance

    def is_determined(self, moves: Floats) -> Bools:
        """True for each figure that the matches determine.

        `moves` is [changes, ...]: how far each of the `invisible` changes moves the figures.
        """
        return np.asarray((abs(moves) < self._invisible_tolerance).all(axis=0))

    def gains_from_forfeit(self) -> Floats:
        """By entrant: how much more an opponent scores when this entrant's seat is empty.

        It is 0 where the matches do not determine it.
        """
        determined = self.is_determined(_empty_seat_minus_entrants(self.invisible.effects))
        return np.where(determined, _empty_seat_minus_entrants(self.values.effects), 0)


def _empty_seat_minus_entrants(effects: Floats) -> Floats:
    return effects[..., EMPTY_SEAT, None] - effects[..., ENTRANTS]
