"""Lays out the line of a bot's rating. Matplotlib is too slow, and too large, for a request."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple


class Chart(NamedTuple):
    """A rating line, ready to be drawn as SVG. Coordinates are percentages from the top left."""

    low: int
    high: int
    """The ratings at the bottom and at the top."""
    points: str
    versions: list[tuple[int, float]]
    """Each version, and the x at which it begins."""


def rating_chart(ratings: Sequence[tuple[int, float]]) -> Chart | None:
    """Lay out versions and their ratings, given in order of play. None if they make no line."""
    if len(ratings) < 2:
        return None
    low = floor(min(rating for _, rating in ratings))
    high = max(ceil(max(rating for _, rating in ratings)), low + 1)
    xs = [round(100 * index / (len(ratings) - 1), 2) for index in range(len(ratings))]
    ys = [100 * (high - rating) / (high - low) for _, rating in ratings]
    points = " ".join(f"{x},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    beginnings: dict[int, float] = {}
    for (version, _), x in zip(ratings, xs, strict=True):
        beginnings.setdefault(version, x)
    return Chart(low=low, high=high, points=points, versions=list(beginnings.items()))
