"""The scores, sorted so that all matches at one table list its entrants in the same order."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints, ScoreArrays, add_up


@dataclass(frozen=True, eq=False)
class SortedScores:
    """A ScoreArrays with each table in ascending order, and figures that several steps need."""

    bots: int
    """The number of entrants."""
    tables: Ints
    """[matches, positions]: the entrant, or HOUSE."""
    forfeited: Bools
    """[matches, positions]"""
    finished: Bools
    """[matches, positions]: True for an entrant that did not forfeit. Only these are fitted."""
    by_board: Floats
    """[matches, boards, positions]: the scores."""
    means: Floats
    """[matches, positions]: the mean score over the boards."""
    table_numbers: Ints
    """[matches]: the same number for all matches of the same entrants."""
    weights: Floats
    """[matches]: how much the match counts in the fit."""

    @property
    def positions(self) -> int:
        """The size of a table, house bots included."""
        return int(self.tables.shape[1])

    @property
    def entrants_per_table(self) -> int:
        """In a fixed field, where house bots fill the positions that are left."""
        return min(self.bots, self.positions)

    @cached_property
    def magnitude(self) -> float:
        """The largest mean score, of either sign, and at least 1. Rounding errors grow with it."""
        return max(1.0, float(abs(self.means).max()))

    @cached_property
    def match_counts(self) -> Floats:
        """By entrant: its matches, forfeited ones included."""
        return self.sum_by_entrant(np.ones(1))

    @cached_property
    def finished_counts(self) -> Floats:
        """By entrant: the matches that it did not forfeit."""
        return self.sum_by_entrant(self.finished)

    @property
    def finished_boards(self) -> Floats:
        """By entrant: the boards of those matches."""
        boards: int = self.by_board.shape[1]
        return self.finished_counts * boards

    @cached_property
    def forfeit_share(self) -> Floats:
        """By entrant: the share of its matches that it forfeited."""
        return self.sum_by_entrant(self.forfeited) / np.maximum(1, self.match_counts)

    def sum_by_entrant(self, values: Floats | Bools) -> Floats:
        """Each entrant's sum of `values`, which are [matches, positions]."""
        without_house = np.where(self.tables == HOUSE, 0.0, values)
        return add_up(np.maximum(self.tables, 0), without_house, self.bots)


def sort_scores(arrays: ScoreArrays, fixed_field: bool) -> SortedScores:
    """Sort each match's positions by entrant, and weigh the matches.

    Matches count equally until a fixed field has played every possible table. From then on the
    tables count equally, so it no longer matters which of them the schedule has repeated.
    """
    order = np.argsort(arrays.tables, axis=1)
    matches = np.arange(len(order))[:, None]
    tables = arrays.tables[matches, order].astype(np.int64)
    forfeited = arrays.forfeited[matches, order].astype(bool)
    by_board = arrays.scores.transpose(0, 2, 1)[matches, order].transpose(0, 2, 1)

    table_numbers = number_rows(tables)
    matches_by_table = np.bincount(table_numbers)
    possible_tables = comb(arrays.bots, min(arrays.bots, tables.shape[1]))
    if fixed_field and len(matches_by_table) == possible_tables:
        weights = 1 / matches_by_table[table_numbers]
    else:
        weights = np.ones(len(tables))
    return SortedScores(
        bots=arrays.bots,
        tables=tables,
        forfeited=forfeited,
        finished=(tables != HOUSE) & ~forfeited,
        by_board=by_board,
        means=by_board.mean(axis=1),
        table_numbers=table_numbers,
        weights=weights,
    )


def number_rows(rows: Ints) -> Ints:
    """A number from 0 for each row, the same for equal rows.

    This is several times faster than np.unique along an axis.
    """
    order = np.lexsort(rows.T)
    differs_from_previous = np.diff(rows[order], axis=0).any(axis=1)
    numbers = np.empty(len(rows), dtype=np.int64)
    numbers[order] = np.concatenate([[0], np.cumsum(differs_from_previous)])
    return numbers
