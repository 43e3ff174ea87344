"""Puts entrants whose figures are known in order, and gives each its rank and its range of ranks.

It needs no NumPy, so that reading stored standings is quick.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, isclose
from typing import NamedTuple

from arena.model.rows import RankBy
from arena.ratings.skill.updates import TIE, Skill


@dataclass(frozen=True)
class Figures:
    """An entrant's skill, and its payoff with a 95% interval. One with too little data is None."""

    skill: Skill
    payoff: float | None = None
    payoff_low: float | None = None
    payoff_high: float | None = None
    no_interval: str | None = None
    """Why the interval is missing, in a few words."""


class Comparison(NamedTuple):
    """How many of the other listed entrants surely earn more than one entrant, and surely less."""

    surely_above: int = 0
    surely_below: int = 0


@dataclass(frozen=True, kw_only=True)
class RankedEntrant(Figures):
    """An entrant's figures with its rank, and the ranks that its payoff's interval allows."""

    entrant: int
    rank: int
    rank_low: int | None = None
    rank_high: int | None = None


@dataclass(frozen=True)
class RankedField:
    """The ranked entrants, best first, and whether rating and payoff tell the same story."""

    rows: list[RankedEntrant]
    disagreement: tuple[int, int] | None
    """Two entrants, if there are any, of which the first is rated higher but surely earns less."""


def in_rank_order(
    figures: Mapping[int, Figures], comparisons: Mapping[int, Comparison], rank_by: RankBy
) -> list[RankedEntrant]:
    """The entrants that have `figures`, best first. Both mappings are by entrant."""
    entrants = sorted(figures)
    ratings = [figures[entrant].skill.rating for entrant in entrants]
    payoffs = [figures[entrant].payoff for entrant in entrants]
    ranked = []
    for row, rank in rank_rows(ratings, payoffs, rank_by):
        entrant = entrants[row]
        best = worst = None
        if figures[entrant].no_interval is None:
            best = min(rank, 1 + comparisons[entrant].surely_above)
            worst = max(rank, len(entrants) - comparisons[entrant].surely_below)
        ranked.append(
            RankedEntrant(
                **vars(figures[entrant]), entrant=entrant, rank=rank, rank_low=best, rank_high=worst
            )
        )
    return ranked


def rank_rows(
    ratings: Sequence[float], payoffs: Sequence[float | None], rank_by: RankBy
) -> list[tuple[int, int]]:
    """Each index with its rank, best first. By payoff, those that have none come last."""
    if rank_by == "rating":
        figures = ratings
        tolerance = 0.0
    elif rank_by == "payoff":
        figures = [-inf if payoff is None else payoff for payoff in payoffs]
        tolerance = TIE
    else:
        raise ValueError(f"rank_by must be rating or payoff, not {rank_by!r}")
    order = sorted(range(len(figures)), key=lambda row: -figures[row])
    ranks = dict.fromkeys(order[:1], 1)
    for rank, (above, row) in enumerate(pairwise(order), start=2):
        tied = isclose(figures[above], figures[row], rel_tol=tolerance, abs_tol=tolerance)
        ranks[row] = ranks[above] if tied else rank
    order.sort(key=lambda row: (ranks[row], -ratings[row], row))
    return [(row, ranks[row]) for row in order]
