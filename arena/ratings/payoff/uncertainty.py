"""What an interval needs to know of the payoffs' errors."""

from typing import Protocol

from arena.ratings.arrays import Floats

LEAST_FREEDOM = 1.5
"""With fewer degrees of freedom than this, a variance is too rough to give an interval."""
LEAST_BOARDS = 3
"""The fewest boards that have so many degrees of freedom."""
BOARDS_TO_TRUST_NO_VARIANCE = 20
"""Scores that have never varied get an interval, of no width, only after this many boards."""


class Uncertainty(Protocol):
    """The errors of some entrants' fitted payoffs, before forfeits are counted."""

    freedom: Floats
    """The degrees of freedom of each one's variance, for Student's t."""

    def variances(self) -> Floats:
        """The variance of each one's payoff."""

    def covariance(self) -> Floats:
        """[entrants, entrants]: with the variances on its diagonal."""
