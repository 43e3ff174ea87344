"""Who pays for which time. These compare charges, which a busy machine does not change."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from arena.sandbox import meter
from tests.matches import kinds, output, play
from tests.scripts import BOTS, sdk_bot

linux = pytest.mark.skipif(sys.platform != "linux", reason="waits for a core are known on Linux")
BURN = """
import os, threading, time
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""


@contextmanager
def one_core(busy_loops=0):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    loop = [sys.executable, "-c", "while True: pass"]
    loops = [subprocess.Popen(loop, start_new_session=True) for _ in range(busy_loops)]
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
        for each in loops:
            each.kill()
            each.wait()


def test_a_spinning_bot_is_stopped_once_it_has_had_its_time(tmp_path):
    result = play(tmp_path, BOTS / "spins.py", move_time=0.2, bank=0.1)
    assert kinds(result) == ["timeout"]
    timing = result.faults[0].timing
    assert timing.cpu > 0.2 and timing.wall >= 0.3
    assert "waiting for a core" in result.faults[0].detail


def test_a_late_reply_is_a_timeout_and_is_not_played(tmp_path):
    result = play(
        tmp_path, sdk_bot("time.sleep(5); return 1", "import time"), move_time=0.1, bank=0
    )
    assert kinds(result) == ["timeout"]
    assert result.faults[0].timing.cpu < 0.05
    assert result.games[0].payoffs[0] == 0


def test_long_moves_draw_on_the_bank_until_it_is_spent(tmp_path):
    bot = sdk_bot("print(turn.bank_ms); burn(0.25)", BURN)
    result = play(tmp_path, bot, moves=20, move_time=0.1, bank=0.4)
    banks = list(map(int, output(result).split()))
    assert kinds(result) == ["timeout"]
    assert banks[0] == 400 and len(banks) > 1
    assert banks == sorted(set(banks), reverse=True)
    assert [bank for _, bank in result.faults[0].banks] == banks[1:]


def test_starting_costs_no_move_time(tmp_path):
    bot = sdk_bot("pass", BURN + "burn(0.3)\nBot.start = lambda *_: burn(0.3)")
    assert kinds(play(tmp_path, bot, move_time=0.1, bank=0)) == []


def test_hello_and_ready_share_the_start_time(tmp_path):
    bot = sdk_bot("pass", BURN + "burn(0.6)\nBot.start = lambda *_: burn(0.6)")
    assert kinds(play(tmp_path, bot, boards=2, start_time=1.5)) == ["start"]


def test_a_silent_bot_is_a_start_fault(tmp_path):
    result = play(tmp_path, "import time\ntime.sleep(3600)\n", start_time=1)
    assert (kinds(result), result.faults[0].message) == (["start"], 0)


@linux
def test_a_busy_machine_times_nobody_out(tmp_path):
    with one_core(busy_loops=4):
        result = play(tmp_path, BOTS / "uses_half_its_time.py", moves=20, move_time=0.05, bank=0)
    assert kinds(result) == []


@linux
@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=burn, args=(3600,), daemon=True).start()",
        "os.fork() or (os.setsid(), burn(3600))",
    ],
)
def test_computing_off_turn_is_paid_for_by_the_bot_that_does_it(tmp_path, start):
    bot = sdk_bot(f"if turn.view['left'] == 10: {start}", BURN)
    slow = sdk_bot("burn(0.04)", BURN + "Bot.end = lambda *_: burn(1.5)")
    with one_core():
        result = play(tmp_path, bot, slow, boards=2, move_time=0.08, bank=0.05)
    assert kinds(result) == ["timeout"]


@linux
def test_pondering_within_the_unspent_move_time_is_free(tmp_path):
    # From 3.12, Python prints a warning when a process with threads forks.
    quiet = BURN + "import warnings; warnings.simplefilter('ignore')"
    bot = sdk_bot("print(turn.bank_ms); os.fork() or (burn(0.05), os._exit(0))", quiet)
    result = play(tmp_path, bot, sdk_bot("burn(0.05)", BURN), move_time=0.5, bank=0.1)
    assert (kinds(result), set(output(result).split())) == ([], {"100"})


@pytest.mark.parametrize(
    ("bot", "expected"),
    [("raw_req", []), ("spins", ["timeout"]), ("sleeps", ["timeout"]), ("hogs_memory", ["memory"])],
)
def test_a_system_without_linux_calls_still_plays(tmp_path, monkeypatch, bot, expected):
    monkeypatch.setattr(meter, "_read", lambda path: b"")
    for name in ("sched_getaffinity", "sched_setaffinity", "pidfd_open"):
        monkeypatch.delattr(os, name, raising=False)
    move_time = 1 if expected == ["timeout"] else 20
    result = play(
        tmp_path, BOTS / f"{bot}.py", sandbox="off", move_time=move_time, bank=0, memory=128 << 20
    )
    assert kinds(result) == expected
