"""Estimates each entrant's payoff against the field, and how well it is known."""

from dataclasses import dataclass, replace

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, ScoreArrays
from arena.ratings.payoff.dense_solver import DenseSolver
from arena.ratings.payoff.equations import Equations
from arena.ratings.payoff.field import Field, current_field, whole_field
from arena.ratings.payoff.fit import Fit
from arena.ratings.payoff.fixed_variance import FixedFieldUncertainty
from arena.ratings.payoff.forfeits import forfeit_losses, is_absent, owed_to_each_opponent
from arena.ratings.payoff.sorted_scores import sort_scores
from arena.ratings.payoff.steadying import forfeited_boards, steadied
from arena.ratings.payoff.uncertainty import BOARDS_TO_TRUST_NO_VARIANCE, LEAST_FREEDOM, Uncertainty
from arena.ratings.skill.versions import Versions


@dataclass(frozen=True, eq=False)
class PayoffEstimates:
    """The payoffs of the entrants that were asked for, as arrays in that order."""

    payoffs: Floats
    determined: Bools
    """True if the matches link the entrant to the whole field. If not, its payoff means nothing."""
    covariance: Floats
    downside: Floats
    """More variance, from forfeits. It counts only against an entrant, so that quitting can
    neither raise the top of its interval nor narrow the bottom."""
    freedom: Floats
    """The variance's degrees of freedom, or 0 if there is too little data for an interval."""
    unvaried: Bools
    """True if the entrant has no interval only because its scores have never varied."""
    boards: Floats
    """The boards of the matches that it did not forfeit."""
    absent: Bools
    """True if it forfeits most of its matches."""
    forfeited_boards: Floats
    """The boards on which it forfeited a game singly."""
    steady_covariance: Floats
    """The covariance without the spread that such games add. With none, it is `covariance`."""

    @property
    def has_interval(self) -> Bools:
        return self.freedom > 0

    def select(self, rows: list[int]) -> "PayoffEstimates":
        """The estimates of only those rows."""
        arrays = {name: array[rows] for name, array in vars(self).items()}
        arrays["covariance"] = arrays["covariance"][:, rows]
        if self.steady_covariance is self.covariance:
            arrays["steady_covariance"] = arrays["covariance"]
        else:
            arrays["steady_covariance"] = arrays["steady_covariance"][:, rows]
        return PayoffEstimates(**arrays)


def estimate_payoffs(
    arrays: ScoreArrays, versions: Versions | None, entrants: list[int]
) -> PayoffEstimates:
    """The payoffs of those entrants, from all the matches.

    With `versions`, they are against the current versions. Unranked entrants are fitted like the
    rest, but are in nobody's field.
    """
    if not arrays.scores.size or np.all((arrays.tables == HOUSE) | arrays.forfeited):
        return _nothing_finished(has_played=arrays.match_counts()[entrants] > 0)
    fit, field, uncertainty = _analyse(arrays, versions, entrants, with_covariance=True)
    scores = fit.scores
    determined = _is_determined(fit, field)

    payoffs = fit.equations.level + field.payoffs(fit.values)
    losses, downside = forfeit_losses(scores, payoffs)
    payoffs -= losses
    finished_share = 1 - scores.forfeit_share
    if fit.equations.constant_sum:
        owed = np.where(determined, owed_to_each_opponent(fit, losses), 0)
        payoffs += finished_share * field.sum_over_rivals(owed)

    # A forfeited match counts as a fixed score, so only the finished ones carry any luck.
    covariance = uncertainty.covariance()
    covariance *= finished_share[entrants]
    covariance *= finished_share[entrants, None]
    has_interval, unvaried = _who_has_an_interval(fit, determined, uncertainty, entrants)
    with_forfeits = forfeited_boards(arrays)[entrants]
    steady_covariance = covariance
    if with_forfeits.any():
        steady_covariance = _steady_covariance(arrays, versions, entrants, covariance)
    return PayoffEstimates(
        payoffs=payoffs[entrants],
        determined=determined[entrants],
        covariance=covariance,
        downside=downside[entrants],
        freedom=np.where(has_interval, uncertainty.freedom, 0),
        unvaried=unvaried,
        boards=scores.finished_boards[entrants],
        absent=is_absent(scores)[entrants],
        forfeited_boards=with_forfeits,
        steady_covariance=steady_covariance,
    )


def _steady_covariance(
    arrays: ScoreArrays, versions: Versions | None, entrants: list[int], covariance: Floats
) -> Floats:
    """The covariance of the steadied scores, or `covariance` where too few of those are left."""
    steady = steadied(arrays)
    estimates = estimate_payoffs(steady, versions, entrants)
    # A match that was left out counts as a fixed score, as a forfeited one does.
    share = steady.match_counts()[entrants] / np.maximum(1, arrays.match_counts()[entrants])
    known = estimates.has_interval | estimates.unvaried
    scaled = estimates.covariance * share * share[:, None]
    return np.where(known & known[:, None], scaled, covariance)


def has_interval_without_forfeits(
    arrays: ScoreArrays, versions: Versions | None, entrants: list[int]
) -> Bools:
    """True for each of those entrants that would have an interval if nobody had forfeited.

    Forfeits change which bots the matches link, so this takes a fit of its own. But it needs
    neither the payoffs nor their covariance. Some entrant must have played.
    """
    all_finished = replace(arrays, forfeited=np.zeros_like(arrays.forfeited))
    fit, field, uncertainty = _analyse(all_finished, versions, entrants, with_covariance=False)
    has_interval, _ = _who_has_an_interval(fit, _is_determined(fit, field), uncertainty, entrants)
    return has_interval


def _analyse(
    arrays: ScoreArrays, versions: Versions | None, entrants: list[int], with_covariance: bool
) -> tuple[Fit, Field, Uncertainty]:
    """Fit the model, and choose the field and the variance that suit the tournament."""
    fixed_field = versions is None
    equations = Equations(sort_scores(arrays, fixed_field))
    if fixed_field:
        dense = DenseSolver(equations)
        fit = Fit(equations, dense)
        # A disqualification changes whom payoffs are against. The schedule is as even as before.
        field = current_field(fit, None, arrays.unranked) if arrays.unranked else whole_field(fit)
        return fit, field, FixedFieldUncertainty(fit, dense, field, entrants, with_covariance)

    # These import scipy.sparse, which is slow.
    from arena.ratings.payoff.changing_variance import ChangingFieldUncertainty
    from arena.ratings.payoff.sparse_solver import SparseSolver

    sparse = SparseSolver(equations)
    fit = Fit(equations, sparse)
    field = current_field(fit, versions, arrays.unranked)
    return fit, field, ChangingFieldUncertainty(fit, sparse, field, entrants)


def _is_determined(fit: Fit, field: Field) -> Bools:
    """By entrant: True if it has finished a match, and is linked to the whole field."""
    return field.is_determined(fit) & (fit.scores.finished_counts > 0)


def _who_has_an_interval(
    fit: Fit, determined: Bools, uncertainty: Uncertainty, entrants: list[int]
) -> tuple[Bools, Bools]:
    """Which of `entrants` have an interval, and which lack one only for want of variation."""
    enough_data = determined[entrants] & (uncertainty.freedom >= LEAST_FREEDOM)
    must_vary = enough_data & (fit.scores.finished_boards[entrants] < BOARDS_TO_TRUST_NO_VARIANCE)
    unvaried = np.zeros(len(entrants), bool)
    if must_vary.any():  # Otherwise the variances, which can be costly, are not needed.
        unvaried = must_vary & (uncertainty.variances() <= fit.negligible_variance)
    return enough_data & ~unvaried, unvaried


def _nothing_finished(has_played: Bools) -> PayoffEstimates:
    """The estimates when no entrant has finished a match: any that has played has forfeited."""
    count = len(has_played)
    return PayoffEstimates(
        payoffs=np.zeros(count),
        determined=np.zeros(count, bool),
        covariance=np.zeros((count, count)),
        downside=np.zeros(count),
        freedom=np.zeros(count),
        unvaried=np.zeros(count, bool),
        boards=np.zeros(count),
        absent=has_played,
        forfeited_boards=np.zeros(count),
        steady_covariance=np.zeros((count, count)),
    )
