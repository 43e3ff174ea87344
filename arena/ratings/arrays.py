"""A tournament's scores as arrays: what the statistics are computed from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.ratings.skill import HOUSE

__all__ = ["HOUSE", "Bools", "Floats", "Ints", "ScoreArrays"]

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
