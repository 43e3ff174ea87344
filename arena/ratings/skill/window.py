"""Rates the window of a rolling tournament: its latest boards, all together, from nothing."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, gmres

from arena.ratings.arrays import Floats, ScoreArrays, add_up
from arena.ratings.skill.evidence import PRIOR_PRECISION, Evidence
from arena.ratings.skill.many_boards import rate_boards
from arena.ratings.skill.outcomes import Outcomes, count_outcomes
from arena.ratings.skill.updates import PRIOR, Skill
from arena.ratings.skill.versions import LOWEST_START

_MOST_UPDATES = 400_000
"""The budget of TrueSkill updates. It sets the number of passes, within the next two limits."""
_LEAST_PASSES = 6
_MOST_PASSES = 40
_SOLVER_STEPS = 60
_SOLVER_RESTARTS = 4
_NO_PREDECESSOR = -1


def rate_window(arrays: ScoreArrays, predecessors: Sequence[int | None]) -> list[Skill]:
    """Each version's skill by its own boards, or PRIOR if it has none that can be rated.

    A version's prior has a new bot's sigma, and is centred on the mu of the latest earlier version
    of its bot that is rated. `predecessors` gives each version's previous one.
    """
    outcomes = count_outcomes(arrays)
    if not outcomes:
        return [PRIOR] * arrays.bots
    is_rated = np.isin(np.arange(arrays.bots), outcomes.entrants[outcomes.used]).tolist()
    rated_predecessors: list[int] = []
    for earlier in predecessors:
        if earlier is None:
            rated_predecessors.append(_NO_PREDECESSOR)
        else:
            rated_predecessors.append(earlier if is_rated[earlier] else rated_predecessors[earlier])
    ranked_bots = sum(
        earlier is None and version not in arrays.unranked
        for version, earlier in enumerate(predecessors)
    )
    evidence = _WindowEvidence(outcomes, rated_predecessors, field_size=ranked_bots)
    passes = max(_LEAST_PASSES, min(_MOST_PASSES, _MOST_UPDATES // len(outcomes)))
    skills = evidence.converge(passes)
    return [skill if rated else PRIOR for skill, rated in zip(skills, is_rated, strict=True)]


class _WindowEvidence(Evidence):
    """Rates in NumPy, and solves with a sparse matrix, since there may be thousands of versions."""

    def __init__(self, outcomes: Outcomes, predecessors: Sequence[int], field_size: int) -> None:
        versions = len(predecessors)
        super().__init__(outcomes, versions, field_size)
        self._predecessors = np.array(predecessors)
        # The matrix has a cell for each ordered pair of versions that have met.
        keys = self._entrants[:, :, None] * versions + self._entrants[:, None, :]
        pairs, cells = np.unique(keys, return_inverse=True)
        self._cells = cells.reshape(keys.shape)
        self._rows, self._columns = np.divmod(pairs, versions)

    def _rate_outcomes(self, mus: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
        return rate_boards(mus, sigmas, self._ranks, self._used, self._has_whole_field)

    def _solve(self, net_pull: Floats, stiffness: Floats) -> Floats:
        versions = np.arange(len(self.mu))
        shape = len(versions), len(versions)
        # The prior is one more spring. Its far end moves with the predecessor, above the floor.
        has_predecessor = self._predecessors != _NO_PREDECESSOR
        predecessor_mu = self.mu[self._predecessors]
        centres = np.where(has_predecessor, np.maximum(predecessor_mu, LOWEST_START), PRIOR.mu)
        followers = versions[has_predecessor & (predecessor_mu > LOWEST_START)]
        values = [
            add_up(self._cells, stiffness, len(self._rows)),
            np.full(len(versions), PRIOR_PRECISION),
            np.full(len(followers), -PRIOR_PRECISION),
        ]
        rows = np.concatenate([self._rows, versions, followers])
        columns = np.concatenate([self._columns, versions, self._predecessors[followers]])
        matrix = csr_array((np.concatenate(values), (rows, columns)), shape)

        # A direct solution would fill the matrix in. An inexact one does no harm, because the
        # next pass starts from what is left.
        diagonal = matrix.diagonal()
        shift: Floats = gmres(
            matrix,
            net_pull + PRIOR_PRECISION * (centres - self.mu),
            M=LinearOperator(shape, lambda vector: vector.ravel() / diagonal),
            atol=0,
            restart=_SOLVER_STEPS,
            maxiter=_SOLVER_RESTARTS,
        )[0]
        return shift
