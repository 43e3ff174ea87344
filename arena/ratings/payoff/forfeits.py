"""How forfeits count in the payoffs, so that a bot gains nothing by quitting when it is losing."""

import numpy as np

from arena.ratings.arrays import Bools, Floats
from arena.ratings.payoff.fit import Fit
from arena.ratings.payoff.sorted_scores import SortedScores

_ABSENT_BEYOND = 0.75


def is_absent(scores: SortedScores) -> Bools:
    """By entrant: True if it forfeits so often that the others' field has only its empty seat."""
    return scores.forfeit_share > _ABSENT_BEYOND


def forfeit_losses(scores: SortedScores, payoffs: Floats) -> tuple[Floats, Floats]:
    """By entrant: what its forfeited boards take off its payoff, and the variance that they add.

    Leaving them out would reward a bot that quits when it is losing. So each counts as the lowest
    score at its table, or as the bot's own worst board if that is lower.
    """
    if not scores.forfeited.any():
        return np.zeros(scores.bots), np.zeros(scores.bots)
    worst_board = np.append(payoffs, 0)  # HOUSE is -1, so it indexes the extra entry.
    np.minimum.at(worst_board, scores.tables, scores.by_board.min(axis=1))
    lowest_at_table = scores.by_board.min(axis=2, keepdims=True)
    counted_as = np.minimum(lowest_at_table, worst_board[scores.tables][:, None])
    losses = (payoffs[scores.tables] - counted_as.mean(axis=1)) * scores.forfeited

    matches = np.maximum(1, scores.match_counts)
    mean = scores.sum_by_entrant(losses) / matches
    variance = np.maximum(0, scores.sum_by_entrant(losses**2) / matches - mean**2)
    return mean, variance / np.maximum(1, matches - 1)


def empty_seat_share(fit: Fit) -> Floats:
    """By entrant: the share of its tables at which the others' field has it as the empty seat.

    A bot that quits when it is losing would take the others' best matches out of their figures.
    So if they gain from its empty seat, their field has that seat as often as the bot forfeited.
    """
    share = np.where(fit.gains_from_forfeit() > 0, fit.scores.forfeit_share, 0)
    return np.where(is_absent(fit.scores), 1, share)


def owed_to_each_opponent(fit: Fit, losses: Floats) -> Floats:
    """By entrant, in a constant-sum game: what each of its opponents gains by its `losses`.

    That is an equal part of them, less what its empty seat has already given the opponent.
    """
    equal_part = losses / max(1, fit.scores.positions - 1)
    already_given = empty_seat_share(fit) * fit.gains_from_forfeit()
    return np.where(is_absent(fit.scores), 0, np.maximum(0, equal_part - already_given))
