"""Move times as a histogram, which stays small over a night and adds up across matches."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_STEP = math.log(1.02)
_SHORTEST = 1e-5


@dataclass(frozen=True)
class TimeSpent:
    """The real seconds that one bot took, whatever it was charged. They add up over legs."""

    legs: int = 0
    starting: float = 0.0
    """From its launch to its hello, and over its answers to `start` and `end`."""
    moving: float = 0.0
    """Over its answers to `act`, one that ran out of time included."""

    def __add__(self, other: "TimeSpent") -> "TimeSpent":
        return TimeSpent(
            self.legs + other.legs, self.starting + other.starting, self.moving + other.moving
        )


def bucket_counts(times: Iterable[float]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for seconds, moves in Counter(times).items():  # The moves of a batch have one time.
        counts[round(math.log(max(seconds / _SHORTEST, 1)) / _STEP)] += moves
    return counts


def seconds_of(bucket: int) -> float:
    """Within 1% of every time in the bucket."""
    return _SHORTEST * math.exp(bucket * _STEP)


def quantile(counts: Mapping[int, int], share: float) -> float | None:
    """The seconds within which that share of the moves were made."""
    left = share * sum(counts.values())
    for bucket in sorted(counts):
        left -= counts[bucket]
        if left <= 0:
            return seconds_of(bucket)
    return None
