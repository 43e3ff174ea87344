"""The cores that this process may use: which they are, how idle, and any quota on them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

CLOCK_TICK = 1 / os.sysconf("SC_CLK_TCK")
"""The seconds in one unit of the times that /proc shows."""
_IDLE = 3  # The index of the idle time among a core's figures in /proc/stat.


def allowed_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


@contextmanager
def taking_turns() -> Iterator[None]:
    """Threads and processes started inside wait for their turn when woken, and keep their share.

    Otherwise each would push aside the thread that woke it, which was about to sleep anyway, and a
    move would take more switches between threads. Linux calls this SCHED_BATCH.
    """
    can_switch = hasattr(os, "SCHED_BATCH") and os.sched_getscheduler(0) == os.SCHED_OTHER
    if can_switch:
        _set_policy(os.SCHED_BATCH)
    try:
        yield
    finally:
        if can_switch:
            _set_policy(os.SCHED_OTHER)


def _set_policy(policy: int) -> None:
    with suppress(OSError):  # A container may forbid it.
        os.sched_setscheduler(0, policy, os.sched_param(0))


def idle_times() -> dict[int, float]:
    """By core: the seconds for which it has had nothing to do. Empty where that is not known."""
    times = {}
    with suppress(OSError), Path("/proc/stat").open("rb") as lines:
        for name, *figures in map(bytes.split, lines):
            if not name.startswith(b"cpu"):
                break
            if name != b"cpu":
                times[int(name.removeprefix(b"cpu"))] = int(figures[_IDLE]) * CLOCK_TICK
    return times


@cache
def cpu_quota(proc: Path = Path("/proc/self")) -> float | None:
    """How many cores' worth of time this process's control groups allow, if they set a limit."""
    quotas = []
    for folder in _cpu_groups(proc):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # v2, then v1
            with suppress(OSError, ValueError):  # No limit is "max" in v2, and -1 in v1.
                quota, period = " ".join((folder / name).read_text() for name in names).split()
                quotas.append(int(quota) / int(period))
    return min((quota for quota in quotas if quota > 0), default=None)


def _cpu_groups(proc: Path) -> list[Path]:
    """The folders of the process's control groups, and of those above them."""
    groups: dict[str, Path] = {}
    for line in _lines(proc / "cgroup"):
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = Path(group)
    folders = []
    for line in _lines(proc / "mountinfo"):
        mount, _, system = line.partition(" - ")
        if own_group := groups.get(system.partition(" ")[0]):
            # A container may have only its own part of the tree mounted.
            top, mount_point = mount.split(" ")[3:5]
            below = own_group.relative_to(top) if own_group.is_relative_to(top) else Path()
            folders += [mount_point / part for part in (below, *below.parents)]
    return folders


def _lines(file: Path) -> list[str]:
    try:
        return os.fsdecode(file.read_bytes()).splitlines()
    except OSError:
        return []
