"""Move times as a histogram, which stays small over a night and adds up across matches."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

_STEP = math.log(1.02)
"""Each bucket holds times 2% longer than the one before."""
_SHORTEST = 1e-5
"""The seconds of bucket 0, which also holds all shorter times."""


@dataclass(frozen=True)
class TimeSpent:
    """The real seconds that one bot took, and the start time charged. They add up over legs."""

    legs: int = 0
    starting: float = 0.0
    """The seconds from its launch to its hello, and those spent answering `start` and `end`."""
    moving: float = 0.0
    """The seconds spent answering `act`, including an answer that ran out of time."""
    legs_charged: int = 0
    """The legs whose charge is known: not those played in process, or stored in format 2."""
    start_charged: float = 0.0
    """The start time that those legs were charged, which leaves out waits for a core."""

    def __add__(self, other: "TimeSpent") -> "TimeSpent":
        return TimeSpent(
            legs=self.legs + other.legs,
            starting=self.starting + other.starting,
            moving=self.moving + other.moving,
            legs_charged=self.legs_charged + other.legs_charged,
            start_charged=self.start_charged + other.start_charged,
        )


class ClosestCall(NamedTuple):
    """Of a line bot's answers, which each have a limit of their own: the one nearest to it."""

    seconds: float = 0.0
    limit: float = 1.0

    def share(self) -> float:
        return self.seconds / self.limit


def bucket_counts(times: Iterable[float]) -> Counter[int]:
    """Count how many of these move times, in seconds, fall in each bucket."""
    counts: Counter[int] = Counter()
    for seconds, moves in Counter(times).items():  # The moves of a batch have one time.
        counts[round(math.log(max(seconds / _SHORTEST, 1)) / _STEP)] += moves
    return counts


def seconds_of(bucket: int) -> float:
    """The time that a bucket stands for. It is within 1% of every time in the bucket."""
    return _SHORTEST * math.exp(bucket * _STEP)


def quantile(counts: Mapping[int, int], share: float) -> float | None:
    """The seconds within which that share of the moves were made. None if there were none."""
    left = share * sum(counts.values())
    for bucket in sorted(counts):
        left -= counts[bucket]
        if left <= 0:
            return seconds_of(bucket)
    return None
