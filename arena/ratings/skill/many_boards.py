"""TrueSkill's update for many boards at once, in NumPy.

It gives what `updates.rate_board` gives for each board, and a test holds the two equal. It exists
because the `trueskill` package takes over a millisecond for a board, and a rolling tournament
rates tens of thousands of boards again whenever its standings are worked out.

In TrueSkill each bot's performance on a board is its skill plus noise, and the result says, of
each two neighbours in the order, that one performed better or that they tied. Each such link sends
a Gaussian message to both of its bots, and the messages are refined in sweeps along the order.
"""

from math import pi, sqrt
from statistics import NormalDist

import numpy as np
from scipy.special import erfcx

from arena.ratings.arrays import Bools, Floats, Ints
from arena.ratings.skill.updates import BETA, DRAW_PROBABILITY

_DRAW_MARGIN = NormalDist().inv_cdf((1 + DRAW_PROBABILITY) / 2) * sqrt(2) * BETA
"""Two performances that differ by less than this are a tie."""
_SWEEPS = 3
"""Down the order and back. A further sweep would move no mu by a thousandth."""


def rate_boards(
    mus: Floats, sigmas: Floats, ranks: Ints, used: Bools, whole_field: Bools
) -> tuple[Floats, Floats]:
    """Each bot's mu and sigma after each board, with every board rated on its own.

    The arrays are [boards, seats], best rank first. `used` is False for the last seats of a board
    that has fewer bots. `whole_field` says, by board, that no entrant sat it out.
    """
    tied = (ranks[:, 1:] == ranks[:, :-1]) & used[:, 1:]
    new_mus, new_sigmas = np.empty(mus.shape), np.empty(mus.shape)
    has_tie = tied.any(axis=1)
    plain = ~has_tie
    new_mus[plain], new_sigmas[plain] = _update(mus[plain], sigmas[plain], tied[plain], used[plain])
    if has_tie.any():
        new_mus[has_tie], new_sigmas[has_tie] = _update_with_ties(
            mus[has_tie], sigmas[has_tie], ranks[has_tie], used[has_tie]
        )
        # A tie among equals only shrinks sigma, which would lift them over those who sat out.
        all_equal = (((ranks == 0) & (mus == mus[:, :1])) | ~used).all(axis=1)
        unrated = all_equal & ~whole_field
        new_mus[unrated], new_sigmas[unrated] = mus[unrated], sigmas[unrated]
    return new_mus, new_sigmas


def _update_with_ties(
    mus: Floats, sigmas: Floats, ranks: Ints, used: Bools
) -> tuple[Floats, Floats]:
    """As `_update`, but so that the order in which tied bots are listed plays no part.

    They are sorted by skill, and those with the same skill each get the mean of their updates.
    """
    order = np.lexsort((sigmas, -mus, ranks, ~used))
    mus, sigmas = np.take_along_axis(mus, order, 1), np.take_along_axis(sigmas, order, 1)
    tied = (ranks[:, 1:] == ranks[:, :-1]) & used[:, 1:]
    same_as_previous = tied & (mus[:, 1:] == mus[:, :-1]) & (sigmas[:, 1:] == sigmas[:, :-1])
    starts_a_group = np.column_stack([np.ones(len(mus), bool), ~same_as_previous])
    group = starts_a_group.cumsum() - 1
    original_order = np.argsort(order, axis=1)

    def shared_out(values: Floats) -> Floats:
        means = np.bincount(group, values.ravel()) / np.bincount(group)
        return np.take_along_axis(means[group].reshape(mus.shape), original_order, 1)

    new_mus, new_sigmas = _update(mus, sigmas, tied, used)
    return shared_out(new_mus), shared_out(new_sigmas)


def _update(mus: Floats, sigmas: Floats, tied: Bools, used: Bools) -> tuple[Floats, Floats]:
    """The new mus and sigmas. `tied[:, k]` is about link k, which joins seats k and k + 1.

    A Gaussian is held as its precision (1 / variance) and its precision times its mean, along the
    first axis. In that form, two pieces of evidence are combined by adding them.
    """
    precision = 1 / (sigmas.T**2 + BETA**2)
    performance = np.array([precision, precision * mus.T], order="C")
    from_above, from_below = np.zeros(performance.shape), np.zeros(performance.shape)
    links = list(range(mus.shape[1] - 1))
    there_and_back = links[1:] + links[-2::-1]
    for link in [0, *there_and_back * _SWEEPS] if len(links) > 1 else links:
        above = performance[:, link] + from_above[:, link]
        below = performance[:, link + 1] + from_below[:, link + 1]
        to_above, to_below = _messages(above, below, tied[:, link])
        from_below[:, link] = to_above * used[:, link + 1]
        from_above[:, link + 1] = to_below * used[:, link + 1]

    # What is known of a performance says less of the skill, because of the noise between them.
    evidence = from_above + from_below
    evidence /= 1 + BETA**2 * evidence[0]
    precision = sigmas**-2 + evidence[0].T
    return (mus * sigmas**-2 + evidence[1].T) / precision, precision**-0.5


def _messages(above: Floats, below: Floats, tied: Bools) -> tuple[Floats, Floats]:
    """What one link says of each of its two performances, given all else that is known of them."""
    variance_above, variance_below = 1 / above[0], 1 / below[0]
    mean_above, mean_below = above[1] * variance_above, below[1] * variance_below
    variance = variance_above + variance_below
    deviation = np.sqrt(variance)
    lead, margin = (mean_above - mean_below) / deviation, _DRAW_MARGIN / deviation
    shift, shrink = _after_a_win(lead, margin)
    if tied.any():
        shift[tied], shrink[tied] = _after_a_tie(lead[tied], margin[tied])
    shift *= deviation
    return (
        np.array([shrink, mean_above * shrink + shift]) / (variance - variance_above * shrink),
        np.array([shrink, mean_below * shrink - shift]) / (variance - variance_below * shrink),
    )


def _after_a_win(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's V and W: how far a win moves the lead, and what share of its variance goes.

    The arguments and the move are in standard deviations of the lead.
    """
    shift = 1 / _cdf_over_pdf(lead - margin)
    return shift, shift * (shift + lead - margin)


def _after_a_tie(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """As `_after_a_win`, for a lead that turned out to be within the margin."""
    upper, lower = margin - abs(lead), -margin - abs(lead)
    pdf_ratio = np.exp(-2 * margin * abs(lead))
    chance = _cdf_over_pdf(upper) - pdf_ratio * _cdf_over_pdf(lower)
    shift = (pdf_ratio - 1) / chance
    return shift * np.sign(lead), shift**2 + (upper - lower * pdf_ratio) / chance


def _cdf_over_pdf(x: Floats) -> Floats:
    """Of the standard normal. In this form it stays exact where both are too small for a float."""
    ratio: Floats = sqrt(pi / 2) * erfcx(np.minimum(x, 30) / -sqrt(2))
    return ratio
