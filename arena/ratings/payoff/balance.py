"""How much of the differences between tables a bot's matches have yet to average out."""

from math import comb

import numpy as np

from arena.ratings.arrays import Bools, Floats, Ints, add_up
from arena.ratings.payoff.seats import Seats


def imbalance(seats: Seats, residuals: Floats, table_share: float) -> Floats:
    """By bot: 1 as if its tables were drawn at random, down to 0 once it has sat at them all.

    `table_share` is the part of the residuals' variance that is not the luck of the boards.
    """
    bots, size = seats.bots, seats.size
    if size == bots or size == 1:
        return np.zeros(bots)
    who = np.maximum(seats.who, 0)
    weights = seats.counted * seats.weight[:, None]
    weights /= np.maximum(add_up(who, weights, bots), 1e-12)[who]
    at_random = np.maximum(add_up(who, weights**2, bots), 1e-12)

    tables = np.empty((seats.table.max() + 1, who.shape[1]), dtype=np.int64)
    tables[seats.table] = who
    places = seats.table[:, None] * who.shape[1] + np.arange(who.shape[1])
    shares = add_up(places, weights, *tables.shape)
    of_tables = (add_up(tables, shares**2, bots) - 1 / comb(bots - 1, size - 1)) / at_random

    # A round has each pair meet about equally often, long before every table has been played.
    chance = (size - 1) / (bots - 1)
    spread = (size - 1) * (1 - chance)
    excess = _by_opponent(tables, shares, bots) - chance * (1 - np.eye(bots))
    of_pairs = (excess**2).sum(axis=1) / (at_random * spread)
    means = add_up(places, weights * residuals, *tables.shape) / np.maximum(shares, 1e-12)
    between = table_share * float((residuals[seats.counted] ** 2).mean())
    pair_share = _pair_share(tables, means, shares > 0, bots, between / spread)
    left: Floats = pair_share * of_pairs + (1 - pair_share) * of_tables
    return np.clip(left.round(9), 0, 1)


def _by_opponent(tables: Ints, values: Floats | Bools, bots: int) -> Floats:
    """[bot, opponent]: the sum of the bot's values at the tables where the two met."""
    sums = add_up(tables[:, :, None] * bots + tables[:, None, :], values[:, :, None], bots, bots)
    np.fill_diagonal(sums, 0)
    return sums


def _pair_share(tables: Ints, residuals: Floats, played: Bools, bots: int, whole: float) -> float:
    """The variance of what one bot makes off another beyond their strengths, as a share of `whole`.

    Two of a bot's tables have residuals that agree by this much for each opponent in common,
    so it is the slope of their product on that number (Haseman-Elston regression).
    """
    size = tables.shape[1]
    count = add_up(tables, played, bots)
    couples = np.maximum(1, count * (count - 1))
    met = _by_opponent(tables, played, bots)
    common = (met * (met - 1)).sum(axis=1)
    squares = add_up(tables, residuals**2, bots)
    products = add_up(tables, residuals, bots) ** 2 - squares
    weighted = (_by_opponent(tables, residuals, bots) ** 2).sum(axis=1) - (size - 1) * squares
    # The number in common is near hypergeometric, which gives its variance from its mean.
    scatter = common * (bots - size) ** 2 / ((bots - 1) * (bots - 2))
    if whole <= 0 or not scatter.any():
        return 0
    scale = whole * scatter.sum()
    share = (weighted - products * common / couples).sum() / scale
    doubt = 2 * (scatter * (squares / np.maximum(1, count) / scale) ** 2).sum()
    # Too large a share makes the intervals too narrow, so a doubtful one is shrunk.
    return float(np.clip(share, 0, 1) / (1 + doubt))
