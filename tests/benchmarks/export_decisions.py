"""The time and the memory of `arena export --decisions`, on some games and on ten times as many.

Run: python -m tests.benchmarks.export_decisions [MATCHES]
"""

import subprocess
import sys
import tempfile

from tests.leagues import synthetic_league

# It reports its own peak, since that of a child process counts the memory of its parent too.
EXPORT = """
import sys, time
from pathlib import Path
from arena.cli.app import run
began = time.process_time()
try:
    run()
finally:
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(time.process_time() - began, peak, file=sys.stderr)
"""


def measure(matches):
    """The number of decisions, the export's CPU seconds without its start, and its peak in MB."""
    with tempfile.TemporaryDirectory() as folder:
        synthetic_league(folder, bots=10, matches=matches, boards=2)
        command = [sys.executable, "-c", EXPORT, "-C", folder, "export", "--decisions"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
            decisions = sum(1 for _ in export.stdout)
            seconds, kilobytes = map(float, export.stderr.read().split())
    return decisions, seconds, kilobytes / 1024


if __name__ == "__main__":
    matches = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    small, large = measure(matches), measure(10 * matches)
    for decisions, seconds, megabytes in (small, large):
        print(f"{decisions:,} decisions in {seconds:.1f} s, with {megabytes:.1f} MB at most")
    print(
        f"{large[1] / small[1]:.1f} times the time, and {large[2] / small[2]:.2f} times the memory"
    )
