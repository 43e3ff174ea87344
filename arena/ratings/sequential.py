"""Intervals that may be looked at after every match, and the duel's test that rests on them.

An ordinary 95% interval is for one look. Look after every match and stop at the first pleasing
answer, and it will be wrong far more often than 5%. These intervals are wider, so that they hold
the truth at all looks together 95% of the time.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import compress
from math import expm1, inf, log, sqrt
from typing import Literal

Verdict = Literal["better", "worse", "equal", "undecided"]

_A, _B = 0, 1
"""The two sides of a test."""
ALPHA = 0.05
"""The risk that an interval misses the truth."""
_MIXTURE_BOARDS = 25
"""Tunes the boundary: it is tightest near eight times this many boards, and flat around that."""
_LARGE_IN_MARGINS = 20
"""A difference that has not been seen yet is taken to be at least this many margins."""
_LARGEST_EXPONENT = 50
"""Keeps Student's limit from overflowing. It is far too wide for any verdict long before that."""
_MOST_WIDENING = 1.9
"""An interval is at most this many times as wide as the one before it."""


def boundary(boards: float, alpha: float) -> float:
    """How many standard errors an interval must reach either way, after this many boards.

    The chance that a running mean is ever that far from the truth is at most `alpha`. This is
    Robbins's normal mixture boundary.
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


class ScoreWithForfeit(float):
    """A bot's score on a board on which it forfeited a game, under `forfeit = "game"`."""


class PairedTest:
    """Tests whether A is better than B, from their scores on the same boards.

    The properties describe all that has been added so far. `alpha` is the chance that the interval
    ever misses the truth, however often it is read.
    """

    def __init__(self, margin: float, alpha: float = ALPHA) -> None:
        if not 0 <= margin < inf:
            raise ValueError(f"the margin must be zero or more, not {margin}")
        self._margin = margin
        self._alpha = alpha
        self._by_board = _RunningMean()
        # These two have each match's mean difference, weighted by its boards and by their square.
        self._by_match = _RunningMean()
        self._by_squared_size = _RunningMean()
        self._match_sizes: set[int] = set()
        self._lowest_score = inf
        self._highest_score = -inf
        self._best_boards = [-inf, -inf]
        """By side: its greatest lead on any board."""
        self._radius = inf
        """How far the interval must reach either way to keep the risk. Verdicts rest on this."""
        self._shown_radius = inf
        """How far `low` and `high` reach. It is less only just after a very large surprise."""
        self._without_forfeits: dict[int, PairedTest] = {}
        """By side, once it has forfeited a game: the same test without the boards on which it did.

        Those can widen the interval by more than they move it, which would put off a verdict
        against that side. So the end that favours it is held in: see `_reach`.
        """

    def add(self, a: Sequence[float], b: Sequence[float]) -> None:
        """Count A's and B's scores on the same boards, from one match or a pair of matches."""
        for side, scores in enumerate((a, b)):
            kept = [not isinstance(score, ScoreWithForfeit) for score in scores]
            if not all(kept) and side not in self._without_forfeits:
                self._without_forfeits[side] = deepcopy(self)
            if steady := self._without_forfeits.get(side):
                steady._count(list(compress(a, kept)), list(compress(b, kept)))
        self._count(a, b)

    def _reach(self, side: int, radius: float) -> float:
        """How far the interval reaches in favour of that side, which is `radius` at most.

        It reaches no further than if each board with a forfeit of that side had been as bad as its
        worst other one, and had added nothing to the variance.
        """
        steady = self._without_forfeits.get(side)
        if steady is None or steady.boards < 2:
            return radius
        sign = 1 if side == _A else -1
        share = steady.boards / self.boards
        worst_board = -steady._best_boards[1 - side]
        milder_mean = share * sign * steady._by_board.mean + (1 - share) * worst_board
        forgiven = max(0, milder_mean - sign * self._by_board.mean)
        return min(radius, forgiven + steady._radius * sqrt(share))

    def _count(self, a: Sequence[float], b: Sequence[float]) -> None:
        differences = [float(ours - theirs) for ours, theirs in zip(a, b, strict=True)]
        if not differences:
            return
        mean_before = self._by_board.mean
        for difference in differences:
            self._by_board.add(difference, weight=1)
        best_of_a, best_of_b = self._best_boards
        self._best_boards = [max(best_of_a, *differences), max(best_of_b, -min(differences))]
        size = len(differences)
        mean = sum(differences) / size
        self._by_match.add(mean, size)
        self._by_squared_size.add(mean, size**2)
        self._match_sizes.add(size)
        self._lowest_score = float(min(self._lowest_score, *a, *b))
        self._highest_score = float(max(self._highest_score, *a, *b))
        if self.boards >= 2:
            self._radius = self._new_radius(moved=abs(self._by_board.mean - mean_before))
            self._shown_radius = min(self._radius, _MOST_WIDENING * self._shown_radius)

    @property
    def boards(self) -> int:
        return self._by_board.weight

    @property
    def difference(self) -> float | None:
        """A's mean score minus B's."""
        return self._by_board.mean if self.boards else None

    @property
    def low(self) -> float | None:
        return (
            None if self.boards < 2 else self._by_board.mean - self._reach(_B, self._shown_radius)
        )

    @property
    def high(self) -> float | None:
        return (
            None if self.boards < 2 else self._by_board.mean + self._reach(_A, self._shown_radius)
        )

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that the true difference can be, for making decisions."""
        mean = self._by_board.mean
        return mean - self._reach(_B, self._radius), mean + self._reach(_A, self._radius)

    @property
    def verdict(self) -> Verdict:
        """What the interval says of A: wholly above 0, wholly below it, or within the margin."""
        low, high = self.bounds
        if low > 0:
            return "better"
        if high < 0:
            return "worse"
        return "equal" if -self._margin < low and high < self._margin else "undecided"

    def _new_radius(self, moved: float) -> float:
        """How far the interval reaches either way, after a match that moved the mean that far."""
        boards = self.boards
        limit = boundary(boards, self._alpha)
        unseen = unseen_variance(boards, self._highest_score - self._lowest_score, self._margin)
        # The boards of a match are alike when the field, or a bot's state, varies by match.
        variance = max(self._by_board.variance, self._by_match.variance) / boards
        plain = limit * sqrt(variance + unseen)
        with_allowance = sqrt(plain**2 + self._allowance_for_growth(limit))
        # After two or three matches the allowance can be vast. But the intervals hold at all looks
        # together, so one that takes in the whole of the last interval is wide enough.
        around_the_last = self._radius + moved
        return max(plain, min(with_allowance, around_the_last))

    def _allowance_for_growth(self, limit: float) -> float:
        """What to add to the squared radius once matches have grown.

        A few long matches then hold most of the boards. If they differ by more than their boards
        explain, that excess is poorly known, so it gets Student's wider limit. It keeps the usual
        limit as well: with Student's alone, 7% of such duels between equal bots end wrongly.
        """
        if len(self._match_sizes) < 2:
            return 0
        boards = self.boards
        by_size = self._by_squared_size
        # The number of equal matches that these unequal ones are worth (Kish's formula), less 1.
        freedom = boards**2 / by_size.weight - 1
        # `by_size.squares` is about its own mean. This moves it to the mean over all boards.
        shift = by_size.weight * (by_size.mean - self._by_board.mean) ** 2
        # The variance of the mean, as the differences between matches have it.
        between = (by_size.squares + shift) / boards**2 * (freedom + 1) / freedom
        excess = max(0, between - self._by_board.variance / boards)
        # Student's limit, squared, is about freedom * (exp(limit^2 / freedom) - 1).
        return excess * freedom * expm1(min(limit**2 / freedom, _LARGEST_EXPONENT))


class TwinTest(PairedTest):
    """The test of two bots that are the same program. They are equal, whatever they score."""

    @property
    def difference(self) -> float:
        return 0.0

    @property
    def low(self) -> float:
        return 0.0

    @property
    def high(self) -> float:
        return 0.0

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, 0.0


class _RunningMean:
    """The weighted mean and variance of values that arrive one by one (Welford's method)."""

    def __init__(self) -> None:
        self.count = 0
        self.weight = 0
        self.mean = 0.0
        self.squares = 0.0
        """The weighted sum of the squared distances from the mean."""

    def add(self, value: float, weight: int) -> None:
        self.count += 1
        self.weight += weight
        step = value - self.mean
        self.mean += step * weight / self.weight
        self.squares += weight * step * (value - self.mean)

    @property
    def variance(self) -> float:
        """The variance of one board, if each value is the mean of `weight` boards."""
        return self.squares / max(1, self.count - 1)
