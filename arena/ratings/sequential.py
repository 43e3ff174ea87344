"""Intervals that may be looked at after every match, and the duel's test that rests on them."""

from collections.abc import Sequence
from math import expm1, inf, log, sqrt
from typing import Literal

Verdict = Literal["better", "worse", "equal", "undecided"]

ALPHA = 0.05
_MIXTURE_BOARDS = 25
"""Tunes the boundary: it is tightest near eight times this many boards, and flat around that."""
_LARGE_IN_MARGINS = 20


def boundary(boards: float, alpha: float) -> float:
    """How many standard errors a mean ever strays from the truth, but for a chance of `alpha`.

    This is Robbins's normal mixture boundary.
    """
    information = boards / _MIXTURE_BOARDS
    return sqrt((1 + 1 / information) * log((1 + information) / alpha**2))


def unseen_variance(boards: float, span: float, margin: float) -> float:
    """What two large differences, not seen yet, would add to the variance of a mean.

    Bots that differ on few hands show no variance until they do. `span` is the range of the
    scores so far; the margin gives a scale where those have hardly varied either. One such
    difference is too few: a count of rare events has a longer tail than the normal.
    """
    return 2 * (max(span, _LARGE_IN_MARGINS * margin) / boards) ** 2


class PairedTest:
    """Is A better than B? The properties describe all that has been added so far.

    `alpha` is the chance that the interval ever misses the truth, however often it is read.
    """

    def __init__(self, margin: float, alpha: float = ALPHA) -> None:
        if not 0 <= margin < inf:
            raise ValueError(f"the margin must be zero or more, not {margin}")
        self._margin = margin
        self._alpha = alpha
        self._by_board = _Spread()
        self._by_match = _Spread()
        self._by_squared_size = _Spread()
        self._sizes: set[int] = set()
        self._lowest, self._highest = inf, -inf

    def add(self, a: Sequence[float], b: Sequence[float]) -> None:
        """Count A's and B's scores on the same boards, from one match or a pair of matches."""
        differences = [float(ours - theirs) for ours, theirs in zip(a, b, strict=True)]
        if not differences:
            return
        for difference in differences:
            self._by_board.add(difference, 1)
        size = len(differences)
        self._by_match.add(sum(differences) / size, size)
        self._by_squared_size.add(sum(differences) / size, size**2)
        self._sizes.add(size)
        self._lowest = float(min(self._lowest, *a, *b))
        self._highest = float(max(self._highest, *a, *b))

    @property
    def boards(self) -> int:
        return self._by_board.weight

    @property
    def difference(self) -> float | None:
        """A's mean score minus B's."""
        return self._by_board.mean if self.boards else None

    @property
    def low(self) -> float | None:
        radius = self._radius()
        return None if radius is None else self._by_board.mean - radius

    @property
    def high(self) -> float | None:
        radius = self._radius()
        return None if radius is None else self._by_board.mean + radius

    @property
    def verdict(self) -> Verdict:
        low, high = self.low, self.high
        if low is None or high is None:
            return "undecided"
        if low > 0:
            return "better"
        if high < 0:
            return "worse"
        return "equal" if -self._margin < low and high < self._margin else "undecided"

    def _radius(self) -> float | None:
        if self._by_board.count < 2:
            return None
        boards, limit = self.boards, boundary(self.boards, self._alpha)
        unseen = unseen_variance(boards, self._highest - self._lowest, self._margin)
        # The boards of a match are alike when the field, or a bot's state, varies by match.
        variance = max(self._by_board.variance, self._by_match.variance) / boards
        return sqrt(limit**2 * (variance + unseen) + self._allowance_for_growth(limit))

    def _allowance_for_growth(self, limit: float) -> float:
        """What to add to the squared radius once matches have grown.

        A few long matches then hold most of the boards. If they differ by more than their boards
        explain, that excess is poorly known, so it gets Student's wider limit. It keeps the usual
        limit as well: with Student's alone, 7% of such duels between equal bots end wrongly.
        """
        if len(self._sizes) < 2:
            return 0
        by_size = self._by_squared_size
        freedom = self.boards**2 / by_size.weight - 1
        shift = by_size.weight * (by_size.mean - self._by_board.mean) ** 2
        between = (by_size.squares + shift) / self.boards**2 * (freedom + 1) / freedom
        excess = max(0, between - self._by_board.variance / self.boards)
        return excess * freedom * expm1(min(limit**2 / freedom, 50))


class _Spread:
    """Welford's running mean and variance, of values that are each the mean of `weight` boards."""

    def __init__(self) -> None:
        self.count = 0
        self.weight = 0
        self.mean = 0.0
        self.squares = 0.0

    def add(self, value: float, weight: int) -> None:
        self.count += 1
        self.weight += weight
        step = value - self.mean
        self.mean += step * weight / self.weight
        self.squares += weight * step * (value - self.mean)

    @property
    def variance(self) -> float:
        """Per board."""
        return self.squares / max(1, self.count - 1)
