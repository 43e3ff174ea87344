"""A field that is half misbehaving bots, with workers killed at random.

Run: python -m tests.benchmarks.soak [MINUTES], by default 20.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from arena import League
from tests.processes import bots_of, workers_of
from tests.scripts import BOTS

GOOD = ("sample:random", "sample:passive", "sample:steady", "sample:bold")
GOOD_SCRIPTS = ("raw_req", "raw_stdio", "chatters", "thinks_a_little")
BAD = (
    "spins",
    "sleeps",
    "crashes",
    "hogs_memory",
    "forks_for_ever",
    "burns_off_turn",
    "never_ends_a_message",
    "sends_garbage",
)


def footprint(process):
    """Its megabytes of memory, and its open descriptors."""
    return process.memory_info().rss / 2**20, process.num_fds()


def main(minutes, folder):
    league = League(folder)
    rng = random.Random(1)
    scripts = [next(BOTS.glob(f"{name}*")) for name in (*GOOD_SCRIPTS, *BAD)]
    assert not any(submission.error for submission in league.submit(*GOOD, *scripts, check=False))
    arena = [sys.executable, "-m", "arena", "-C", folder]
    command = [*arena, "run", "--for", f"{minutes}m"]
    flags = ["--sandbox", "required", "--memory", "256MB", "--boards", "2"]
    with Path(folder, "run.log").open("w") as log:
        runner = psutil.Popen([*command, *flags], stdout=log, stderr=log)
    time.sleep(20)
    # One worker is spared, so that a leak would have the whole run to show in it.
    spared = workers_of(runner)[0]
    kills = 0
    samples = {"runner": [], "worker": []}
    seen = set()
    while runner.poll() is None:
        with suppress(psutil.Error):
            samples["runner"].append(footprint(runner))
            samples["worker"].append(footprint(spared))
            seen.update(bots_of(runner))
            if rng.random() < 1 / 60:
                next(worker for worker in workers_of(runner) if worker != spared).kill()
                kills += 1
        time.sleep(0.25)
    cut_short = league.results().status()
    subprocess.run([*arena, "resume"], check=True, capture_output=True)

    results = league.results()
    status, faults = results.status(), results.faults()
    stored = {game.match for game in results.export()}
    print(f"exit status {runner.returncode}; {kills} workers killed")
    print(f"{cut_short.matches_done} matches in {minutes} minutes, {len(stored)} after resume")
    print(f"lost {status.matches_planned - len(stored)}, void {status.matches_void}")
    print("faults of well-behaved bots:", sum(fault.bot not in BAD for fault in faults))
    print(
        "faults of the others:", dict(Counter(fault.kind for fault in faults if fault.bot in BAD))
    )
    print("bot processes left:", sum(process.is_running() for process in seen))
    for who, footprints in samples.items():
        tenth = len(footprints) // 10
        in_play = footprints[:-8]  # In the last two seconds, the run was closing down.
        for name, part in (("first", in_play[:tenth]), ("last", in_play[-tenth:])):
            memory, descriptors = zip(*part, strict=True)
            print(
                f"{name} tenth, {who}: {min(memory):.0f}-{max(memory):.0f} MB,"
                f" {min(descriptors)}-{max(descriptors)} descriptors"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float(sys.argv[1]) if sys.argv[1:] else 20, scratch)
