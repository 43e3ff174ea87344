"""Takes the spread that forfeited games add out of the scores, to find the top of an interval.

A forfeited game can count as far worse than any that was played out. That lowers the bot's mean,
but can widen its interval by more, and so raise the top. The top therefore allows only for the
luck of the other boards.
"""

from dataclasses import replace

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Floats, ScoreArrays, add_up


def steadied(arrays: ScoreArrays) -> ScoreArrays:
    """The matches, with each board that has a forfeited game replaced by the mean of its others.

    A match that has no other is left out.
    """
    assert arrays.forfeited_games is not None
    played_out = ~arrays.forfeited_games.any(axis=2, keepdims=True)
    count = played_out.sum(axis=1, keepdims=True)
    means = (arrays.scores * played_out).sum(axis=1, keepdims=True) / np.maximum(1, count)
    scores = np.where(played_out, arrays.scores, means)
    return replace(arrays, scores=scores, forfeited_games=None).select(count.ravel() > 0)


def forfeited_boards(arrays: ScoreArrays) -> Floats:
    """By entrant: the boards on which it forfeited a game, in matches that it did not forfeit."""
    if arrays.forfeited_games is None:
        return np.zeros(arrays.bots)
    counted = (arrays.tables != HOUSE) & ~arrays.forfeited
    boards = arrays.forfeited_games.sum(axis=1) * counted
    return add_up(np.maximum(arrays.tables, 0), boards, arrays.bots)
