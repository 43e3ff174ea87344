"""The leaderboard's rows, and whether its order is settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from math import comb, inf, isclose, sqrt
from typing import Literal

import numpy as np
from scipy.special import ndtr, stdtrit

from arena.ratings.arrays import Bools, Floats, ScoreArrays
from arena.ratings.payoff.money import Money, estimate
from arena.ratings.sequential import ALPHA, boundary, unseen_variance
from arena.ratings.skill.updates import TIE, Skill
from arena.ratings.skill.versions import Versions

RankBy = Literal["rating", "payoff"]

_MATCHES_TO_GIVE_UP = 10
"""On a bot that keeps forfeiting: after that, the rest may settle without it."""
_QUANTILE_STEPS = 1000
_ROWS_AT_ONCE = 50
"""Bots that are compared with all the others in one step, to bound the memory."""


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
    arrays: ScoreArrays,
    skills: Sequence[Skill],
    rank_by: RankBy = "rating",
    versions: Versions | None = None,
    all_versions: bool = False,
) -> list[Placing]:
    """Best first, with the money's 95% interval and the ranks that it allows."""
    return ranking(arrays, skills, rank_by, versions, all_versions).placings


def ranking(
    arrays: ScoreArrays,
    skills: Sequence[Skill],
    rank_by: RankBy = "rating",
    versions: Versions | None = None,
    all_versions: bool = False,
) -> Ranking:
    """With `versions`, money is against the current ones, and by default only they have rows."""
    bots = _listed(arrays, None if all_versions else versions)
    if not bots:
        return Ranking([], None)
    money = _money(arrays, versions, bots)
    skills = [skills[bot] for bot in bots]
    known = money.freedom > 0
    quantile = stdtrit(np.where(known, money.freedom, 1), 1 - ALPHA / 2)
    low = money.payoff - quantile * np.sqrt(money.covariance.diagonal() + money.downside)
    high = money.payoff + quantile * np.sqrt(money.covariance.diagonal())
    above = _surely_above(arrays, money)
    disagreement = _disagreement(above, skills)
    above[np.ix_(known, money.absent & (money.boards == 0))] = True
    best, worst = 1 + above.sum(axis=0), len(bots) - above.sum(axis=1)
    reasons = _why_no_interval(arrays, versions, bots, money)
    rows = []
    for row, rank in _ranks(money, skills, rank_by):
        payoff = float(money.payoff[row]) if money.determined[row] else None
        if known[row]:
            interval = float(low[row]), float(high[row])
            ranks = min(rank, int(best[row])), max(rank, int(worst[row]))
            rows.append(Placing(bots[row], rank, payoff, *interval, *ranks))
        else:
            rows.append(Placing(bots[row], rank, payoff, None, None, None, None, reasons[row]))
    return Ranking(rows, disagreement and (bots[disagreement[0]], bots[disagreement[1]]))


def settled(
    arrays: ScoreArrays,
    skills: Sequence[Skill],
    margin: float,
    rank_by: RankBy = "rating",
    versions: Versions | None = None,
) -> bool:
    """Are all neighbours in the table separated, or within the margin? Ask as often as you like."""
    bots = _listed(arrays, versions)
    if not (bots and arrays.scores.size):
        return False
    money = _money(arrays, versions, bots)
    hopeless = money.absent & (arrays.match_counts()[bots] >= _MATCHES_TO_GIVE_UP)
    ranks = _ranks(money, [skills[bot] for bot in bots], rank_by)
    order = [row for row, _ in ranks if not hopeless[row]]
    gaps, variances, freedom = _differences(arrays, money, slice(None))
    scores = arrays.scores.transpose(0, 2, 1)
    for pair in pairwise(order):
        if not freedom[pair]:
            return False
        boards = money.boards[list(pair)].min()
        theirs = scores[np.isin(arrays.tables, [bots[row] for row in pair]) & ~arrays.forfeited]
        unseen = unseen_variance(boards, float(np.ptp(theirs)), margin)
        variance = variances[pair] + money.downside[list(pair)].sum() + unseen
        # The results choose which bots are neighbours, so every pair has a share of the risk.
        tail = ndtr(-boundary(boards, ALPHA / comb(len(order), 2)))
        radius = -stdtrit(freedom[pair], tail) * sqrt(variance)
        if margin - radius <= abs(gaps[pair]) <= radius:
            return False
    return True


def _listed(arrays: ScoreArrays, versions: Versions | None) -> list[int]:
    """The entrants that have a row. From here on, arrays are by row."""
    bots = range(arrays.bots) if versions is None else versions.current
    return sorted(set(bots) - arrays.unranked)


def _money(arrays: ScoreArrays, versions: Versions | None, bots: list[int]) -> Money:
    if versions is None and not arrays.unranked:
        return estimate(arrays)
    from arena.ratings.payoff.changing import (
        estimate_against_current,  # scipy.sparse is slow to import.
    )

    versions = versions or Versions([None] * arrays.bots, range(arrays.bots))
    return estimate_against_current(arrays, versions, bots)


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


def _why_no_interval(
    arrays: ScoreArrays, versions: Versions | None, bots: list[int], money: Money
) -> dict[int, str]:
    matches = arrays.match_counts()[bots]
    lacking = money.freedom == 0
    by_forfeits = (money.boards == 0) & (matches > 0)
    if arrays.forfeited.any() and (lacking & ~by_forfeits & (matches > 0)).any():
        finished = replace(arrays, forfeited=np.zeros_like(arrays.forfeited))
        by_forfeits |= _money(finished, versions, bots).freedom > 0
    reasons = {
        "no matches": matches == 0,
        "forfeits": by_forfeits,
        "no variation": money.unvaried,
        "too few boards": money.determined & (money.boards < 3),
        "too few matches": lacking,
    }
    return {
        bot: next(reason for reason, holds in reasons.items() if holds[bot])
        for bot in np.flatnonzero(lacking).tolist()
    }


def _differences(arrays: ScoreArrays, money: Money, rows: slice) -> tuple[Floats, Floats, Floats]:
    """[rows, bots]: the gap in money, its variance, and its degrees of freedom (0 if unknown)."""
    own = np.ascontiguousarray(money.covariance.diagonal())
    variances = np.maximum(own[rows, None] + own - 2 * money.covariance[rows], 0)
    # Welch's formula, but the matches that the two share are not counted twice.
    shared = min(1, (arrays.tables.shape[-1] - 1) / max(1, len(own) - 1))
    own = np.maximum(own, TIE**2)
    scaled = own / np.sqrt(np.maximum(money.freedom, 1))
    mine = scaled[rows, None]
    freedom = (own[rows, None] + own) ** 2 / (mine**2 + scaled**2 + 2 * shared * mine * scaled)
    known = money.freedom > 0
    return money.payoff[rows, None] - money.payoff, variances, freedom * (known[rows, None] & known)


def _surely_above(arrays: ScoreArrays, money: Money) -> Bools:
    """[a, b]: a earns more than b. One bot's comparisons all hold together 95% of the time."""
    bots = len(money.payoff)
    quantiles = _quantiles(ALPHA / 2 / max(1, bots - 1))
    tolerance = TIE * np.maximum(1, abs(money.payoff))
    above = np.zeros((bots, bots), bool)
    for start in range(0, bots, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        gaps, variances, freedom = _differences(arrays, money, rows)
        radii = quantiles[np.ceil(_QUANTILE_STEPS / np.maximum(freedom, 0.5)).astype(int)]
        radii *= np.sqrt(variances + money.downside[rows, None])
        above[rows] = (freedom > 0) & (gaps > radii + tolerance)
    return above


@lru_cache(maxsize=8)
def _quantiles(tail: float) -> Floats:
    """Student's, at even steps of 1 / freedom from 0 to 2: too slow to find for each pair."""
    freedoms = _QUANTILE_STEPS / np.maximum(np.arange(2 * _QUANTILE_STEPS + 1), 1e-3)
    quantiles: Floats = stdtrit(freedoms, 1 - tail)
    return quantiles


def _disagreement(above: Bools, skills: Sequence[Skill]) -> tuple[int, int] | None:
    """Of the pairs that the money surely has the other way round, the furthest apart in rating."""
    ratings = np.array([skill.rating for skill in skills])
    by_rating = np.argsort(-ratings, kind="stable")
    # For each bot, the best rated of those that it surely earns more than.
    rival = by_rating[above[:, by_rating].argmax(axis=1)]
    leads = (ratings[rival] - ratings) * above.any(axis=1)
    bot = int(leads.argmax())
    return (int(rival[bot]), bot) if leads[bot] > 0 else None
