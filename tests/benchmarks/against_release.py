"""Racehorse's decisions a second in one process, against another checkout's, by CPU time.

Run: python -m tests.benchmarks.against_release PATH/TO/THE/OTHER/python
"""

import statistics
import subprocess
import sys
import tempfile

PAIRS = 200
# Both play the very same game, so the ratio of their times is that of their decisions a second.
PLAYER = """
import importlib, sys, time
from arena import play_local
from arena.games.racehorse import Racehorse
for line in sys.stdin:
    bot = getattr(importlib.import_module("sample_bots." + line.strip()), line.strip().title())
    began = time.process_time()
    play_local(Racehorse(), [bot] * 5, seed=1)
    print(time.process_time() - began, flush=True)
"""


def seconds(player, bot):
    print(bot, file=player.stdin, flush=True)
    return float(player.stdout.readline())


if __name__ == "__main__":
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Started outside this checkout, so that each imports its own installation.
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.argv[1], "-c", PLAYER], cwd=folder, **pipes) as theirs,
        subprocess.Popen([sys.executable, "-c", PLAYER], cwd=folder, **pipes) as ours,
    ):
        for bot in ("passive", "random", "steady"):
            ratios = [seconds(theirs, bot) / seconds(ours, bot) for _ in range(PAIRS)]
            low, median, high = statistics.quantiles(ratios)
            print(f"{bot}: {median:.3f} times as fast (quartiles {low:.3f} to {high:.3f})")
