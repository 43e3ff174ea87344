"""Turns scores into what TrueSkill rates: the order in which each board's entrants finished."""

from dataclasses import dataclass

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Ints, ScoreArrays
from arena.ratings.skill.updates import TIE


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The distinct ways in which boards ended. Boards that ended alike are rated only once.

    The arrays are [outcomes, positions], best first. House bots and unranked entrants are left
    out, so an outcome's last positions may be unused.
    """

    entrants: Ints
    """0 at an unused position."""
    ranks: Ints
    """From 0 for the best. Tied entrants share one."""
    used: Bools
    counts: Ints
    """[outcomes, 1]: how many boards ended in that way."""

    def __len__(self) -> int:
        return len(self.counts)


def count_outcomes(arrays: ScoreArrays) -> Outcomes:
    """The outcomes of all boards that compare two entrants or more, in an order of their own.

    The ranks are those of `updates.ranks_on_board`.
    """
    tables = arrays.ranked_tables()
    is_ranked = tables != HOUSE
    tells_something = (is_ranked.sum(axis=1) > 1) & (is_ranked & ~arrays.forfeited).any(axis=1)
    boards, seats = arrays.scores.shape[1], arrays.seats
    # From here on, there is a row for each board.
    scores = arrays.scores[tells_something].reshape(-1, seats)
    entrants = tables[tells_something].repeat(boards, axis=0)
    forfeited = arrays.forfeited[tells_something].repeat(boards, axis=0)

    # Best first, then those that forfeited, and then the positions that are left out.
    order = np.lexsort((-scores, forfeited, entrants == HOUSE))
    scores, entrants, forfeited = (
        np.take_along_axis(values, order, axis=1) for values in (scores, entrants, forfeited)
    )
    above, below = scores[:, :-1], scores[:, 1:]
    tied = above - below <= TIE * np.maximum(1, np.maximum(abs(above), abs(below)))
    ranks = np.zeros(scores.shape, np.int64)
    ranks[:, 1:] = np.cumsum(~tied, axis=1)
    used = entrants != HOUSE
    ranks = np.where(forfeited, used.sum(axis=1, keepdims=True), ranks)

    # One number for each rank and entrant, so that an outcome is a row that can be sorted.
    unused_key = (seats + 1) * arrays.bots
    keys, counts = _distinct_rows(
        np.sort(np.where(used, ranks * arrays.bots + entrants, unused_key))
    )
    used = keys != unused_key
    positions = used.any(axis=0)
    ranks, entrants = np.divmod((keys * used)[:, positions], arrays.bots)
    return Outcomes(entrants, ranks, used[:, positions], counts[:, None])


def _distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Each distinct row, and how often it occurs. This is several times faster than np.unique."""
    rows = rows[np.lexsort(rows.T[::-1])]
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return rows[is_first], np.diff(np.append(np.flatnonzero(is_first), len(rows)))
