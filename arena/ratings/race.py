"""Compares candidates that play the same boards, a round at a time, and drops those decided."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from arena.ratings.sequential import ALPHA, PairedTest

Scores = Mapping[int, Sequence[float]]
"""By candidate: its score on each board of a round."""


class Gap(NamedTuple):
    """How far a candidate is ahead of the one that it is compared with, with the interval."""

    difference: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: str = "undecided"


class BaselineRace:
    """One duel for each candidate, all against the same scores of the baseline."""

    def __init__(self, candidates: int, margin: float, min_boards: int = 0) -> None:
        self.running = set(range(candidates))
        """The candidates that go on playing. The caller may take some out."""
        self._tests = [PairedTest(margin) for _ in range(candidates)]
        self._min_boards = min_boards

    def add(self, scores: Scores, baseline: Scores) -> None:
        """Count a round. `baseline` has, for each candidate, the scores to compare its own with."""
        for candidate in scores.keys() & baseline.keys():
            test = self._tests[candidate]
            test.add(scores[candidate], baseline[candidate])
            if test.verdict != "undecided" and test.boards >= self._min_boards:
                self.running.discard(candidate)

    def gap(self, candidate: int) -> Gap:
        """How far the candidate is ahead of the baseline."""
        test = self._tests[candidate]
        return Gap(test.difference, test.low, test.high, test.verdict)


class BestRace:
    """Finds a candidate within the margin of the best, with a risk of at most 5%.

    It can only go wrong by underrating the true best against one of the others, so the risk is
    shared among that many comparisons, and not among all pairs.

    Without `dropping`, every candidate plays on, and the race is never decided.
    """

    def __init__(self, candidates: int, margin: float, dropping: bool = True) -> None:
        self.running = set(range(candidates))
        """The candidates that go on playing. The caller may take some out."""
        self._margin = margin
        self._dropping = dropping
        self._total_scores = [0.0] * candidates
        self._beaten: set[int] = set()
        alpha = ALPHA / max(1, candidates - 1)
        self._tests = {
            pair: PairedTest(margin, alpha) for pair in combinations(range(candidates), 2)
        }

    def add(self, scores: Scores) -> None:
        """Count a round, and drop any that is surely beaten. `scores` has all that are running."""
        for candidate in self.running:
            self._total_scores[candidate] += sum(scores[candidate])
        for first, second in combinations(sorted(self.running), 2):
            test = self._tests[first, second]
            test.add(scores[first], scores[second])
            if self._dropping and (verdict := test.verdict) in ("better", "worse"):
                self._beaten.add(second if verdict == "better" else first)
        self.running -= self._beaten

    def leader(self) -> int | None:
        """The running candidate with the highest score. Of several, it is the first."""
        totals = self._total_scores
        return max(sorted(self.running), key=lambda candidate: totals[candidate], default=None)

    def is_decided(self) -> bool:
        """True if no candidate that is left can be ahead of the leader by the margin."""
        leader = self.leader()
        highs = (self._from_leader(other).high for other in self.running if other != leader)
        return self._dropping and all(high is not None and high < self._margin for high in highs)

    def gap(self, candidate: int) -> Gap:
        """How far the candidate is ahead of the leader, on the boards that both played."""
        if candidate == self.leader():
            return Gap(difference=0.0, verdict="best" if self.is_decided() else "undecided")
        gap = self._from_leader(candidate)
        if candidate in self._beaten or (gap.high is not None and gap.high < 0):
            return gap._replace(verdict="worse")
        return gap._replace(verdict="equal" if self.is_decided() else "undecided")

    def _from_leader(self, candidate: int) -> Gap:
        if (leader := self.leader()) is None:
            return Gap()
        if candidate < leader:
            test = self._tests[candidate, leader]
            return Gap(test.difference, test.low, test.high)
        test = self._tests[leader, candidate]
        return Gap(_negated(test.difference), low=_negated(test.high), high=_negated(test.low))


def _negated(figure: float | None) -> float | None:
    return None if figure is None else 0 - figure  # Unlike -figure, this never gives -0.0.
