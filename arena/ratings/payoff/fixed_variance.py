"""The uncertainty of the payoffs in a fixed field, on the round robin's schedule.

A payoff is off for two reasons: the luck of the boards, and the choice of tables, since a bot may
do better at some tables than the model can say. So there are two estimates of its variance:

- "Sampled" comes from the residuals, which hold both kinds of error. It would be right if the
  tables were drawn at random. It is a sandwich estimate, corrected for leverage.
- "Luck" comes from how scores vary at one table. It is right once every table has been played.

The schedule lies between the two, and `balance` says where.
"""

import numpy as np

from arena.ratings.arrays import Floats, add_up
from arena.ratings.payoff.balance import imbalance
from arena.ratings.payoff.dense_solver import DenseSolver
from arena.ratings.payoff.field import Field
from arena.ratings.payoff.fit import LEAST_KEPT, Fit
from arena.ratings.payoff.sorted_scores import SortedScores, number_rows
from arena.ratings.payoff.uncertainty import LEAST_FREEDOM

_ENOUGH_REPEATS = 12
"""Luck is measured between matches once the average bot has repeated a table this many times."""
_NUMBERS_AT_ONCE = 100_000
"""In the array of influences. This bounds the memory, and keeps the array in the CPU's cache."""
_TINY = 1e-100
"""Keeps a divisor above zero."""


class FixedFieldUncertainty:
    """An `Uncertainty` that mixes the two estimates.

    The covariance is summed in the same pass over the matches as all the rest, and is the costly
    part of it. So it is available only if it was asked for, by `with_covariance`.
    """

    def __init__(
        self,
        fit: Fit,
        solver: DenseSolver,
        field: Field,
        entrants: list[int],
        with_covariance: bool,
    ) -> None:
        self._entrants = entrants
        sampled = self._sampled = _ErrorSum(fit.scores.bots, with_covariance)
        luck = self._luck = _ErrorSum(fit.scores.bots, with_covariance)
        _add_every_match(fit, solver, field, sampled, luck)

        share_from_tables = 1 - luck.variances.sum() / max(_TINY, sampled.variances.sum())
        # By entrant: the weight of the sampled estimate. The rest goes to the one from luck.
        mix = self._mix = imbalance(fit.scores, fit.residuals, share_from_tables)
        variances = self._variances = mix * sampled.variances + (1 - mix) * luck.variances

        # Satterthwaite's formula for a sum of two variances, from each one's share of the sum.
        share = mix * sampled.variances / np.maximum(variances, _TINY)
        share = np.where(variances > fit.negligible_variance, share, mix)
        freedom = 1 / (share**2 / sampled.freedom() + (1 - share) ** 2 / luck.freedom())
        # With too few tables, the sampled estimate can be small only because the fit is exact.
        too_few_tables = (mix > 0) & (sampled.freedom() < LEAST_FREEDOM)
        self.freedom: Floats = np.where(too_few_tables, 0, freedom)[entrants]

    def variances(self) -> Floats:
        return self._variances[self._entrants]

    def covariance(self) -> Floats:
        mixed = self._sampled.scaled_covariance(self._mix)
        mixed += self._luck.scaled_covariance(1 - self._mix)
        return mixed[np.ix_(self._entrants, self._entrants)]


class _ErrorSum:
    """One estimate of the payoffs' variances, as a sum over the matches."""

    def __init__(self, entrants: int, with_covariance: bool) -> None:
        self.variances: Floats = np.zeros(entrants)
        self._covariance = np.zeros((entrants, entrants)) if with_covariance else None
        self._weight: Floats = np.zeros(entrants)
        self._weight_variance: Floats = np.zeros(entrants)

    def add(self, errors: Floats, weights: Floats, freedom: Floats) -> None:
        """Count some matches.

        Each row of `errors` is an independent error in all the payoffs. The other two arrays are
        [matches, entrants]: how much the match matters to that payoff, and the degrees of freedom
        with which its part of the variance is known.
        """
        if self._covariance is None:
            self.variances += np.einsum("re,re->e", errors, errors)
        else:
            self._covariance += errors.T @ errors
            self.variances = self._covariance.diagonal()
        self._weight += weights.sum(axis=0)
        self._weight_variance += (weights**2 / freedom).sum(axis=0)

    def freedom(self) -> Floats:
        """By entrant: the degrees of freedom of the sum, by Satterthwaite's formula."""
        return np.maximum(_TINY, self._weight**2 / np.maximum(_TINY, self._weight_variance))

    def scaled_covariance(self, factors: Floats) -> Floats:
        """The covariance, with each entrant's variance multiplied by its factor."""
        assert self._covariance is not None, "the covariance was not asked for"
        scaled: Floats = np.sqrt(np.outer(factors, factors)) * self._covariance
        return scaled


def _add_every_match(
    fit: Fit, solver: DenseSolver, field: Field, sampled: _ErrorSum, luck: _ErrorSum
) -> None:
    """Add what each match does to the payoffs to both estimates.

    In the sums, m is a match, p a position and e an entrant.
    """
    scores, equations = fit.scores, fit.equations
    # [unknowns, entrants]: how far each payoff moves with each entry of the right-hand side.
    response = np.ascontiguousarray(field.payoffs(equations.by_player(solver.inverse)))
    deviations, luck_freedom = _deviations_from_luck(scores)
    step = max(1, _NUMBERS_AT_ONCE // (scores.bots * scores.positions))
    for start in range(0, len(scores.tables), step):
        matches = slice(start, start + step)
        # [matches, positions, entrants]: how far that payoff moves if that score rises by 1.
        influence = equations.coefficients @ response[equations.unknowns[matches]]
        influence *= equations.weights[matches, :, None]
        weights = np.einsum("mpe,mpe->me", influence, influence)

        # The fit absorbs part of a match's error, so the residuals are scaled up to allow for it.
        absorbed = np.einsum("mpe,mpe->me", influence, solver.leverage(matches) @ influence)
        kept = np.maximum(LEAST_KEPT, 1 - absorbed / np.maximum(weights, _TINY))
        errors = np.einsum("mp,mpe->me", fit.residuals[matches], influence) / np.sqrt(kept)
        sampled.add(errors, weights, freedom=kept)

        luck_errors = deviations[matches] @ influence
        # A table with only one board so far shows nothing of its luck, so its residual stands in.
        one_board = luck_freedom[matches] == 0
        luck_errors[one_board, 0] = errors[one_board]
        freedom = np.where(one_board[:, None], kept, luck_freedom[matches, None])
        luck.add(luck_errors.reshape(-1, scores.bots), weights, freedom)


def _deviations_from_luck(scores: SortedScores) -> tuple[Floats, Floats]:
    """How far luck moves each match's mean scores, and the degrees of freedom of that, by match.

    The deviations are [matches, boards, positions], and their squares add up over the boards to
    the variance of the mean.

    The spread of a match's boards is there from the start. But it is a little too large, because
    it includes the seatings, which cancel out within the match. So once enough tables have been
    played twice, the spread between a table's matches is used instead.
    """
    matches, boards, positions = scores.by_board.shape
    deviations = (scores.by_board - scores.means[:, None]) / np.sqrt(max(1, boards * (boards - 1)))
    freedom = np.full(matches, boards - 1.0)

    # Matches are in one group if they have the same table and the same forfeits.
    groups = scores.table_numbers
    if scores.forfeited.any():
        groups = number_rows(np.column_stack([groups, scores.forfeited]))
    group_sizes = np.bincount(groups)
    repeats = (matches - len(group_sizes)) * scores.entrants_per_table
    if boards == 1 or repeats >= _ENOUGH_REPEATS * scores.bots:
        cells = groups[:, None] * positions + np.arange(positions)
        sums = add_up(cells, scores.means, len(group_sizes), positions)
        repeated = group_sizes[groups] > 1
        sizes = group_sizes[groups[repeated]]
        from_group_mean = scores.means[repeated] - sums[groups[repeated]] / sizes[:, None]
        freedom[repeated] = 1 - 1 / sizes
        # Such a match has one deviation, which is kept where its first board's was.
        deviations[repeated] = 0
        deviations[repeated, 0] = from_group_mean / np.sqrt(freedom[repeated, None])
    return deviations, freedom
