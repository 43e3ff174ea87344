"""Each bot's payoff over all possible tables, and how well that is known."""

from dataclasses import dataclass

import numpy as np

from arena.ratings.sheet import HOUSE, Floats, Sheet


@dataclass(frozen=True, eq=False)
class Money:
    payoff: Floats
    covariance: Floats
    freedom: Floats
    boards: Floats


def estimate(sheet: Sheet) -> Money:
    payoff, variance, freedom, boards = np.zeros((4, sheet.bots))
    for bot in range(sheet.bots if sheet.scores.size else 0):
        match, seat = np.nonzero((sheet.tables == bot) & ~sheet.forfeited & (bot != HOUSE))
        scores = sheet.scores[match, :, seat]
        boards[bot] = scores.size
        if len(match):
            payoff[bot] = scores.mean()
        if len(match) > 1:
            variance[bot] = scores.mean(axis=1).var(ddof=1) / len(match)
            freedom[bot] = len(match) - 1
    return Money(payoff, np.diag(variance), freedom, boards)
