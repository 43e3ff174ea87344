"""Lays out the line of a bot's rating. Matplotlib is too slow, and too large, for a request."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple


class Chart(NamedTuple):
    """Its coordinates are percentages, from the top left."""

    low: int
    high: int
    points: str
    versions: list[tuple[int, float]]
    """Each version, and where it begins."""


def rating_chart(ratings: Sequence[tuple[int, float]]) -> Chart | None:
    """`ratings` are versions and their ratings, in order of play. One alone makes no line."""
    if len(ratings) < 2:
        return None
    low = floor(min(rating for _, rating in ratings))
    high = max(ceil(max(rating for _, rating in ratings)), low + 1)
    xs = [round(100 * n / (len(ratings) - 1), 2) for n in range(len(ratings))]
    ys = [100 * (high - rating) / (high - low) for _, rating in ratings]
    points = " ".join(f"{x},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    runs = groupby(range(len(ratings)), key=lambda n: ratings[n][0])
    return Chart(low, high, points, [(version, xs[next(places)]) for version, places in runs])
