"""A round robin's final ratings: all its boards, rated together by the `trueskill` package."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from arena.ratings.arrays import Floats, ScoreArrays, add_up
from arena.ratings.skill.evidence import PRIOR_PRECISION, Evidence
from arena.ratings.skill.outcomes import Outcomes, count_outcomes
from arena.ratings.skill.updates import PRIOR, Skill, rate_board

MOST_OUTCOMES = 100_000
"""With more distinct boards than this, one pass is close enough, and is only centred."""
# A revisit's budget, in TrueSkill updates: so many for each board, but within these limits.
_UPDATES_A_BOARD = 3
_LEAST_UPDATES = 20_000
_MOST_UPDATES = 2 * MOST_OUTCOMES
_MOST_PASSES = 40


def revisit(arrays: ScoreArrays, folded: Sequence[Skill]) -> list[Skill]:
    """Every entrant's skill, given all the matches. `folded` is the result of `rate_match`."""
    outcomes = count_outcomes(arrays)
    if not outcomes:
        return [PRIOR] * arrays.bots
    if len(outcomes) > MOST_OUTCOMES:
        drift = sum(skill.mu for skill in folded) / len(folded) - PRIOR.mu
        return [Skill(skill.mu - drift, skill.sigma) for skill in folded]
    boards = int(outcomes.counts.sum())
    budget = min(_MOST_UPDATES, max(_LEAST_UPDATES, _UPDATES_A_BOARD * boards))
    # The first pass is not counted. All start from the same skill, so it costs next to nothing.
    passes = 1 + min(_MOST_PASSES, budget // len(outcomes))
    ranked = arrays.bots - len(arrays.unranked)
    return _RoundRobinEvidence(outcomes, arrays.bots, field_size=ranked).converge(passes)


class _RoundRobinEvidence(Evidence):
    """Every entrant has the same prior, and they are few enough for a dense matrix."""

    def __init__(self, outcomes: Outcomes, entrants: int, field_size: int) -> None:
        super().__init__(outcomes, entrants, field_size)
        self._rate_board = lru_cache(maxsize=1000)(rate_board)

    def _rate_outcomes(self, mus: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
        mus, sigmas = mus.copy(), sigmas.copy()
        sizes = self._used.sum(axis=1).tolist()
        for outcome, (size, mu, sigma) in enumerate(zip(sizes, mus, sigmas, strict=True)):
            skills = tuple(map(Skill, mu[:size].tolist(), sigma[:size].tolist()))
            ranks = tuple(self._ranks[outcome, :size].tolist())
            rated = self._rate_board(skills, ranks, bool(self._has_whole_field[outcome]))
            mu[:size] = [skill.mu for skill in rated]
            sigma[:size] = [skill.sigma for skill in rated]
        return mus, sigmas

    def _solve(self, net_pull: Floats, stiffness: Floats) -> Floats:
        size = len(self.mu)
        cells = self._entrants[:, :, None] * size + self._entrants[:, None, :]
        matrix = add_up(cells, stiffness, size, size) + PRIOR_PRECISION * np.eye(size)
        prior_pull = PRIOR_PRECISION * (PRIOR.mu - self.mu)
        return np.linalg.solve(matrix, net_pull + prior_pull).astype(np.float64)
