"""Racehorse's decisions a second against another checkout's, in alternate games.

Run: python -m tests.benchmarks.against_release OTHER_CHECKOUT, which needs a .venv of its own.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

PAIRS = 200
# Each script plays a game for each line that it reads, and prints its CPU time so far. Both
# checkouts play the same games, so the ratio of their times is that of their decisions a second.
IN_PROCESS = """
import sys, time
from arena import play_local
from arena.games.racehorse import Racehorse
from sample_bots.passive import Passive
for seed, _ in enumerate(sys.stdin):
    play_local(Racehorse(), [Passive] * 5, seed=seed)
    print(time.process_time(), flush=True)
"""
SANDBOXED = f"""
import os, sys
from pathlib import Path
from arena.referee.match import play_match
from tests.benchmarks.tables import trivial_table
def tree_time(pid):
    tasks = list(Path(f"/proc/{{pid}}/task").iterdir())
    own = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9
    children = [child for task in tasks for child in (task / "children").read_text().split()]
    return own + sum(map(tree_time, children))
def game_ended():
    print(tree_time(os.getpid()), flush=True)
    sys.stdin.readline()
sys.stdin.readline()
assert not play_match(*trivial_table({PAIRS + 1}, legs=1), game_ended).faults
"""
# A batch's games end together, so this one plays a leg for each line, and times only its moves.
BATCHED = """
import sys
from tests.benchmarks.tables import decision_rate, trivial_table
table, seconds_a_decision = trivial_table(20, legs=1, batch=True), 0
for _ in sys.stdin:
    seconds_a_decision += 1 / decision_rate(*table)
    print(seconds_a_decision, flush=True)
"""
BATCHED_PAIRS = 25


def start(checkout, script):
    command = [checkout / ".venv/bin/python", "-B", "-c", script]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, stdin=pipe, stdout=pipe, text=True)


def game_times(player):
    """The CPU time of each game but the first, which includes the start."""
    before = None
    while True:
        print(file=player.stdin, flush=True)
        now = float(player.stdout.readline())
        if before is not None:
            yield now - before
        before = now


if __name__ == "__main__":
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    other = Path(sys.argv[1]).resolve()
    here = Path(__file__).parents[2]
    for label, script, count in (
        ("in process", IN_PROCESS, PAIRS),
        ("sandboxed, bots included", SANDBOXED, PAIRS),
        ("batched, by the wall clock", BATCHED, BATCHED_PAIRS),
    ):
        with start(other, script) as theirs, start(here, script) as ours:
            pairs = zip(range(count), game_times(theirs), game_times(ours), strict=False)
            low, median, high = statistics.quantiles([old / new for _, old, new in pairs])
            for player in (theirs, ours):
                player.communicate()
        print(f"{label}: {median:.3f} times as fast (quartiles {low:.3f} to {high:.3f})")
