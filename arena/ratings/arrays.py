"""A tournament's scores as arrays: what the statistics are computed from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from arena.model.entrants import HOUSE

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class ScoreArrays:
    """The matches in order, without the void ones. There may be none."""

    bots: int
    tables: Ints
    """[matches, seats]: the entrant at each position, or HOUSE."""
    forfeited: Bools
    """[matches, seats]"""
    scores: Floats
    """[matches, boards, seats]: the position's mean payoff per unit over the rotations."""
    unranked: frozenset[int] = frozenset()
    """Entrants that are disqualified."""

    def disqualify(self, entrants: Iterable[int]) -> "ScoreArrays":
        """The same matches with those entrants unranked, like house bots.

        They keep their numbers in `tables`: the money has to allow for each one's strength.
        """
        return replace(self, unranked=self.unranked | frozenset(entrants))

    def ranked_tables(self) -> Ints:
        """`tables`, with HOUSE for each entrant that is not ranked."""
        return np.where(np.isin(self.tables, list(self.unranked)), HOUSE, self.tables)

    def match_counts(self) -> Ints:
        """By entrant, forfeited matches included."""
        return np.bincount(self.tables[self.tables != HOUSE], minlength=self.bots)

    def select(self, matches: slice | Bools | Ints) -> "ScoreArrays":
        """Only those matches."""
        return replace(
            self,
            tables=self.tables[matches],
            forfeited=self.forfeited[matches],
            scores=self.scores[matches],
        )


def add_up(places: Ints, values: Floats | Bools, *shape: int) -> Floats:
    """An array of that shape, with each value added at its place in the flattened array."""
    weights = np.broadcast_to(values, places.shape).ravel()
    return np.bincount(places.ravel(), weights, prod(shape)).astype(np.float64).reshape(shape)
