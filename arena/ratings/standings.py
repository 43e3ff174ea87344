"""The leaderboard's rows, and whether its order is settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import comb, sqrt

import numpy as np
from scipy.special import ndtr, stdtrit

from arena.ratings.arrays import HOUSE, Bools, Floats, ScoreArrays
from arena.ratings.money import Money, estimate
from arena.ratings.sequential import ALPHA, boundary, unseen_variance
from arena.ratings.skill import TIE, Skill

_MATCHES_TO_GIVE_UP = 10
"""On a bot that keeps forfeiting: after that, the rest may settle without it."""


@dataclass(frozen=True)
class Placing:
    """A figure with too little data behind it is None."""

    bot: int
    rank: int
    payoff: float | None
    payoff_low: float | None
    payoff_high: float | None
    rank_low: int | None
    rank_high: int | None


def standings(arrays: ScoreArrays, skills: Sequence[Skill]) -> list[Placing]:
    """Best first by rating, with the money's 95% interval and the ranks that it allows."""
    money = estimate(arrays)
    known = money.freedom > 0
    errors = np.sqrt(money.covariance.diagonal())
    radii = errors * stdtrit(np.where(known, money.freedom, 1), 1 - ALPHA / 2)
    above = _surely_above(arrays, money)
    above[np.ix_(known, money.absent & (money.boards == 0))] = True
    rows = []
    for bot, rank in _ranks(skills):
        payoff = float(money.payoff[bot])
        if known[bot]:
            radius = float(radii[bot])
            best = min(rank, 1 + int(above[:, bot].sum()))
            worst = max(rank, arrays.bots - int(above[bot].sum()))
            rows.append(Placing(bot, rank, payoff, payoff - radius, payoff + radius, best, worst))
        else:
            shown = payoff if money.determined[bot] else None
            rows.append(Placing(bot, rank, shown, None, None, None, None))
    return rows


def settled(arrays: ScoreArrays, skills: Sequence[Skill], margin: float) -> bool:
    """Are all neighbours in the table separated, or within the margin? Ask as often as you like."""
    if not arrays.scores.size:
        return False
    money = estimate(arrays)
    matches = np.bincount(arrays.tables[arrays.tables != HOUSE], minlength=arrays.bots)
    hopeless = money.absent & (matches >= _MATCHES_TO_GIVE_UP)
    order = [bot for bot, _ in _ranks(skills) if not hopeless[bot]]
    gaps, variances, freedom = _differences(arrays, money)
    scores = arrays.scores.transpose(0, 2, 1)
    for pair in pairwise(order):
        if not freedom[pair]:
            return False
        boards = money.boards[list(pair)].min()
        theirs = scores[np.isin(arrays.tables, pair) & ~arrays.forfeited]
        unseen = unseen_variance(boards, float(np.ptp(theirs)), margin)
        # The results choose which bots are neighbours, so every pair has a share of the risk.
        tail = ndtr(-boundary(boards, ALPHA / comb(len(order), 2)))
        radius = -stdtrit(freedom[pair], tail) * sqrt(variances[pair] + unseen)
        if margin - radius <= abs(gaps[pair]) <= radius:
            return False
    return True


def _ranks(skills: Sequence[Skill]) -> list[tuple[int, int]]:
    """Each bot with its rank, best first."""
    ranks: list[tuple[int, int]] = []
    for place, bot in enumerate(sorted(range(len(skills)), key=lambda b: -skills[b].rating), 1):
        tied = ranks and skills[ranks[-1][0]].rating == skills[bot].rating
        ranks.append((bot, ranks[-1][1] if tied else place))
    return ranks


def _differences(arrays: ScoreArrays, money: Money) -> tuple[Floats, Floats, Floats]:
    """For each pair: the gap in money, its variance, and its degrees of freedom (0 if unknown)."""
    own = money.covariance.diagonal()
    variances = np.maximum(own[:, None] + own - 2 * money.covariance, 0)
    # Welch's formula, but the matches that the two share are not counted twice.
    seats = arrays.tables.shape[-1]
    shared = min(1, (seats - 1) / max(1, arrays.bots - 1))
    own = np.maximum(own, TIE**2)
    mine = own[:, None] / (own[:, None] + own) / np.sqrt(np.maximum(money.freedom, 1))[:, None]
    freedom = 1 / (mine**2 + mine.T**2 + 2 * shared * mine * mine.T)
    known = np.minimum.outer(money.freedom, money.freedom) > 0
    return money.payoff[:, None] - money.payoff, variances, freedom * known


def _surely_above(arrays: ScoreArrays, money: Money) -> Bools:
    """[a, b]: a earns more than b. One bot's comparisons all hold together 95% of the time."""
    gaps, variances, freedom = _differences(arrays, money)
    tail = ALPHA / 2 / max(1, len(gaps) - 1)
    radii = stdtrit(np.where(freedom > 0, freedom, 1), 1 - tail) * np.sqrt(variances)
    above: Bools = (freedom > 0) & (gaps > radii + TIE * np.maximum(1, abs(money.payoff)))
    return above
