"""`arena leaderboard` on 100,000 boards against 1,000. Give a folder to keep the leagues in."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.leagues import synthetic_league

BOTS = 30
REPEATS = 9


def seconds(folder):
    """Time one `arena leaderboard` in that league."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "arena", "-C", folder, "leaderboard"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        for boards in (1_000, 100_000):
            if not (root / str(boards)).exists():
                synthetic_league(root / str(boards), BOTS, boards // 5, rules={"hands": 1})
        pairs = [(seconds(root / "100000"), seconds(root / "1000")) for _ in range(REPEATS)]
    big, small = map(statistics.median, zip(*pairs, strict=True))
    print(f"100,000 boards {big:.2f} s, 1,000 boards {small:.2f} s, ratio {big / small:.2f}")
