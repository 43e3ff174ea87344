"""A Dask worker's disk and the runner's memory after 2,000 versions, against after 200.

Each version has 100 KB and joins a run that has begun. The matches name 50 new versions each and
have no legs, so each version is sent, checked and prepared, but not started.
"""

import os
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil

from arena.pools.cluster import ClusterPool
from arena.pools.pool import Failure, feed
from arena.pools.remote import Needs
from tests.clusters import Cluster
from tests.matches import set_up, take_turns
from tests.scripts import sdk_bot

NEW_IN_A_MATCH = 50


def main(folder):
    spec, host = set_up(folder, sdk_bot("pass"), take_turns(1), legs=0)
    [copies] = host.copies
    disk = folder / "worker"
    disk.mkdir()

    def new_version():
        return copies.put([("bot.py", sdk_bot("pass").encode()), ("weights", os.urandom(100_000))])

    def specs(versions):
        for key in range(versions // NEW_IN_A_MATCH):
            yield key, replace(spec, bots=tuple(new_version() for _ in range(NEW_IN_A_MATCH)))

    def sizes_after(versions):
        assert not any(isinstance(outcome, Failure) for _, outcome in feed(pool, specs(versions)))
        on_disk = sum(path.lstat().st_blocks * 512 for path in disk.rglob("*"))
        return on_disk / 2**20, psutil.Process().memory_info().rss / 2**20

    with Cluster(folder) as cluster:
        cluster.add_worker(TMPDIR=str(disk))
        needs = Needs(spec.game, (), "auto", 1)
        with closing(ClusterPool(cluster.address, needs, copies.contents, lambda _: True)) as pool:
            early, late = sizes_after(200), sizes_after(1800)
    for name, then, now in zip(("worker's disk", "runner's memory"), early, late, strict=True):
        print(f"{name}: {now:.1f} MB against {then:.1f} MB, ratio {now / then:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
