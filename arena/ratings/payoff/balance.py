"""How far a round robin's schedule has evened out the tables that each entrant sat at.

What the model misses at a table is of two kinds. A "pair effect" is what one bot makes off another
beyond their strengths. It averages out once the bot has met each opponent equally often, which a
single round nearly achieves. A "table effect" is all the rest, and averages out only as the bot
sits at every possible table.
"""

from math import comb

import numpy as np

from arena.ratings.arrays import Bools, Floats, Ints, add_up
from arena.ratings.payoff.sorted_scores import SortedScores

_TINY = 1e-12
"""Keeps a divisor above zero."""
_DIGITS = 9
"""The result is rounded, so that a complete round gives exactly 0."""


def imbalance(scores: SortedScores, residuals: Floats, share_from_tables: float) -> Floats:
    """By entrant: 1 as if its tables were drawn at random, down to 0 once it has sat at them all.

    `share_from_tables` is the part of the residuals' variance that is not the luck of the boards.
    """
    bots, size = scores.bots, scores.entrants_per_table
    if size in (1, bots):  # Each entrant has only one possible table.
        return np.zeros(bots)
    # A house bot has no weight, so it does no harm to count it as entrant 0.
    entrants = np.maximum(scores.tables, 0)
    # [matches, positions]: the match's share of that entrant's record.
    match_shares = scores.finished * scores.weights[:, None]
    match_shares /= np.maximum(add_up(entrants, match_shares, bots), _TINY)[entrants]
    # The variance of a weighted mean of independent errors, each of variance 1.
    at_random = np.maximum(add_up(entrants, match_shares**2, bots), _TINY)

    # From here on, arrays are [distinct tables, positions].
    tables = np.empty((scores.table_numbers.max() + 1, scores.positions), dtype=np.int64)
    tables[scores.table_numbers] = entrants
    cells = scores.table_numbers[:, None] * scores.positions + np.arange(scores.positions)
    shares = add_up(cells, match_shares, *tables.shape)
    sums = add_up(cells, match_shares * residuals, *tables.shape)
    mean_residuals = sums / np.maximum(shares, _TINY)

    # What is left of each kind of effect is the squared distance between the shares so far and
    # even shares, relative to what random tables would leave.
    possible_tables = comb(bots - 1, size - 1)
    table_effects_left = (add_up(tables, shares**2, bots) - 1 / possible_tables) / at_random

    chance_to_meet = (size - 1) / (bots - 1)
    # The variance between tables that pair effects of variance 1 would cause.
    variance_from_pairs = (size - 1) * (1 - chance_to_meet)
    uneven = _sum_by_opponent(tables, shares, bots) - chance_to_meet * (1 - np.eye(bots))
    pair_effects_left = (uneven**2).sum(axis=1) / (at_random * variance_from_pairs)

    between_tables = share_from_tables * float((residuals[scores.finished] ** 2).mean())
    pair_share = _pair_share(
        tables,
        mean_residuals,
        played=shares > 0,
        bots=bots,
        largest_variance=between_tables / variance_from_pairs,
    )
    left: Floats = pair_share * pair_effects_left + (1 - pair_share) * table_effects_left
    return np.clip(left.round(_DIGITS), 0, 1)


def _sum_by_opponent(tables: Ints, values: Floats | Bools, bots: int) -> Floats:
    """[entrant, opponent]: the sum of the entrant's values at the tables where the two met."""
    sums = add_up(tables[:, :, None] * bots + tables[:, None, :], values[:, :, None], bots, bots)
    np.fill_diagonal(sums, 0)
    return sums


def _pair_share(
    tables: Ints, residuals: Floats, played: Bools, bots: int, largest_variance: float
) -> float:
    """The share of the variance between tables that is due to pair effects.

    `largest_variance` is the variance that the pair effects would have if that share were 1.

    Take any two of an entrant's tables, and multiply its residuals at them. On average, each
    opponent that the tables have in common adds the variance of the pair effects to that product.
    So the variance is the slope of the product on the number of common opponents. This is
    Haseman-Elston regression.
    """
    size = tables.shape[1]
    table_counts = add_up(tables, played, bots)
    squares = add_up(tables, residuals**2, bots)
    met = _sum_by_opponent(tables, played, bots)

    # By entrant: sums over each two of its tables. They use the identity that the sum of a * b,
    # over all a and b that differ, is the square of the sum minus the sum of the squares.
    couples = np.maximum(1, table_counts * (table_counts - 1))
    common = (met * (met - 1)).sum(axis=1)
    products = add_up(tables, residuals, bots) ** 2 - squares
    by_opponent = _sum_by_opponent(tables, residuals, bots)
    products_times_common = (by_opponent**2).sum(axis=1) - (size - 1) * squares

    # A slope is a covariance over a variance. The number in common is nearly hypergeometric, so
    # its variance follows from its mean.
    covariance = (products_times_common - products * common / couples).sum()
    variance_of_common = common * (bots - size) ** 2 / ((bots - 1) * (bots - 2))
    if largest_variance <= 0 or not variance_of_common.any():
        return 0
    scale = largest_variance * variance_of_common.sum()
    share = covariance / scale
    # Too large a share makes the intervals too narrow, so it is shrunk by its own uncertainty.
    mean_squares = squares / np.maximum(1, table_counts)
    variance_of_share = 2 * (variance_of_common * (mean_squares / scale) ** 2).sum()
    return float(np.clip(share, 0, 1) / (1 + variance_of_share))
