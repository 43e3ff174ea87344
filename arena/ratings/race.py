"""Compares candidates that play the same boards, a round at a time, and drops those decided."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from arena.ratings.sequential import ALPHA, PairedTest, TwinTest

Scores = Mapping[int, Sequence[float]]
"""By candidate: its score on each board of a round."""
Twins = Collection[tuple[int, int]]
"""The pairs that are the same program, each with its lower number first."""


class Gap(NamedTuple):
    """How far a candidate is ahead of the one that it is compared with, with the interval."""

    difference: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: str = "undecided"
    is_twin: bool = False
    """Whether the two are the same program."""


class BaselineRace:
    """One duel for each candidate, all against the same scores of the baseline.

    The baseline's number is the next after the candidates'. Its twin is equal from the start, but
    plays one round all the same, to show that it runs.
    """

    def __init__(
        self, candidates: int, margin: float, min_boards: int = 0, twins: Twins = ()
    ) -> None:
        self.running = set(range(candidates))
        """The candidates that go on playing. The caller may take some out."""
        self._tests = [
            TwinTest(margin) if (candidate, candidates) in twins else PairedTest(margin)
            for candidate in range(candidates)
        ]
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
        return _gap(self._tests[candidate])


class BestRace:
    """Finds a candidate within the margin of the best, with a risk of at most 5%.

    It can only go wrong by underrating the true best against one of the others, so the risk is
    shared among that many comparisons, and not among all pairs.

    Without `dropping`, every candidate plays on, and the race is never decided. With it, none is
    dropped before `min_boards`.
    """

    def __init__(
        self,
        candidates: int,
        margin: float,
        dropping: bool = True,
        min_boards: int = 0,
        twins: Twins = (),
    ) -> None:
        self.running = set(range(candidates))
        """The candidates that go on playing. The caller may take some out."""
        self._margin = margin
        self._dropping = dropping
        self._boards_owed = max(1, min_boards)
        """The boards that are still to be played before anything is decided."""
        self._total_scores = [0.0] * candidates
        self._beaten: set[int] = set()
        alpha = ALPHA / max(1, candidates - 1)
        self._tests = {
            pair: TwinTest(margin) if pair in twins else PairedTest(margin, alpha)
            for pair in combinations(range(candidates), 2)
        }

    @property
    def _may_decide(self) -> bool:
        return self._dropping and self._boards_owed <= 0

    def add(self, scores: Scores) -> None:
        """Count a round, and drop any that is surely beaten. `scores` has all that are running."""
        self._boards_owed -= max(map(len, scores.values()), default=0)
        for candidate in self.running:
            self._total_scores[candidate] += sum(scores[candidate])
        for first, second in combinations(sorted(self.running), 2):
            test = self._tests[first, second]
            test.add(scores[first], scores[second])
            if self._may_decide and (verdict := test.verdict) in ("better", "worse"):
                self._beaten.add(second if verdict == "better" else first)
        self.running -= self._beaten

    def leader(self) -> int | None:
        """The running candidate with the highest score. Of several, it is the first."""
        totals = self._total_scores
        return max(sorted(self.running), key=lambda candidate: totals[candidate], default=None)

    def is_decided(self) -> bool:
        """True if no candidate that is left can be ahead of the leader by the margin."""
        leader = self.leader()
        if leader is None or not self._may_decide:
            return False
        return all(
            self._greatest_lead(other, over=leader) < self._margin
            for other in self.running - {leader}
        )

    def _greatest_lead(self, candidate: int, over: int) -> float:
        """The most that the candidate can truly be ahead of the other."""
        low, high = self._tests[min(candidate, over), max(candidate, over)].bounds
        return high if candidate < over else -low

    def gap(self, candidate: int) -> Gap:
        """How far the candidate is ahead of the leader, on the boards that both played.

        One that is left when the race is decided may be "undecided": it is surely not a margin
        ahead of the leader, but may be a margin behind.
        """
        leader = self.leader()
        if leader is None:
            return Gap()
        if candidate == leader:
            return Gap(difference=0.0, verdict="best" if self.is_decided() else "undecided")
        if candidate < leader:
            gap = _gap(self._tests[candidate, leader])
        else:
            gap = _reversed(_gap(self._tests[leader, candidate]))
        if candidate in self._beaten and not gap.is_twin:
            return gap._replace(verdict="worse")
        # One that has left the race may have been ahead then. That does not make it better now.
        return gap._replace(verdict="undecided") if gap.verdict == "better" else gap


def _gap(test: PairedTest) -> Gap:
    return Gap(test.difference, test.low, test.high, test.verdict, isinstance(test, TwinTest))


def _reversed(gap: Gap) -> Gap:
    """The same gap, as the other of the two sees it."""
    return gap._replace(
        difference=_negated(gap.difference),
        low=_negated(gap.high),
        high=_negated(gap.low),
        verdict={"better": "worse", "worse": "better"}.get(gap.verdict, gap.verdict),
    )


def _negated(figure: float | None) -> float | None:
    return None if figure is None else 0 - figure  # Unlike -figure, this never gives -0.0.
