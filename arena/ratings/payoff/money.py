"""Each bot's payoff over all possible tables, and how well that is known."""

from dataclasses import dataclass

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints, ScoreArrays, add_up
from arena.ratings.payoff.balance import imbalance
from arena.ratings.payoff.forfeits import ABSENT_BEYOND, forfeit_losses, owed
from arena.ratings.payoff.seats import Seats, line_up, number_rows
from arena.ratings.payoff.strengths import Strengths
from arena.ratings.skill.updates import TIE

LEAST_FREEDOM = 1.5
_ENOUGH_REPEATS = 12
BOARDS_TO_TRUST_NO_VARIANCE = 20
_CHUNK = 100_000
"""Numbers in the influence array at a time, to bound the memory and stay in the cache."""
_TINY = 1e-100


@dataclass(frozen=True, eq=False)
class Money:
    """Each bot's estimated payoff and its uncertainty, as arrays by bot."""

    payoff: Floats
    determined: Bools
    """Whether `payoff` means anything yet."""
    covariance: Floats
    freedom: Floats
    """The variance's degrees of freedom; 0 where there is too little data for an interval."""
    boards: Floats
    """Those that the bot did not forfeit."""
    absent: Bools
    """Whether the bot forfeits nearly all its matches."""
    downside: Floats
    """More variance, from forfeits. It counts only against a bot, so that quitting cannot
    raise the top of its interval or narrow the bottom."""
    unvaried: Bools
    """Whether all that the interval lacks is some variation in the bot's scores."""


def no_money(matches: Ints) -> Money:
    """For bots with those counts of matches, of which none was finished."""
    zeros = np.zeros(len(matches))
    return Money(zeros, zeros > 0, np.diag(zeros), zeros, zeros, matches > 0, zeros, zeros > 0)


def estimate(arrays: ScoreArrays) -> Money:
    """For a field that never changed, on the round robin's schedule."""
    if not arrays.scores.size or np.all((arrays.tables == HOUSE) | arrays.forfeited):
        return no_money(arrays.match_counts())
    seats = line_up(arrays)
    model = Strengths(seats)
    sampled, luck = _spreads(seats, model)

    # With tables drawn at random, the error is the whole spread between matches. Once every
    # table has been played, it is only the luck of the boards. `left` mixes the two.
    table_share = 1 - luck.covariance.trace() / max(_TINY, sampled.covariance.trace())
    left = imbalance(seats, model.residuals, table_share)
    parts = [
        np.sqrt(np.outer(share, share)) * spread.covariance
        for share, spread in ((left, sampled), (1 - left, luck))
    ]
    covariance = parts[0] + parts[1]
    variance = covariance.diagonal()
    varies = variance > (TIE * max(1, abs(seats.means).max())) ** 2
    share = np.where(varies, parts[0].diagonal() / np.maximum(variance, _TINY), left)
    freedom = 1 / (share**2 / sampled.freedom + (1 - share) ** 2 / luck.freedom)

    boards = add_up(seats.who[seats.counted], np.ones(1), arrays.bots) * arrays.scores.shape[1]
    determined = model.determined & (boards > 0)
    enough = (
        determined & (freedom >= LEAST_FREEDOM) & ((left == 0) | (sampled.freedom >= LEAST_FREEDOM))
    )
    unvaried = enough & ~varies & (boards < BOARDS_TO_TRUST_NO_VARIANCE)
    losses, downside = forfeit_losses(seats, model.payoff)
    payoff = model.payoff - losses
    if model.constant_sum:
        due = owed(seats, losses, model.gains) * determined
        payoff += (1 - seats.forfeit_share) * (model.opponents @ due)
    # Forfeited matches count as a fixed score, so only the others carry any luck.
    covariance *= np.outer(1 - seats.forfeit_share, 1 - seats.forfeit_share)
    freedom *= enough & ~unvaried
    absent = seats.forfeit_share > ABSENT_BEYOND
    return Money(payoff, determined, covariance, freedom, boards, absent, downside, unvaried)


class _Spread:
    """The payoffs' covariance, as a sum over matches, with Satterthwaite's degrees of freedom."""

    def __init__(self, bots: int) -> None:
        self.covariance = np.zeros((bots, bots))
        self._weight = np.zeros(bots)
        self._weight_variance = np.zeros(bots)

    def add(self, errors: Floats, weights: Floats, freedom: Floats) -> None:
        """`errors` is [any, bots]. Each match's weight is known to `freedom` degrees."""
        self.covariance += errors.T @ errors
        self._weight += weights.sum(axis=0)
        self._weight_variance += (weights**2 / freedom).sum(axis=0)

    @property
    def freedom(self) -> Floats:
        return np.maximum(_TINY, self._weight**2 / np.maximum(_TINY, self._weight_variance))


def _spreads(seats: Seats, model: Strengths) -> tuple[_Spread, _Spread]:
    """The spread between matches (a leverage-corrected sandwich), and that of luck alone."""
    sampled, luck = _Spread(seats.bots), _Spread(seats.bots)
    deviations, luck_freedom = _luck(seats)
    step = max(1, _CHUNK // (seats.bots * seats.who.shape[1]))
    for start in range(0, len(seats.who), step):
        part = slice(start, start + step)
        influence = model.influence(part)
        weights = np.einsum("msb,msb->mb", influence, influence)
        followed = np.einsum("msb,msb->mb", influence, model.leverage(part) @ influence)
        # The share of a match's error that stays in its residual; the fit absorbs the rest.
        kept = np.maximum(0.02, 1 - followed / np.maximum(weights, _TINY))
        errors = np.einsum("ms,msb->mb", model.residuals[part], influence) / np.sqrt(kept)
        sampled.add(errors, weights, kept)
        by_board = deviations[part] @ influence
        # A table with only one board so far has no spread, so its residual stands in.
        blind = luck_freedom[part] == 0
        by_board[blind, 0] = errors[blind]
        freedom = np.where(blind[:, None], kept, luck_freedom[part, None])
        luck.add(by_board.reshape(-1, seats.bots), weights, freedom)
    return sampled, luck


def _luck(seats: Seats) -> tuple[Floats, Floats]:
    """Deviations whose squares add up to each match's variance at its table, and their freedom.

    The spread of a match's boards is there from the start, but is a little too large, because
    their seatings are balanced within the match. So once enough tables have been played twice,
    the spread between a table's matches is used instead.
    """
    matches, boards, width = seats.scores.shape
    deviations = (seats.scores - seats.means[:, None]) / np.sqrt(max(1, boards * (boards - 1)))
    freedom = np.full(matches, boards - 1.0)
    cell = seats.table
    if seats.forfeited.any():
        cell = number_rows(np.column_stack([cell, seats.forfeited]))
    counts = np.bincount(cell)
    if boards == 1 or (matches - len(counts)) * seats.size >= _ENOUGH_REPEATS * seats.bots:
        sums = add_up(cell[:, None] * width + np.arange(width), seats.means, len(counts), width)
        again = counts[cell] > 1
        repeats = counts[cell[again]]
        freedom[again] = 1 - 1 / repeats
        deviations[again] = 0
        deviations[again, 0] = seats.means[again] - sums[cell[again]] / repeats[:, None]
        deviations[again, 0] /= np.sqrt(freedom[again, None])
    return deviations, freedom
