"""Turns a game program's scores into payoffs."""

import math
from collections.abc import Collection, Sequence

LAST_PLACE = -1.0


def place_payoffs(scores: Sequence[float], forfeited: Collection[int] = ()) -> tuple[float, ...]:
    """By seat: the seats that it beat less those that it lost to, over the number of other seats.

    A seat that forfeited is below all that did not, whatever its score. If all did, all are last.
    """
    if len(forfeited) == len(scores):
        return (LAST_PLACE,) * len(scores)
    counted = [-math.inf if seat in forfeited else score for seat, score in enumerate(scores)]
    return tuple(
        sum((own > other) - (own < other) for other in counted) / (len(counted) - 1)
        for own in counted
    )
