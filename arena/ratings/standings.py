"""The leaderboard's rows, and whether its order is settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import comb, inf, isclose, sqrt
from typing import Literal

import numpy as np
from scipy.special import ndtr, stdtrit

from arena.ratings.arrays import HOUSE, Bools, Floats, ScoreArrays
from arena.ratings.money import Money, estimate
from arena.ratings.sequential import ALPHA, boundary, unseen_variance
from arena.ratings.skill import TIE, Skill

RankBy = Literal["rating", "payoff"]

_MATCHES_TO_GIVE_UP = 10
"""On a bot that keeps forfeiting: after that, the rest may settle without it."""


@dataclass(frozen=True)
class Placing:
    """One bot's row. A figure with too little data behind it is None."""

    bot: int
    rank: int
    payoff: float | None
    payoff_low: float | None
    payoff_high: float | None
    rank_low: int | None
    rank_high: int | None
    no_interval: str | None = None
    """Why the interval is missing, in a few words."""


@dataclass(frozen=True)
class Ranking:
    """The rows, best first, and whether rating and money tell the same story."""

    placings: list[Placing]
    disagreement: tuple[int, int] | None
    """Two bots, if there are any, of which the first is rated higher but surely earns less."""


def standings(
    arrays: ScoreArrays, skills: Sequence[Skill], rank_by: RankBy = "rating"
) -> list[Placing]:
    """Best first, with the money's 95% interval and the ranks that it allows."""
    return ranking(arrays, skills, rank_by).placings


def ranking(arrays: ScoreArrays, skills: Sequence[Skill], rank_by: RankBy = "rating") -> Ranking:
    money = estimate(arrays)
    known = money.freedom > 0
    quantile = stdtrit(np.where(known, money.freedom, 1), 1 - ALPHA / 2)
    low = money.payoff - quantile * np.sqrt(money.covariance.diagonal() + money.downside)
    high = money.payoff + quantile * np.sqrt(money.covariance.diagonal())
    above = _surely_above(arrays, money)
    disagreement = _disagreement(above, skills)
    above[np.ix_(known, money.absent & (money.boards == 0))] = True
    reasons = _why_no_interval(arrays, money)
    rows = []
    for bot, rank in _ranks(money, skills, rank_by):
        payoff = float(money.payoff[bot]) if money.determined[bot] else None
        if known[bot]:
            best = min(rank, 1 + int(above[:, bot].sum()))
            worst = max(rank, len(above) - int(above[bot].sum()))
            rows.append(Placing(bot, rank, payoff, float(low[bot]), float(high[bot]), best, worst))
        else:
            rows.append(Placing(bot, rank, payoff, None, None, None, None, reasons[bot]))
    return Ranking(rows, disagreement)


def settled(
    arrays: ScoreArrays, skills: Sequence[Skill], margin: float, rank_by: RankBy = "rating"
) -> bool:
    """Are all neighbours in the table separated, or within the margin? Ask as often as you like."""
    if not arrays.scores.size:
        return False
    money = estimate(arrays)
    hopeless = money.absent & (_matches(arrays) >= _MATCHES_TO_GIVE_UP)
    order = [bot for bot, _ in _ranks(money, skills, rank_by) if not hopeless[bot]]
    gaps, variances, freedom = _differences(arrays, money)
    scores = arrays.scores.transpose(0, 2, 1)
    for pair in pairwise(order):
        if not freedom[pair]:
            return False
        boards = money.boards[list(pair)].min()
        theirs = scores[np.isin(arrays.tables, pair) & ~arrays.forfeited]
        unseen = unseen_variance(boards, float(np.ptp(theirs)), margin)
        variance = variances[pair] + money.downside[list(pair)].sum() + unseen
        # The results choose which bots are neighbours, so every pair has a share of the risk.
        tail = ndtr(-boundary(boards, ALPHA / comb(len(order), 2)))
        radius = -stdtrit(freedom[pair], tail) * sqrt(variance)
        if margin - radius <= abs(gaps[pair]) <= radius:
            return False
    return True


def _matches(arrays: ScoreArrays) -> Floats:
    seated = arrays.tables[arrays.tables != HOUSE]
    return np.bincount(seated, minlength=arrays.bots).astype(np.float64)


def _ranks(money: Money, skills: Sequence[Skill], rank_by: RankBy) -> list[tuple[int, int]]:
    """Each bot with its rank, best first. By payoff, those that have none come last."""
    if rank_by == "rating":
        figures, tolerance = [skill.rating for skill in skills], 0.0
    elif rank_by == "payoff":
        figures, tolerance = np.where(money.determined, money.payoff, -inf).tolist(), TIE
    else:
        raise ValueError(f"rank_by must be rating or payoff, not {rank_by!r}")
    order = sorted(range(len(figures)), key=lambda bot: -figures[bot])
    ranks = dict.fromkeys(order, 1)
    for place, (above, bot) in enumerate(pairwise(order), 2):
        tied = isclose(figures[above], figures[bot], rel_tol=tolerance, abs_tol=tolerance)
        ranks[bot] = ranks[above] if tied else place
    return sorted(ranks.items(), key=lambda item: (item[1], -skills[item[0]].rating, item[0]))


def _why_no_interval(arrays: ScoreArrays, money: Money) -> dict[int, str]:
    matches = _matches(arrays)
    lacking = money.freedom == 0
    by_forfeits = (money.boards == 0) & (matches > 0)
    if arrays.forfeited.any() and (lacking & ~by_forfeits & (matches > 0)).any():
        finished = replace(arrays, forfeited=np.zeros_like(arrays.forfeited))
        by_forfeits |= estimate(finished).freedom > 0
    reasons = {
        "no matches": matches == 0,
        "forfeits": by_forfeits,
        "too few matches": ~money.determined,
        "no variation": ~money.varies & (money.boards > 2),
        "too few boards": lacking,
    }
    return {
        bot: next(reason for reason, holds in reasons.items() if holds[bot])
        for bot in np.flatnonzero(lacking).tolist()
    }


def _differences(arrays: ScoreArrays, money: Money) -> tuple[Floats, Floats, Floats]:
    """For each pair: the gap in money, its variance, and its degrees of freedom (0 if unknown)."""
    own = money.covariance.diagonal()
    variances = np.maximum(own[:, None] + own - 2 * money.covariance, 0)
    # Welch's formula, but the matches that the two share are not counted twice.
    seats = arrays.tables.shape[-1]
    shared = min(1, (seats - 1) / max(1, len(own) - 1))
    own = np.maximum(own, TIE**2)
    mine = own[:, None] / (own[:, None] + own) / np.sqrt(np.maximum(money.freedom, 1))[:, None]
    freedom = 1 / (mine**2 + mine.T**2 + 2 * shared * mine * mine.T)
    known = np.minimum.outer(money.freedom, money.freedom) > 0
    return money.payoff[:, None] - money.payoff, variances, freedom * known


def _surely_above(arrays: ScoreArrays, money: Money) -> Bools:
    """[a, b]: a earns more than b. One bot's comparisons all hold together 95% of the time."""
    gaps, variances, freedom = _differences(arrays, money)
    tail = ALPHA / 2 / max(1, len(gaps) - 1)
    errors = np.sqrt(variances + money.downside[:, None])
    radii = stdtrit(np.where(freedom > 0, freedom, 1), 1 - tail) * errors
    above: Bools = (freedom > 0) & (gaps > radii + TIE * np.maximum(1, abs(money.payoff)))
    return above


def _disagreement(above: Bools, skills: Sequence[Skill]) -> tuple[int, int] | None:
    """Of the pairs that the money surely has the other way round, the furthest apart in rating."""
    ratings = np.array([skill.rating for skill in skills])
    leads = (ratings[:, None] - ratings) * above.T
    if not (leads > 0).any():
        return None
    return divmod(int(leads.argmax()), len(ratings))
