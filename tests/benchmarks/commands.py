"""Whole commands against another checkout's: a default match, and a duel of close bots.

Run: python -m tests.benchmarks.commands OTHER_CHECKOUT [match | duel]. It needs a .venv of its own.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.tables import show_ratios

HERE = Path(__file__).parents[2]
QUICK_SAMPLES = ("steady", "bold", "passive", "random")
REPEATS = 15
SEEDS = ("1", "2", "3")


def arena(checkout, folder, *arguments):
    """The seconds that the command takes, and what it prints."""
    command = [checkout / ".venv/bin/arena", *arguments]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - began, done.stdout


def match(checkout):
    with tempfile.TemporaryDirectory() as folder:
        samples = [f"sample:{name}" for name in QUICK_SAMPLES]
        arena(checkout, folder, "submit", "--no-check", *samples)
        return arena(checkout, folder, "run", "--matches", "1", "--seed", "1")[0]


def duel(checkout, seed, *flags):
    """The seconds and boards to a verdict between the checkout's `steady` and a changed copy."""
    with tempfile.TemporaryDirectory() as folder:
        text = (checkout / "sample_bots/steady.py").read_text()
        changed = text.replace("PITCHER_TRUMPS_FOR = 3", "PITCHER_TRUMPS_FOR = 4")
        assert changed != text
        Path(folder, "changed.py").write_text(changed)
        arguments = ("changed.py", "sample:steady", "--seed", seed, "--format", "json", *flags)
        seconds, output = arena(checkout, folder, "duel", *arguments)
    result = json.loads(output)
    print(f"  {seconds:.1f} s: {result['verdict']} after {result['boards']} boards", *flags)
    return seconds, result["boards"]


if __name__ == "__main__":
    other = Path(sys.argv[1]).resolve()
    parts = sys.argv[2:] or ["match", "duel"]
    if "match" in parts:
        old, new = zip(*[(match(other), match(HERE)) for _ in range(REPEATS)], strict=True)
        print(f"a match: {statistics.median(new):.1f} s against {statistics.median(old):.1f} s")
        print(show_ratios(old, new))
    if "duel" in parts:
        runs = [
            (duel(HERE, seed), duel(other, seed), duel(HERE, seed, "--in-process"))
            for seed in SEEDS
        ]
        sandboxed, (old_seconds, old_boards), in_process = np.mean(runs, axis=0)
        print(f"the other checkout: {old_seconds:.0f} s and {old_boards:.0f} boards")
        for label, (seconds, boards) in (("a duel", sandboxed), ("in process", in_process)):
            ratio = old_seconds / seconds
            print(f"{label}: {seconds:.0f} s and {boards:.0f} boards,", end=" ")
            print(f"ratio {ratio:.1f}, and {ratio * boards / old_boards:.1f} for each board")
