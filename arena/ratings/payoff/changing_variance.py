"""The uncertainty of the payoffs in a changing field.

No schedule evens out the tables here, so the variance is that of tables drawn at random: a
sandwich estimate, from the residuals. To that is added an allowance for rivals not yet met.
"""

from functools import cached_property

import numpy as np

from arena.ratings.arrays import Floats, Ints, add_up
from arena.ratings.payoff.field import Field
from arena.ratings.payoff.fit import LEAST_KEPT, Fit
from arena.ratings.payoff.sparse_solver import SparseSolver

_GROUPS = 256
"""The matches are dealt into this many groups, and each group costs one solution of the
equations. More would make the intervals' widths a little more exact."""
_GROUPS_AT_ONCE = 64
"""Solving for a few at a time is faster, since the arrays then fit in the CPU's cache."""


class ChangingFieldUncertainty:
    """An `Uncertainty` whose degrees of freedom are cheap. The rest is worked out on demand."""

    def __init__(self, fit: Fit, solver: SparseSolver, field: Field, entrants: list[int]) -> None:
        self._fit = fit
        self._solver = solver
        self._field = field
        self._entrants = entrants
        self._kept = np.maximum(LEAST_KEPT, 1 - solver.leverage())
        self.freedom = fit.scores.sum_by_entrant(fit.scores.finished * self._kept)[entrants]

    def variances(self) -> Floats:
        variances: Floats = (self._errors**2).sum(axis=1) + self._allowance
        return variances

    def covariance(self) -> Floats:
        covariance = self._errors @ self._errors.T
        covariance[np.diag_indices_from(covariance)] += self._allowance
        return covariance

    @cached_property
    def _errors(self) -> Floats:
        """[entrants, groups]: how far each group's residuals move each payoff.

        Their squares add up to the sandwich estimate. Each match gets a random sign, so that the
        matches of a group neither cancel nor reinforce each other because of the schedule.
        """
        equations = self._fit.equations
        matches = len(equations.players)
        groups = min(matches, _GROUPS)
        signs = np.random.default_rng(1).choice([-1, 1], matches)
        errors = self._fit.residuals / np.sqrt(self._kept) * signs[:, None]
        cells = equations.unknowns * groups + np.arange(matches)[:, None] % groups
        right_hand_sides = add_up(cells, equations.by_term(errors), equations.size, groups)
        moves = []
        for start in range(0, groups, _GROUPS_AT_ONCE):
            changes = self._solver.solve(right_hand_sides[:, start : start + _GROUPS_AT_ONCE])
            moves.append(self._field.payoffs(equations.by_player(changes.T)).T[self._entrants])
        return np.hstack(moves)

    @cached_property
    def _allowance(self) -> Floats:
        return _allowance_for_unmet_rivals(self._fit, self._field)[self._entrants]


def _allowance_for_unmet_rivals(fit: Fit, field: Field) -> Floats:
    """By entrant: more variance, because its opponents so far were not the current field.

    One bot may make more off another than their strengths say: a "pair effect". However many
    matches a veteran has, they do not show its pair effects with rivals who have just arrived.
    """
    scores = fit.scores
    # These have an entry for each time that an entrant finished a match with another at its table.
    opposite = ~np.eye(scores.positions, dtype=bool)
    both_finished = scores.finished[:, :, None] & scores.finished[:, None, :]
    match, own_position, other_position = np.nonzero(both_finished & opposite)
    keys = scores.tables[match, own_position] * scores.bots + scores.tables[match, other_position]
    residuals = fit.residuals[match, own_position]

    # These have an entry for each ordered pair that has met.
    pair_keys, pair_indexes = np.unique(keys, return_inverse=True)
    pairs = len(pair_keys)
    entrant, opponent = divmod(pair_keys, scores.bots)
    meetings = add_up(pair_indexes, np.ones(1), pairs)
    sums = add_up(pair_indexes, residuals, pairs)
    products = sums**2 - add_up(pair_indexes, residuals**2, pairs)

    # The squared distance between the shares of its matches that each opponent has had, and the
    # shares that the field gives them: |met - field|^2 = |met|^2 - 2 met.field + |field|^2.
    matches = np.maximum(1, scores.finished_counts)
    met_share = meetings / matches[entrant]
    met_in_field = add_up(entrant, met_share * field.is_member[opponent], scores.bots)
    distance = (
        add_up(entrant, met_share**2, scores.bots)
        - 2 * field.rival_share * met_in_field
        + field.rival_counts * field.rival_share**2
    )
    # Tables drawn at random from the field would leave this much, which the sandwich has already.
    distance_at_random = (scores.positions - 1) / matches
    excess: Floats = np.maximum(0, distance - distance_at_random)
    return excess * _pair_effect_variance(fit, entrant, meetings, products)


def _pair_effect_variance(fit: Fit, entrant: Ints, meetings: Floats, products: Floats) -> float:
    """The variance of the pair effects, over all pairs.

    It is how much more an entrant's residuals agree in two matches with an opponent in common than
    in any two of its matches. The arrays are by ordered pair: its first entrant, the matches that
    the two shared, and the sum of the products of the first's residuals in each two of those.
    """
    scores, residuals = fit.scores, fit.residuals
    matches = np.maximum(2, scores.finished_counts)
    all_products = scores.sum_by_entrant(residuals) ** 2 - scores.sum_by_entrant(residuals**2)
    usual_product = all_products / (matches * (matches - 1))
    product_counts = meetings * (meetings - 1)
    # The effect of an opponent that is at most of its tables passes for the entrant's strength.
    evidence = product_counts @ (1 - meetings / matches[entrant]) ** 2
    if evidence <= 1:
        return 0
    return max(0, float((products.sum() - product_counts @ usual_product[entrant]) / evidence))
