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

from tests.benchmarks.tables import show_ratios

HERE = Path(__file__).parents[2]
QUICK_SAMPLES = ("steady", "bold", "passive", "random")
REPEATS = 9


def arena(checkout, folder, *arguments):
    """The seconds that the command takes, and what it prints."""
    command, began = [checkout / ".venv/bin/arena", *arguments], time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - began, done.stdout


def match(checkout):
    with tempfile.TemporaryDirectory() as folder:
        samples = [f"sample:{name}" for name in QUICK_SAMPLES]
        arena(checkout, folder, "submit", "--no-check", *samples)
        return arena(checkout, folder, "run", "--matches", "1", "--seed", "1")[0]


def duel(checkout, *flags):
    """Each checkout plays its own `steady`, until its own rule gives a verdict."""
    with tempfile.TemporaryDirectory() as folder:
        text = (checkout / "sample_bots/steady.py").read_text()
        changed = text.replace("PITCHER_TRUMPS_FOR = 3", "PITCHER_TRUMPS_FOR = 4")
        assert changed != text
        Path(folder, "changed.py").write_text(changed)
        arguments = ("changed.py", "sample:steady", "--seed", "1", "--format", "json", *flags)
        seconds, output = arena(checkout, folder, "duel", *arguments)
    result = json.loads(output)
    print(f"  {seconds:.1f} s: {result['verdict']} after {result['boards']} boards", *flags)
    return seconds, seconds / result["boards"]


if __name__ == "__main__":
    other, parts = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["match", "duel"]
    if "match" in parts:
        old, new = zip(*[(match(other), match(HERE)) for _ in range(REPEATS)], strict=True)
        print(f"a match: {statistics.median(new):.1f} s against {statistics.median(old):.1f} s")
        print(show_ratios(old, new))
    if "duel" in parts:
        before, old = duel(HERE), duel(other)
        for label, new in (("a duel", before), ("in process", duel(HERE, "--in-process"))):
            print(f"{label}: ratio {old[0] / new[0]:.1f}, and {old[1] / new[1]:.1f} for each board")
