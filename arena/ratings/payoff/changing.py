"""Each version's payoff against the current field, where the field has changed along the way."""

import numpy as np
from scipy.sparse import csr_array

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Floats, Ints, ScoreArrays, add_up
from arena.ratings.payoff.field import UNMOVED, Field, choose_field
from arena.ratings.payoff.forfeits import ABSENT_BEYOND, empty_share, forfeit_losses, owed
from arena.ratings.payoff.money import BOARDS_TO_TRUST_NO_VARIANCE, LEAST_FREEDOM, Money, no_money
from arena.ratings.payoff.seats import Seats, line_up
from arena.ratings.payoff.sparse import SparseStrengths
from arena.ratings.skill.updates import TIE
from arena.ratings.skill.versions import Versions


def estimate_against_current(arrays: ScoreArrays, versions: Versions, bots: list[int]) -> Money:
    """The money of those bots, in that order. Every match counts, old versions' too."""
    if not arrays.scores.size or np.all((arrays.tables == HOUSE) | arrays.forfeited):
        return no_money(arrays.match_counts()[bots])
    seats = line_up(arrays, fixed_field=False)
    model = SparseStrengths(seats)
    linked = abs(model.blind.effects[: seats.bots] - model.blind.effects[seats.bots]) < UNMOVED
    gains = linked * (model.fit.effects[seats.bots] - model.fit.effects[: seats.bots])
    field = choose_field(seats, model, versions, arrays.unranked, empty_share(seats, gains))

    finished = seats.by_bot(seats.counted)
    determined = field.determines(model) & (finished > 0)
    payoff = model.level + field.payoffs(model.fit)
    losses, downside = forfeit_losses(seats, payoff)
    payoff -= losses
    played_on = 1 - seats.forfeit_share
    if model.constant_sum:
        payoff += played_on * field.over_opponents(owed(seats, losses, gains) * determined)

    errors = (field.payoffs(model.errors()) * played_on).T[bots]
    covariance = errors @ errors.T
    covariance[np.diag_indices(len(bots))] += (_unmet(seats, model, field) * played_on**2)[bots]
    freedom = seats.by_bot(seats.counted * model.kept)[bots]
    boards = finished[bots] * arrays.scores.shape[1]
    # The ridge leaves residuals of about TIE where there should be none.
    noise = (1e3 * TIE * max(1, abs(seats.means).max())) ** 2
    varies = covariance.diagonal() > noise
    enough = determined[bots] & (freedom >= LEAST_FREEDOM)
    unvaried = enough & ~varies & (boards < BOARDS_TO_TRUST_NO_VARIANCE)
    freedom *= enough & ~unvaried
    absent = seats.forfeit_share[bots] > ABSENT_BEYOND
    return Money(
        payoff[bots],
        determined[bots],
        covariance,
        freedom,
        boards,
        absent,
        downside[bots],
        unvaried,
    )


def _unmet(seats: Seats, model: SparseStrengths, field: Field) -> Floats:
    """By bot: more variance, because its opponents so far were not the current ones.

    One bot may make more off another than their strengths say. However many matches a veteran
    has, they do not show that of the opponents who have only just arrived.
    """
    width, players = seats.who.shape[1], seats.bots + 2
    match, mine, theirs = np.nonzero(seats.counted[:, :, None] & ~np.eye(width, dtype=bool))
    keys, pair = np.unique(
        seats.who[match, mine] * players + model.players[match, theirs], return_inverse=True
    )
    bot, opponent = divmod(keys, players)
    met = add_up(pair, np.ones(1), len(keys))
    matches = np.maximum(1, seats.by_bot(seats.counted))
    shares = csr_array((met / matches[bot], (bot, opponent)), (seats.bots, players))
    # The sandwich estimate has the part that tables drawn at random from the field would leave.
    excess = field.distances(shares) - (width - 1) / matches
    residuals = model.residuals[match, mine]
    rivals = opponent < seats.bots
    products = add_up(pair, residuals, len(keys)) ** 2 - add_up(pair, residuals**2, len(keys))
    variance = _pair_variance(seats, model, bot[rivals], met[rivals], products[rivals])
    unmet: Floats = np.maximum(0, excess) * variance
    return unmet


def _pair_variance(
    seats: Seats, model: SparseStrengths, bot: Ints, met: Floats, products: Floats
) -> float:
    """The variance of what one bot makes off another, beyond their strengths.

    It is how much more a bot's residuals agree in two matches with an opponent in common than in
    any two. The arguments are by pair; `products` adds up each two residuals multiplied.
    """
    matches = np.maximum(2, seats.by_bot(seats.counted))
    usual = seats.by_bot(model.residuals) ** 2 - seats.by_bot(model.residuals**2)
    usual /= matches * (matches - 1)
    couples = met * (met - 1)
    scatter = couples @ (1 - met / matches[bot]) ** 2
    return max(0, float((products.sum() - couples @ usual[bot]) / scatter)) if scatter > 1 else 0
