"""The model of `strengths`, fitted with sparse matrices so that it takes thousands of versions."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, csr_array, identity
from scipy.sparse.linalg import splu

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Floats, Ints
from arena.ratings.payoff.seats import Seats
from arena.ratings.payoff.strengths import constant_mean

_RIDGE = 1e-9
"""Makes the equations solvable where the matches leave something open. It moves nothing else."""
_GROUPS = 256
"""Of matches, for the errors. More would make the intervals' widths a little more exact."""


class Parameters(NamedTuple):
    """By player, along the last axis: the entrants, the forfeited seat and the house bot."""

    strengths: Floats
    effects: Floats
    """What a player adds to the score of each of its opponents."""


class SparseStrengths:
    """The fitted model. A score is `level`, the bot's strength, and its opponents' effects."""

    def __init__(self, seats: Seats) -> None:
        self._count = count = seats.bots + 2
        self._width = width = seats.who.shape[1]
        self.players: Ints = np.where(seats.who == HOUSE, seats.bots + 1, seats.who)
        self.players[seats.forfeited] = seats.bots
        level = constant_mean(seats)
        self.constant_sum = level is not None
        self.level = float(seats.means[seats.counted].mean()) if level is None else level

        self._match, seat = np.nonzero(seats.counted)
        columns, mine = self.players[self._match], np.eye(width)[seat]
        if self.constant_sum:
            values, size = mine - 1 / width, count
        else:
            columns = np.where(mine, columns, columns + count)
            values, size = np.ones(columns.shape), 2 * count
        # Solving for the versions in the order that they left keeps the factors sparse.
        last = np.zeros(size, np.int64)
        np.maximum.at(last, columns, np.broadcast_to(self._match[:, None], columns.shape))
        self._place = np.argsort(np.argsort(last, kind="stable"))
        columns = self._place[columns]
        rows = np.repeat(np.arange(len(seat)), width)
        self._design = design = csr_array(
            (values.ravel(), (rows, columns.ravel())), (len(seat), size)
        )
        normal = csc_matrix(design.T @ design) + _RIDGE * identity(size, format="csc")
        # SciPy 1.11 does not convert these for its solver.
        normal.indices, normal.indptr = (
            normal.indices.astype(np.intc),
            normal.indptr.astype(np.intc),
        )
        self._solver = splu(normal, "NATURAL", 0, options={"SymmetricMode": True})

        scores = seats.means[seats.counted] - self.level
        solution = self._solver.solve(design.T @ scores)
        self.fit = self._parameters(solution)
        self.residuals: Floats = np.zeros(seats.who.shape)
        self.residuals[seats.counted] = scores - design @ solution
        self.kept: Floats = np.ones(seats.who.shape)
        """The share of a seat's error that stays in its residual: about 1 - leverage."""
        leverage = design.power(2) @ (1 / normal.diagonal())
        self.kept[seats.counted] = np.maximum(0.02, 1 - leverage)
        self._scaled = (self.residuals / np.sqrt(self.kept))[seats.counted]

        probe = np.random.default_rng(0).standard_normal(size)
        self.blind = self._parameters(probe - self._solver.solve(design.T @ (design @ probe)))
        """A change that no match would show. A figure that it moves is not determined."""

    def errors(self) -> Parameters:
        """Changes, one a row, whose squares add up to the variance: a sandwich estimate.

        Each is what one group of matches' residuals does to the fit. A match has a random sign,
        so that those in a group do not cancel or add up by design.
        """
        matches = len(self.players)
        signs = np.random.default_rng(1).choice([-1, 1], matches)
        where = np.arange(len(self._match)), self._match % _GROUPS
        shape = len(self._match), min(matches, _GROUPS)
        grouped = csr_array((self._scaled * signs[self._match], where), shape)
        return self._parameters(self._solver.solve((self._design.T @ grouped).toarray()).T)

    def _parameters(self, solution: Floats) -> Parameters:
        solution = solution[..., self._place]
        if self.constant_sum:
            return Parameters(solution * (1 - 1 / self._width), -solution / self._width)
        return Parameters(solution[..., : self._count], solution[..., self._count :])
