"""The scores, sorted so that matches at the same table list their bots in the same order."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints, ScoreArrays, add_up


@dataclass(frozen=True, eq=False)
class Seats:
    """A ScoreArrays in that order, with the figures that several calculations share."""

    bots: int
    who: Ints
    """[matches, seats]: the entrant, or HOUSE, in ascending order."""
    forfeited: Bools
    counted: Bools
    """[matches, seats]: an entrant that did not forfeit."""
    scores: Floats
    """[matches, boards, seats]"""
    means: Floats
    """[matches, seats]: over the boards."""
    table: Ints
    """[matches]: a number for each distinct table."""
    weight: Floats
    """[matches]: how much the match counts."""

    @property
    def size(self) -> int:
        """The entrants at a table."""
        return min(self.bots, int(self.who.shape[1]))

    @cached_property
    def forfeit_share(self) -> Floats:
        """By bot: the share of its matches that it forfeited."""
        return self.by_bot(self.forfeited) / np.maximum(1, self.by_bot(np.ones(1)))

    def by_bot(self, values: Floats | Bools) -> Floats:
        """The sum of each entrant's values, which are by match and seat."""
        return add_up(np.maximum(self.who, 0), values * (self.who != HOUSE), self.bots)


def line_up(arrays: ScoreArrays, fixed_field: bool = True) -> Seats:
    order = np.argsort(arrays.tables, axis=1)
    matches = np.arange(len(order))[:, None]
    who = arrays.tables[matches, order].astype(np.int64)
    forfeited = arrays.forfeited[matches, order].astype(bool)
    scores = arrays.scores.transpose(0, 2, 1)[matches, order].transpose(0, 2, 1)
    table = number_rows(who)
    repeats = np.bincount(table)
    # Once every table has been played, each counts equally, so the schedule adds no error.
    complete = fixed_field and len(repeats) == comb(arrays.bots, min(arrays.bots, who.shape[1]))
    return Seats(
        bots=arrays.bots,
        who=who,
        forfeited=forfeited,
        counted=(who != HOUSE) & ~forfeited,
        scores=scores,
        means=scores.mean(axis=1),
        table=table,
        weight=1 / repeats[table] if complete else np.ones(len(table)),
    )


def number_rows(rows: Ints) -> Ints:
    """Number the distinct rows from 0. Several times faster than np.unique along an axis."""
    order = np.lexsort(rows.T)
    changes = np.diff(rows[order], axis=0).any(axis=1)
    numbers = np.empty(len(rows), dtype=np.int64)
    numbers[order] = np.concatenate([[0], np.cumsum(changes)])
    return numbers
