"""Solves the normal equations with sparse matrices, which suits thousands of versions."""

import numpy as np
from scipy.sparse import csc_matrix, csr_array, identity
from scipy.sparse.linalg import splu

from arena.ratings.arrays import Floats
from arena.ratings.payoff.equations import Equations

_RIDGE = 1e-9
"""Added to the matrix's diagonal, so that it can be factorised though it is singular. That picks
one of the many solutions, and moves a determined figure only by about this much."""


class SparseSolver:
    """A `Solver` that keeps the LU factors of X'WX."""

    # The ridge makes both looser than the dense solver's.
    invisible_tolerance = 1e-4
    residual_tolerance = 1e-6

    def __init__(self, equations: Equations) -> None:
        self._finished = equations.scores.finished
        size = equations.size
        # Each equation is a row of X. These arrays are [rows, the terms that are not zero].
        match, position = np.nonzero(self._finished)
        terms = np.array([np.flatnonzero(row) for row in equations.coefficients])
        unknowns = equations.unknowns[:, terms][match, position]
        coefficients = np.take_along_axis(equations.coefficients, terms, axis=1)[position]
        coefficients *= np.sqrt(equations.weights[match, position])[:, None]

        # The factors stay sparse if the versions are eliminated in the order in which they left.
        last_match = np.zeros(size, np.int64)
        np.maximum.at(last_match, unknowns.ravel(), np.repeat(match, terms.shape[1]))
        self._unknown_by_column = np.argsort(last_match, kind="stable")
        self._column_by_unknown = np.argsort(self._unknown_by_column)

        rows = np.repeat(np.arange(len(match)), terms.shape[1])
        columns = self._column_by_unknown[unknowns.ravel()]
        design = csr_array((coefficients.ravel(), (rows, columns)), shape=(len(match), size))
        matrix = csc_matrix(design.T @ design) + _RIDGE * identity(size, format="csc")
        # SciPy 1.11 does not convert these for its solver.
        matrix.indices = matrix.indices.astype(np.intc)
        matrix.indptr = matrix.indptr.astype(np.intc)
        self._factors = splu(
            matrix, permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        self._design = design
        self._diagonal = matrix.diagonal()

        # Fit the scores that some random values would give. What the fit does not recover of
        # them is a random mix of all the invisible changes, so this one can stand for them all.
        probe = np.random.default_rng(0).standard_normal(size)
        unrecovered = probe - self._factors.solve(design.T @ (design @ probe))
        self.invisible: Floats = unrecovered[None, self._column_by_unknown]

    def solve(self, right_hand_side: Floats) -> Floats:
        solution: Floats = self._factors.solve(right_hand_side[self._unknown_by_column])
        return solution[self._column_by_unknown]

    def leverage(self) -> Floats:
        """[matches, positions]: roughly how far the fit follows each score.

        The exact figure needs the inverse of X'WX. This inverts only its diagonal.
        """
        leverage = np.zeros(self._finished.shape)
        leverage[self._finished] = self._design.power(2) @ (1 / self._diagonal)
        return leverage
