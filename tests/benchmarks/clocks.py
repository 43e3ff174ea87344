"""The clocks on an idle machine, on a busy one, and when the arena is stopped for a minute."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena import League
from arena.sandbox.machine import allowed_cores
from tests.matches import take_turns
from tests.processes import wait_for
from tests.scripts import BOTS

CORES = len(allowed_cores())


def league_of(folder, bot, moves):
    """The bot and `passive` in a game for two, with no bank. Each match has two games."""
    Path(folder, "game.py").write_text(take_turns(moves))
    settings = 'game = "game.py"\nboards = 1\nbank = "0"\nsandbox = "required"'
    Path(folder, "arena.toml").write_text(settings)
    league = League(folder)
    league.submit(BOTS / f"{bot}.py", "sample:passive", check=False)
    return league


def idle(folder, bot):
    """How soon after its 100 ms a bot that never answers is stopped."""
    faults = league_of(folder, bot, moves=1).run(matches=20, workers=1).faults()
    late = [fault.wall_ms - 100 for fault in faults]
    print(
        f"{bot}: stopped {min(late):.0f} to {max(late):.0f} ms after its limit, {len(late)} times"
    )


def busy(folder):
    """Whether a bot that uses half its time is timed out by four busy loops on each core."""
    command = [sys.executable, "-c", "while True: pass"]
    loops = [subprocess.Popen(command, start_new_session=True) for _ in range(4 * CORES)]
    try:
        results = league_of(folder, "uses_half_its_time", moves=250).run(matches=2)
    finally:
        for loop in loops:
            loop.kill()
    stats = results.stats("uses_half_its_time")
    print(f"{len(loops)} busy loops: {len(results.faults())} faults in {stats.moves} moves")


def stopped(folder):
    """Whether stopping the arena for a minute, as Ctrl-Z does, times anybody out."""
    league = league_of(folder, "uses_half_its_time", moves=50)
    command = [sys.executable, "-m", "arena", "-C", folder, "run", "--matches", "2"]
    run = subprocess.Popen(command, process_group=0, stdout=subprocess.DEVNULL)
    wait_for(league.tournaments)
    time.sleep(2)
    os.killpg(run.pid, signal.SIGSTOP)
    time.sleep(60)
    os.killpg(run.pid, signal.SIGCONT)
    print(f"stopped for a minute: exit {run.wait()}, {len(league.results().faults())} faults")


if __name__ == "__main__":
    for trial, *arguments in ((idle, "sleeps"), (idle, "spins"), (busy,), (stopped,)):
        with tempfile.TemporaryDirectory() as scratch:
            trial(scratch, *arguments)
