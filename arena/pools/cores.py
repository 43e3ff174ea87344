"""How many tables this machine can hold, and which cores each one gets."""

import itertools
import os
import socket
import time
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from arena.sandbox.machine import allowed_cores, cpu_quota, idle_times

_GLANCE = 0.03
"""How long the cores are watched, to tell which are busy."""
_MOST_TABLES_ON_A_CORE = 1024


def usable_cores() -> int:
    """The cores that this process may use, or fewer if a container's quota allows less time."""
    allowed, quota = len(allowed_cores()), cpu_quota()
    return allowed if quota is None else max(1, min(allowed, int(quota)))


def claim_cores(count: int) -> dict[int, socket.socket]:
    """Choose the cores that the fewest other tables use, and return a claim on each.

    A claim is an abstract socket, which every worker in this network namespace sees. It holds until
    it is closed or its process ends. A system that cannot pin processes gives no claims.
    """
    if not hasattr(os, "sched_setaffinity"):
        return {}
    allowed = allowed_cores()
    order = in_order_of_choice(allowed, _container()) if count < len(allowed) else allowed
    claims: dict[int, socket.socket] = {}
    # Try to be the first table on some core, then the second, and so on.
    for tables_before, core in itertools.product(range(_MOST_TABLES_ON_A_CORE), order):
        if len(claims) == min(count, len(allowed)):
            break
        if core not in claims:
            claim = socket.socket(socket.AF_UNIX)
            try:
                claim.bind(f"\0racehorse-arena/core-{core}/{tables_before}")
                claims[core] = claim
            except OSError:
                claim.close()
    return claims


def pin(cores: Collection[int]) -> None:
    """Keep this process, and all that it starts from now on, on these cores, if there are any."""
    if cores:
        with suppress(OSError):
            os.sched_setaffinity(0, cores)


def in_order_of_choice(cores: list[int], container: str) -> list[int]:
    """The cores in the order in which to try them: the idle ones first.

    Containers cannot see each other's claims, so each begins at a different core. The list is
    rotated and not shuffled, since neighbouring numbers are seldom threads of one real core.
    """
    first = int.from_bytes(sha256(os.fsencode(container)).digest()) % len(cores)
    before = idle_times()
    time.sleep(_GLANCE)
    after = idle_times()

    def is_busy(core: int) -> bool:
        return after.get(core, 0) - before.get(core, 0) < _GLANCE / 2

    return sorted(cores[first:] + cores[:first], key=is_busy)


def _container() -> str:
    """A name that tells this container from the others on the machine."""
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/net').readlink()}"
    return socket.gethostname()
