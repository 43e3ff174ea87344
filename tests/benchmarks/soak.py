"""A field that is half misbehaving bots, with workers killed at random. Give the minutes."""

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
    *("spins", "sleeps", "crashes", "hogs_memory"),
    *("forks_for_ever", "burns_off_turn", "never_ends_a_message", "sends_garbage"),
)


def footprint(process):
    return process.memory_info().rss / 2**20, process.num_fds()


def main(minutes, folder):
    league, rng = League(folder), random.Random(1)
    scripts = [next(BOTS.glob(f"{name}*")) for name in (*GOOD_SCRIPTS, *BAD)]
    assert not any(each.error for each in league.submit(*GOOD, *scripts, check=False))
    command = [sys.executable, "-m", "arena", "-C", folder, "run", "--for", f"{minutes}m"]
    flags = ["--sandbox", "required", "--memory", "256MB", "--boards", "2"]
    with Path(folder, "run.log").open("w") as log:
        runner = psutil.Popen([*command, *flags], stdout=log, stderr=log)
    time.sleep(20)
    # One worker is spared, so that a leak would have the whole run to show in it.
    spared, kills, samples, seen = workers_of(runner)[0], 0, [], set()
    while runner.poll() is None:
        with suppress(psutil.Error):
            samples.append((*footprint(runner), *footprint(spared)))
            seen.update(bots_of(runner))
            if rng.random() < 1 / 60:
                next(each for each in workers_of(runner) if each != spared).kill()
                kills += 1
        time.sleep(0.25)
    cut_short = league.results().status()
    subprocess.run([*command[:5], "resume"], check=True, capture_output=True)

    results = league.results()
    status, faults = results.status(), results.faults()
    stored = {game.match for game in results.export()}
    print(f"exit status {runner.returncode}; {kills} workers killed")
    print(f"{cut_short.matches_done} matches in {minutes} minutes, {len(stored)} after resume")
    print(f"lost {status.matches_planned - len(stored)}, void {status.matches_void}")
    print("faults of well-behaved bots:", sum(fault.bot not in BAD for fault in faults))
    print("faults of the others:", dict(Counter(f.kind for f in faults if f.bot in BAD)))
    print("bot processes left:", sum(process.is_running() for process in seen))
    tenth = len(samples) // 10
    for name, part in (("first", samples[:tenth]), ("last", samples[-tenth - 8 : -8])):
        low, high = ([f(column) for column in zip(*part, strict=True)] for f in (min, max))
        for who, n in (("runner", 0), ("worker", 2)):
            memory, descriptors = f"{low[n]:.0f}-{high[n]:.0f}", f"{low[n + 1]}-{high[n + 1]}"
            print(f"{name} tenth, {who}: {memory} MB, {descriptors} descriptors")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float([*sys.argv, 20][1]), scratch)
