"""The leaderboard's order and figures, and whether the order is settled.

Only some entrants are listed on a leaderboard. A "row" here is an index into the list of those,
which is in order of their numbers, and into the arrays of their estimates.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import comb, sqrt

import numpy as np
from scipy.special import ndtr, stdtrit

from arena.model.rows import RankBy
from arena.ratings.arrays import Bools, Floats, ScoreArrays
from arena.ratings.order import Comparison, Figures, RankedField, in_rank_order, rank_rows
from arena.ratings.payoff.comparison import payoff_gaps, surely_earns_more
from arena.ratings.payoff.estimate import (
    PayoffEstimates,
    estimate_payoffs,
    has_interval_without_forfeits,
)
from arena.ratings.payoff.uncertainty import LEAST_BOARDS
from arena.ratings.sequential import ALPHA, boundary, unseen_variance
from arena.ratings.skill.updates import Skill
from arena.ratings.skill.versions import Versions

_MATCHES_TO_GIVE_UP = 10
"""If a bot has forfeited most of this many matches or more, the rest may settle without it."""


def rank_entrants(
    arrays: ScoreArrays, skills: Sequence[Skill], rank_by: RankBy = "rating"
) -> RankedField:
    """Rank a round robin's entrants, each with its payoff's interval and the ranks this allows."""
    entrants = _ranked(arrays)
    if not entrants:
        return RankedField(rows=[], disagreement=None)
    estimates = estimate_payoffs(arrays, None, entrants)
    figures = figures_of(arrays, skills, None, entrants, estimates)
    comparisons, disagreement = compare(arrays, skills, entrants, estimates)
    return RankedField(in_rank_order(figures, comparisons, rank_by), disagreement)


def figures_of(
    arrays: ScoreArrays,
    skills: Sequence[Skill],
    versions: Versions | None,
    entrants: list[int],
    estimates: PayoffEstimates,
) -> dict[int, Figures]:
    """The skill, payoff and interval of each of those entrants, whose estimates these are."""
    lows, highs = _intervals(estimates)
    reasons = _why_no_interval(arrays, versions, entrants, estimates)
    payoffs = _known_payoffs(estimates)
    return {
        entrant: Figures(
            skill=skills[entrant],
            payoff=payoffs[row],
            payoff_low=None if row in reasons else float(lows[row]),
            payoff_high=None if row in reasons else float(highs[row]),
            no_interval=reasons.get(row),
        )
        for row, entrant in enumerate(entrants)
    }


def compare(
    arrays: ScoreArrays, skills: Sequence[Skill], entrants: list[int], estimates: PayoffEstimates
) -> tuple[dict[int, Comparison], tuple[int, int] | None]:
    """How each of those entrants' payoff compares with the rest's, and any `disagreement`."""
    earns_more = surely_earns_more(estimates, arrays.seats)
    # A bot that has forfeited every match has no payoff, and counts as below the rest.
    always_forfeited = np.count_nonzero(estimates.absent & (estimates.boards == 0))
    above = earns_more.sum(axis=0).tolist()
    below = (earns_more.sum(axis=1) + always_forfeited).tolist()
    comparisons = dict(zip(entrants, map(Comparison, above, below), strict=True))
    ratings = np.array([skills[entrant].rating for entrant in entrants])
    return comparisons, _disagreement(entrants, earns_more, ratings)


def settled(
    arrays: ScoreArrays,
    skills: Sequence[Skill],
    margin: float,
    rank_by: RankBy = "rating",
) -> bool:
    """True if each two neighbours on the leaderboard surely differ in payoff, or surely by little.

    "By little" is by less than `margin`. The risk of a wrong answer stays at 5% however often
    this is asked.
    """
    entrants = _ranked(arrays)
    if not (entrants and arrays.scores.size):
        return False
    estimates = estimate_payoffs(arrays, None, entrants)
    given_up = estimates.absent & (arrays.match_counts()[entrants] >= _MATCHES_TO_GIVE_UP)
    ratings = [skills[entrant].rating for entrant in entrants]
    ranks = rank_rows(ratings, _known_payoffs(estimates), rank_by)
    order = [row for row, _ in ranks if not given_up[row]]
    gaps, variances, freedom = payoff_gaps(estimates, arrays.seats)
    scores_by_position = arrays.scores.transpose(0, 2, 1)

    for upper, lower in pairwise(order):
        if not freedom[upper, lower]:
            return False
        boards = min(estimates.boards[upper], estimates.boards[lower])
        is_either = np.isin(arrays.tables, [entrants[upper], entrants[lower]])
        span = float(np.ptp(scores_by_position[is_either & ~arrays.forfeited]))
        downside = estimates.downside[upper] + estimates.downside[lower]
        variance = variances[upper, lower] + downside + unseen_variance(boards, span, margin)
        # The results choose which bots are neighbours, so every pair has a share of the risk.
        limit = boundary(boards, ALPHA / comb(len(order), 2))
        # That limit is for a known variance. This is Student's, with the same tail beyond it.
        radius = -stdtrit(freedom[upper, lower], ndtr(-limit)) * sqrt(variance)
        gap = abs(gaps[upper, lower])
        if not (gap > radius or gap < margin - radius):
            return False
    return True


def _ranked(arrays: ScoreArrays) -> list[int]:
    return sorted(set(range(arrays.bots)) - arrays.unranked)


def _known_payoffs(estimates: PayoffEstimates) -> list[float | None]:
    """By row: the payoff, or None if the matches do not determine it yet."""
    pairs = zip(estimates.payoffs.tolist(), estimates.determined.tolist(), strict=True)
    return [payoff if determined else None for payoff, determined in pairs]


def _intervals(estimates: PayoffEstimates) -> tuple[Floats, Floats]:
    """By row: the two ends of the payoff's 95% interval, for the rows that have one."""
    quantiles = stdtrit(np.where(estimates.has_interval, estimates.freedom, 1), 1 - ALPHA / 2)
    variances = estimates.covariance.diagonal()
    lows = estimates.payoffs - quantiles * np.sqrt(variances + estimates.downside)
    steady = np.clip(estimates.steady_covariance.diagonal(), 0, variances)
    upside = np.where(estimates.forfeited_boards > 0, steady, variances)
    highs = estimates.payoffs + quantiles * np.sqrt(upside)
    return lows, highs


def _why_no_interval(
    arrays: ScoreArrays, versions: Versions | None, entrants: list[int], estimates: PayoffEstimates
) -> dict[int, str]:
    """The reason, for each row that has no interval."""
    matches = arrays.match_counts()[entrants]
    due_to_forfeits = (matches > 0) & (estimates.boards == 0)
    # One that has finished some matches may still be short of data because of forfeits, whether
    # its own or its opponents'.
    in_doubt = np.flatnonzero(~estimates.has_interval & (estimates.boards > 0))
    if in_doubt.size and arrays.forfeited.any():
        due_to_forfeits[in_doubt] = has_interval_without_forfeits(
            arrays, versions, [entrants[row] for row in in_doubt]
        )

    reasons = {}
    for row in np.flatnonzero(~estimates.has_interval).tolist():
        if matches[row] == 0:
            reasons[row] = "no matches"
        elif due_to_forfeits[row]:
            reasons[row] = "forfeits"
        elif estimates.unvaried[row]:
            reasons[row] = "no variation"
        elif estimates.determined[row] and estimates.boards[row] < LEAST_BOARDS:
            reasons[row] = "too few boards"
        else:
            reasons[row] = "too few matches"
    return reasons


def _disagreement(
    entrants: list[int], earns_more: Bools, ratings: Floats
) -> tuple[int, int] | None:
    """Two entrants of which the first is rated higher but surely earns less, if there are any.

    Of several such pairs, it is the one furthest apart in rating.
    """
    by_rating = np.argsort(-ratings, kind="stable")
    # By row: the best rated of those that it surely earns more than.
    rivals = by_rating[earns_more[:, by_rating].argmax(axis=1)]
    rating_gaps = np.where(earns_more.any(axis=1), ratings[rivals] - ratings, 0)
    row = int(rating_gaps.argmax())
    return (entrants[rivals[row]], entrants[row]) if rating_gaps[row] > 0 else None
