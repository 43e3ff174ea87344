"""Move times as a histogram, which stays small over a night and adds up across matches."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

_STEP = math.log(1.02)
_SHORTEST = 1e-5


def bucket_counts(times: Iterable[float]) -> Counter[int]:
    return Counter(
        round(math.log(seconds / _SHORTEST) / _STEP) if seconds > _SHORTEST else 0
        for seconds in times
    )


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
