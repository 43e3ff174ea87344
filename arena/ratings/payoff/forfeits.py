"""How forfeits count in the money, so that a bot gains nothing by quitting when it is losing."""

import numpy as np

from arena.ratings.arrays import Floats
from arena.ratings.payoff.seats import Seats

ABSENT_BEYOND = 0.75
"""A bot that forfeits more of its matches than this is in the field only as an empty seat."""


def forfeit_losses(seats: Seats, payoff: Floats) -> tuple[Floats, Floats]:
    """What counting its forfeited boards takes off each payoff, and the variance that it adds.

    Leaving them out would reward a bot that quits when it is losing. Each counts as the lowest
    score at its table, or as the bot's own worst board if that is lower.
    """
    if not seats.forfeited.any():
        return np.zeros(seats.bots), np.zeros(seats.bots)
    worst = np.append(payoff, 0)  # HOUSE indexes the last.
    np.minimum.at(worst, seats.who, seats.scores.min(axis=1))
    counted = np.minimum(seats.scores.min(axis=2, keepdims=True), worst[seats.who][:, None])
    loss = (payoff[seats.who] - counted.mean(axis=1)) * seats.forfeited
    matches = np.maximum(1, seats.by_bot(np.ones(1)))
    mean = seats.by_bot(loss) / matches
    variance = np.maximum(0, seats.by_bot(loss**2) / matches - mean**2)
    return mean, variance / np.maximum(1, matches - 1)


def empty_share(seats: Seats, gains: Floats) -> Floats:
    """By bot: how much of its place in the others' field goes to the empty seat.

    `gains` is what an opponent scores more against the empty seat than against that bot. A bot
    that quits when losing would take the others' best matches out of their figures. So where
    they gain, the field has the empty seat as often as the bot forfeited.
    """
    share = seats.forfeit_share
    return np.where(share > ABSENT_BEYOND, 1, share * (gains > 0))


def owed(seats: Seats, losses: Floats, gains: Floats) -> Floats:
    """By bot, in a constant-sum game: the part of its loss that is due to each of its opponents.

    That is an equal part, less what the empty seat has already given them.
    """
    due = losses / max(1, seats.who.shape[1] - 1) - empty_share(seats, gains) * gains
    return np.where(seats.forfeit_share > ABSENT_BEYOND, 0, np.maximum(0, due))
