"""Matches an hour with two workers against one, and with two Dask workers against two local."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from arena import League
from tests.clusters import Cluster

MATCHES = 12
REPEATS = 3


def matches_an_hour(league, **options):
    began = time.perf_counter()
    league.run(matches=MATCHES, seed=1, sandbox="required", **options)
    return MATCHES * 3600 / (time.perf_counter() - began)


def compare(league, ours, baseline):
    pairs = [
        (matches_an_hour(league, **ours), matches_an_hour(league, **baseline))
        for _ in range(REPEATS)
    ]
    our_rate, baseline_rate = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(rate / other for rate, other in pairs)
    print(f"{ours}: {our_rate:,.0f} an hour; {baseline}: {baseline_rate:,.0f}; ratio {ratio:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        league = League(Path(folder, "league"))
        league.submit("sample:random", "sample:steady", "sample:bold", check=False)
        if sys.argv[1:] == ["dask"]:
            with Cluster(Path(folder)) as cluster:
                cluster.add_worker()
                cluster.add_worker()
                compare(league, {"cluster": cluster.address}, {"workers": 2})
        else:
            compare(league, {"workers": 2}, {"workers": 1})
