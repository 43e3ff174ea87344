"""Finds the arena's processes, and waits for things without fixed sleeps."""

import time
from contextlib import suppress

import psutil

from arena.sandbox.janitor import MARK


def wait_for(condition, seconds=60):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def _descendants(process, wanted):
    descendants = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if wanted(child):
                descendants.append(child)
    return descendants


def workers_of(process):
    return _descendants(
        process,
        lambda child: child.ppid() == process.pid and "pools.worker" in str(child.cmdline()),
    )


def bots_of(process):
    return _descendants(process, lambda child: MARK in child.environ())


def bots_under(folder):
    """The live bots of any arena whose temporary files are in `folder`."""
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARK, "").startswith(str(folder))
    ]
