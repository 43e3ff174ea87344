"""A tournament's scores as arrays: what the statistics are computed from."""

from collections.abc import Iterable, Mapping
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
    """The results of a tournament's matches, in order, without the void ones. It may be empty."""

    bots: int
    """The number of entrants."""
    tables: Ints
    """[matches, positions]: the entrant at each position, or HOUSE."""
    forfeited: Bools
    """[matches, positions]"""
    scores: Floats
    """[matches, boards, positions]: the position's mean payoff per unit over the rotations."""
    unranked: frozenset[int] = frozenset()
    """Entrants that are disqualified."""
    forfeited_games: Bools | None = None
    """[matches, boards, positions]: True if the bot forfeited a game of that board singly.

    The scores count those games already. None if there are none.
    """

    @property
    def seats(self) -> int:
        """The size of a table."""
        return int(self.tables.shape[-1])

    def disqualify(self, entrants: Iterable[int]) -> "ScoreArrays":
        """The same matches with those entrants unranked, like house bots.

        They keep their numbers in `tables`: the others' payoffs must allow for their strength.
        """
        return replace(self, unranked=self.unranked | frozenset(entrants))

    def renumber(self, numbers: Mapping[int, int]) -> "ScoreArrays":
        """The same matches, with each entrant that is a key of `numbers` replaced by its value.

        Only those entrants stay unranked.
        """
        seated, where = np.unique(self.tables, return_inverse=True)
        new = np.array([numbers.get(entrant, entrant) for entrant in seated.tolist()], np.int64)
        return replace(
            self,
            tables=new[where].reshape(self.tables.shape),
            unranked=frozenset(numbers[entrant] for entrant in self.unranked & numbers.keys()),
        )

    def ranked_tables(self) -> Ints:
        """`tables`, with HOUSE for each entrant that is not ranked."""
        return np.where(np.isin(self.tables, list(self.unranked)), HOUSE, self.tables)

    def match_counts(self) -> Ints:
        """By entrant: how many matches it has, forfeited ones included."""
        return np.bincount(self.tables[self.tables != HOUSE], minlength=self.bots)

    def select(self, matches: slice | Bools | Ints) -> "ScoreArrays":
        """The same arrays with only those matches."""
        games = self.forfeited_games
        return replace(
            self,
            tables=self.tables[matches],
            forfeited=self.forfeited[matches],
            scores=self.scores[matches],
            forfeited_games=None if games is None else games[matches],
        )


def add_up(indexes: Ints, values: Floats | Bools, *shape: int) -> Floats:
    """An array of that shape, in which each cell is the sum of the values that have its index.

    The indexes are into the flattened array. `values` is broadcast to their shape.
    """
    weights = np.broadcast_to(values, indexes.shape).ravel()
    sums = np.bincount(indexes.ravel(), weights, minlength=prod(shape))
    return sums.astype(np.float64, copy=False).reshape(shape)
