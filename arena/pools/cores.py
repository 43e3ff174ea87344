"""How many tables this machine can hold, and which cores each one gets."""

import itertools
import os
import socket
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from arena.sandbox import janitor
from arena.sandbox.machine import allowed_cores, cpu_quota, idle_times

_GLANCE = 0.03
"""How long the cores are watched, to tell which are busy."""


def usable_cores() -> int:
    """The cores that this process may use, or fewer if a container's quota allows less time."""
    allowed, quota = len(allowed_cores()), cpu_quota()
    return allowed if quota is None else max(1, min(allowed, int(quota)))


def pin(count: int) -> list[socket.socket]:
    """Keep this process, and so its bots, on the cores that the fewest other tables use.

    The claims are abstract sockets, which every worker in this network namespace sees and which
    vanish with their process. They hold while the returned sockets are open.
    """
    if not hasattr(os, "sched_setaffinity"):
        return []
    allowed = allowed_cores()
    order = in_order_of_choice(allowed, _container()) if count < len(allowed) else allowed
    claims: dict[int, socket.socket] = {}
    for turn, core in itertools.product(range(1024), order):
        if len(claims) == min(count, len(allowed)):
            break
        if core not in claims:
            claim = socket.socket(socket.AF_UNIX)
            try:
                claim.bind(f"\0racehorse-arena/core-{core}/{turn}")
                claims[core] = claim
            except OSError:
                claim.close()
    with suppress(OSError):  # On a full disk, the first match says so.
        janitor.folder()  # Starts the janitor while it may still run elsewhere than at the table.
    with suppress(OSError):
        os.sched_setaffinity(0, claims or allowed)
    return list(claims.values())


def in_order_of_choice(cores: list[int], container: str) -> list[int]:
    """Idle cores first, from a place that differs among containers, which share no claims.

    Rotated and not shuffled, since neighbouring numbers are seldom threads of one real core.
    """
    first = int.from_bytes(sha256(os.fsencode(container)).digest()) % len(cores)
    before = idle_times()
    time.sleep(_GLANCE)
    after = idle_times()
    return sorted(
        cores[first:] + cores[:first],
        key=lambda core: after.get(core, 0) - before.get(core, 0) < _GLANCE / 2,
    )


def _container() -> str:
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/net').readlink()}"
    return socket.gethostname()
