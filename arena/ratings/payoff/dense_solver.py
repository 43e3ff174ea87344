"""Solves the normal equations by inverting their matrix, which suits some hundreds of entrants.

A fixed field's variance needs the whole inverse anyway. This also spares a round robin the import
of SciPy's sparse solver, which takes longer than the whole estimate.
"""

import numpy as np

from arena.ratings.arrays import Floats, add_up
from arena.ratings.payoff.equations import Equations
from arena.ratings.skill.updates import TIE

_ZERO_EIGENVALUE = 1e-11
"""An eigenvalue below this share of the largest is zero but for rounding."""


class DenseSolver:
    """A `Solver` that keeps the pseudo-inverse of X'WX."""

    invisible_tolerance = 1e-6
    residual_tolerance = TIE

    def __init__(self, equations: Equations) -> None:
        self._equations = equations
        unknowns, size = equations.unknowns, equations.size
        # [matches, terms, terms]: the cells of X'WX that each match adds to, as flat indexes.
        self._cells = unknowns[:, :, None] * size + unknowns[:, None, :]
        products = np.array([np.outer(row, row).ravel() for row in equations.coefficients])
        additions = (equations.weights @ products).reshape(self._cells.shape)
        matrix = add_up(self._cells, additions, size, size)

        eigenvalues, eigenvectors = np.linalg.eigh(matrix)
        visible = eigenvalues > _ZERO_EIGENVALUE * eigenvalues.max()
        basis = eigenvectors[:, visible]
        self.inverse: Floats = (basis / eigenvalues[visible]) @ basis.T
        self.invisible: Floats = eigenvectors[:, ~visible].T

    def solve(self, right_hand_side: Floats) -> Floats:
        return self.inverse @ right_hand_side

    def leverage(self, matches: slice) -> Floats:
        """[matches, positions, positions]: how far the fit to a match follows its own scores.

        These are the matches' blocks on the diagonal of the hat matrix, X (X'WX)^-1 X'W.
        """
        coefficients = self._equations.coefficients
        blocks: Floats = coefficients @ self.inverse.ravel()[self._cells[matches]] @ coefficients.T
        return blocks * self._equations.weights[matches, None, :]
