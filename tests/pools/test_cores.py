"""How many workers a machine gets, and which cores."""

import errno
import os
import sys
from contextlib import closing
from itertools import count
from unittest.mock import Mock

import pytest

from arena.bots.host import Host
from arena.pools import cores, worker
from arena.pools.local import LocalPool
from arena.sandbox.bubblewrap import Isolation, Sandbox
from arena.sandbox.machine import allowed_cores, cpu_quota, idle_times

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins")
V1 = {"cpu.cfs_quota_us": "250000\n", "cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("kind", "group", "top", "files", "quota"),
    [
        ("cgroup2", "0::/", "/", {"cpu.max": "150000 100000\n"}, 1.5),
        ("cgroup2", "0::/", "/", {"cpu.max": "max 100000\n"}, None),
        ("cgroup2", "0::/a/b", "/", {"a/cpu.max": "2 1", "a/b/cpu.max": "3 1"}, 2),
        ("cgroup2", "0::/a", "/", {"other/cpu.max": "2 1"}, None),
        ("cgroup", "4:cpu,cpuacct:/docker/f00", "/docker/f00", V1, 2.5),
        ("cgroup", "4:cpu:/a", "/", {f"a/{name}": text for name, text in V1.items()}, 2.5),
        ("cgroup", "4:cpu:/", "/", {**V1, "cpu.cfs_quota_us": "-1\n"}, None),
    ],
)
def test_the_tightest_quota_above_the_process_is_found(tmp_path, kind, group, top, files, quota):
    mounts = f"1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:2 {top} {tmp_path} rw shared:9 - {kind} x rw"
    for name, text in {**files, "self/cgroup": group, "self/mountinfo": mounts}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path / "self") == quota


def test_a_system_without_control_groups_has_no_quota(tmp_path):
    assert cpu_quota(tmp_path) is None


@pytest.mark.parametrize(
    ("quota", "cores_a_table", "workers"),
    [(None, 1, 64), (None, 4, 16), (2.5, 1, 2), (8, 4, 2), (0.5, 2, 1)],
)
def test_the_default_workers_fit_the_quota(monkeypatch, quota, cores_a_table, workers):
    monkeypatch.setattr(cores, "allowed_cores", lambda: list(range(64)))
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    host = Host(Sandbox(Isolation.NONE), (), cores_a_table)
    with closing(LocalPool(lambda: host, None)) as pool:
        assert pool.size == workers


def test_containers_begin_at_different_cores(monkeypatch):
    monkeypatch.setattr(cores, "_GLANCE", 0)
    monkeypatch.setattr(cores, "idle_times", dict)
    orders = [cores.in_order_of_choice(list(range(64)), f"container {n}") for n in range(16)]
    assert len({order[0] for order in orders}) >= 12
    assert all(sorted(order) == list(range(64)) for order in orders)


def test_cores_that_another_container_keeps_busy_come_last(monkeypatch):
    clock = count()
    monkeypatch.setattr(cores, "idle_times", lambda: {0: 0, 1: 0, 2: next(clock), 3: 0})
    assert {cores.in_order_of_choice([0, 1, 2, 3], name)[0] for name in "abc"} == {2}


@linux
def test_the_idle_time_of_every_core_is_known():
    assert idle_times().keys() >= set(allowed_cores())


def release(claims):
    for claim in claims.values():
        claim.close()


@linux
def test_tables_share_a_core_only_when_all_are_taken(monkeypatch):
    numbers = [os.getpid() * 10_000 + n for n in range(4)]  # No real arena claims these.
    monkeypatch.setattr(cores, "allowed_cores", lambda: numbers)
    first, second = cores.claim_cores(2), cores.claim_cores(2)
    release(second)
    third, too_many = cores.claim_cores(2), cores.claim_cores(9)
    for claims in (first, third, too_many):
        release(claims)
    assert first.keys() | second.keys() == set(numbers) and len(first) == len(second) == 2
    assert (third.keys(), too_many.keys()) == (second.keys(), set(numbers))


@linux
def test_a_full_disk_does_not_keep_a_worker_from_its_core(monkeypatch):
    pinned = []
    monkeypatch.setattr(worker.janitor, "folder", Mock(side_effect=OSError(errno.ENOSPC, "full")))
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, chosen: pinned.extend(chosen))
    for claim in worker._move_to_own_cores(1):
        claim.close()
    assert len(pinned) == 1
