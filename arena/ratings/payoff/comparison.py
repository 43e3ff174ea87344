"""Compares entrants' estimated payoffs, two at a time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from arena.ratings.arrays import Bools, Floats
from arena.ratings.payoff.estimate import PayoffEstimates
from arena.ratings.sequential import ALPHA
from arena.ratings.skill.updates import TIE

_ROWS_AT_ONCE = 50
"""Entrants that are compared with all the others in one step, to bound the memory."""
_QUANTILE_STEPS = 1000
"""Entries in the table of quantiles for each unit of 1 / freedom."""
_LEAST_TABULATED_FREEDOM = 0.5


class PayoffGaps(NamedTuple):
    """One entrant's payoff minus another's. Each array is [first entrant, second entrant]."""

    gaps: Floats
    variances: Floats
    freedom: Floats
    """The variance's degrees of freedom, or 0 if either entrant has no interval."""


def payoff_gaps(estimates: PayoffEstimates, seats: int, rows: slice = slice(None)) -> PayoffGaps:
    """The gaps between the entrants in `rows` and all the entrants, in a game of so many seats."""
    variances = np.ascontiguousarray(estimates.covariance.diagonal())
    gap_variances = variances[rows, None] + variances - 2 * estimates.covariance[rows]

    # Welch's formula, with a last term so that matches which the two share do not count twice.
    shared = min(1, (seats - 1) / max(1, len(variances) - 1))
    variances = np.maximum(variances, TIE**2)
    second = variances / np.sqrt(np.maximum(estimates.freedom, 1))
    first = second[rows, None]
    divisor = first**2 + second**2 + 2 * shared * first * second
    freedom = (variances[rows, None] + variances) ** 2 / divisor
    both_have_intervals = estimates.has_interval[rows, None] & estimates.has_interval
    return PayoffGaps(
        gaps=estimates.payoffs[rows, None] - estimates.payoffs,
        variances=np.maximum(gap_variances, 0),
        freedom=freedom * both_have_intervals,
    )


def surely_earns_more(estimates: PayoffEstimates, seats: int) -> Bools:
    """[a, b]: True if a surely has a higher payoff than b.

    The risk is divided among an entrant's comparisons (Bonferroni's correction), so that they all
    hold together 95% of the time.
    """
    count = len(estimates.payoffs)
    quantiles = _quantile_table(tail=ALPHA / 2 / max(1, count - 1))
    tolerance = TIE * np.maximum(1, abs(estimates.payoffs))
    earns_more = np.zeros((count, count), bool)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        gaps, variances, freedom = payoff_gaps(estimates, seats, rows)
        if estimates.forfeited_boards.any():
            variances = _without_gain_from_forfeits(estimates, rows, variances)
        # Rounding up picks the next lower freedom in the table, and so errs on the wide side.
        steps = np.ceil(_QUANTILE_STEPS / np.maximum(freedom, _LEAST_TABULATED_FREEDOM))
        radii = quantiles[steps.astype(int)] * np.sqrt(variances + estimates.downside[rows, None])
        earns_more[rows] = (freedom > 0) & (gaps > radii + tolerance)
    return earns_more


def _without_gain_from_forfeits(
    estimates: PayoffEstimates, rows: slice, variances: Floats
) -> Floats:
    """The gaps' variances, lowered so that no entrant seems to catch up by forfeiting games."""
    covariance = estimates.steady_covariance
    own = covariance.diagonal()
    steady = np.clip(own[rows, None] + own - 2 * covariance[rows], 0, variances)
    second_forfeited_more = estimates.forfeited_boards > estimates.forfeited_boards[rows, None]
    return np.where(second_forfeited_more, steady, variances)


@lru_cache(maxsize=8)
def _quantile_table(tail: float) -> Floats:
    """Student's quantiles at even steps of 1 / freedom. One for each pair would be too slow."""
    steps = np.arange(_QUANTILE_STEPS / _LEAST_TABULATED_FREEDOM + 1)
    steps[0] = 1e-3  # Stands for infinite freedom.
    quantiles: Floats = stdtrit(_QUANTILE_STEPS / steps, 1 - tail)
    return quantiles
