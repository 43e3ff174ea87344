"""The linear model of the scores, as equations to be solved by least squares.

There is one equation for each entrant in each match that it finished:

    its mean score = level + its strength + the sum of its opponents' effects

An effect is how much more, or less, anyone scores with that opponent at the table. The model's
"players" are the entrants and two more: the empty seat, which stands for any bot in a match that it
forfeited, and the house bot.

In the usual notation the equations are y = X b, with weights W, and the best b solves the normal
equations X'WX b = X'Wy. X is never written out, because a match involves only a few unknowns.
"""

from typing import NamedTuple

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Floats, Ints, add_up
from arena.ratings.payoff.sorted_scores import SortedScores
from arena.ratings.skill.updates import TIE

# Where each kind of player is in an array by player.
ENTRANTS = slice(0, -2)
EMPTY_SEAT = -2
HOUSE_BOT = -1


class PlayerValues(NamedTuple):
    """Values for the model's unknowns, or changes to them. The last axis is by player."""

    strengths: Floats
    effects: Floats


class Equations:
    """The equations for some scores."""

    def __init__(self, scores: SortedScores) -> None:
        self.scores = scores
        self.player_count = scores.bots + 2
        numbers = np.arange(self.player_count)
        self.players: Ints = np.where(scores.tables == HOUSE, numbers[HOUSE_BOT], scores.tables)
        """[matches, positions]"""
        self.players[scores.forfeited] = numbers[EMPTY_SEAT]
        self.weights: Floats = scores.finished * scores.weights[:, None]
        """[matches, positions]: W. It is 0 where there is no equation."""

        self.unknowns: Ints
        """[matches, terms]: the unknowns that each match involves."""
        self.coefficients: Floats
        """[positions, terms]: what multiplies each of those in the position's equation."""
        own = np.eye(scores.positions)
        table_mean = _constant_table_mean(scores)
        self.constant_sum = table_mean is not None
        if table_mean is None:
            # Each player has two unknowns. All the strengths come first, then all the effects.
            self.level = float(scores.means[scores.finished].mean())
            self.size = 2 * self.player_count
            self.unknowns = np.hstack([self.players, self.players + self.player_count])
            self.coefficients = np.hstack([own, 1 - own])
        else:
            # What one wins the others lose, so one unknown for each player is enough. A score is
            # the level, plus the player's unknown, minus the mean of the table's unknowns.
            self.level = table_mean
            self.size = self.player_count
            self.unknowns = self.players
            self.coefficients = own - 1 / scores.positions

    def predict(self, solution: Floats) -> Floats:
        """X b, as [matches, positions]: the scores above the level that a solution gives."""
        predicted: Floats = solution[self.unknowns] @ self.coefficients.T
        return predicted

    def by_term(self, values: Floats) -> Floats:
        """[matches, terms]: each match's part of X'Wy, where y is `values`, by position."""
        return (values * self.weights) @ self.coefficients

    def right_hand_side(self, values: Floats) -> Floats:
        """X'Wy, by unknown, where y is `values`, as [matches, positions]."""
        return add_up(self.unknowns, self.by_term(values), self.size)

    def by_player(self, solution: Floats) -> PlayerValues:
        """A solution as strengths and effects. Its last axis is by unknown."""
        if self.constant_sum:
            positions = self.scores.positions
            return PlayerValues(solution * (1 - 1 / positions), -solution / positions)
        count = self.player_count
        return PlayerValues(solution[..., :count], solution[..., count:])


def _constant_table_mean(scores: SortedScores) -> float | None:
    """A table's mean score, if it is the same on every board: the game is then constant-sum."""
    nobody_forfeited = ~scores.forfeited.any(axis=1)
    boards = scores.by_board[nobody_forfeited] if nobody_forfeited.any() else scores.by_board
    means = boards.mean(axis=2)
    return float(means.mean()) if np.ptp(means) <= TIE * scores.magnitude else None
