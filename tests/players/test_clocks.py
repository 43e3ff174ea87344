"""Who pays for which time. These compare charges, which a busy machine does not change."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest

from arena.players import clock, leg
from arena.referee.match import play_match
from arena.sandbox import meter
from tests.matches import kinds, output, play, set_up, take_turns
from tests.players.simulated_time import LAUNCH, SleepingMeter, simulate_sleeps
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
    """Keep the test and its bots on one core, with that many other processes competing for it."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    loop = [sys.executable, "-c", "while True: pass"]
    loops = [subprocess.Popen(loop, start_new_session=True) for _ in range(busy_loops)]
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
        for process in loops:
            process.kill()
            process.wait()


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


@pytest.fixture
def in_step(monkeypatch):
    """Patrols measure but cannot charge, as when a bot makes each one fall within an answer."""

    def measure(self):
        for player in self._players:
            player.bot.meter.usage()

    monkeypatch.setattr(leg.LegPlayers, "patrol", measure)


@linux
def test_computing_before_the_clock_is_first_read_is_paid_for(tmp_path, in_step):
    bot = sdk_bot("burn(0.043)", BURN)  # Within the move time, if the first 4 ms were free.
    result = play(tmp_path, bot, moves=60, move_time=0.04, bank=0.02)
    assert kinds(result) == ["timeout"]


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
def test_every_bot_waits_for_its_turn_on_a_core_and_the_referee_does_not(tmp_path):
    bot = sdk_bot("assert os.sched_getscheduler(0) == os.SCHED_BATCH", "import os")
    assert kinds(play(tmp_path, bot, bot)) == []
    assert os.sched_getscheduler(0) == os.SCHED_OTHER


@linux
def test_a_busy_machine_times_nobody_out(tmp_path):
    with one_core(busy_loops=4):
        result = play(tmp_path, BOTS / "uses_half_its_time.py", moves=20, move_time=0.05, bank=0)
    assert kinds(result) == []


CROWD = """
def wake(period):
    while True:
        time.sleep(period - time.monotonic() % period)
def crowd(period=0.3):
    for _ in range(110):
        threading.Thread(target=wake, args=(period,), daemon=True).start()
def briefly(work, *arguments):
    thread = threading.Thread(target=work, args=arguments)
    thread.start()
    thread.join()
def in_a_child(work, *arguments):
    os.waitpid(os.fork() or (work(*arguments), os._exit(0)), 0)
def wait(idle=lambda: None):
    until = time.monotonic() + 5
    while time.monotonic() < until:
        idle()
def lowly():
    os.nice(19)
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
"""


@linux
@pytest.mark.parametrize(
    ("start", "body", "busy_loops"),
    [
        ("crowd()", "time.sleep(3)", 0),
        ("crowd()", "time.sleep(3)", 1),
        ("os.fork() or (crowd(), time.sleep(600))", "time.sleep(3)", 0),
        ("", "wait(lambda: (briefly(int), time.sleep(0.05)))", 0),
        ("", "wait(os.sched_yield)", 1),
        ("lowly()", "wait()", 1),
        (
            "os.mkfifo('/tmp/never')",
            "os.posix_spawn('/bin/true', ['true'], {},"
            " file_actions=[(os.POSIX_SPAWN_OPEN, 0, '/tmp/never', os.O_RDONLY, 0)])",
            0,
        ),
    ],
    ids=["threads", "threads, busy", "a child's", "brief threads", "yield", "nice", "vfork"],
)
def test_waiting_that_a_bot_causes_buys_it_nothing(tmp_path, sandboxed, start, body, busy_loops):
    bot = sdk_bot(body, BURN + CROWD + start)
    with one_core(busy_loops):
        result = play(tmp_path, bot, moves=1, move_time=0.1, bank=0)
    assert kinds(result) == ["timeout"]
    assert result.faults[0].timing.wall < 10


@linux
@pytest.mark.parametrize("helper", ["briefly", "in_a_child"])
def test_a_busy_machine_is_not_charged_to_brief_threads_or_children(tmp_path, helper):
    body = f"{helper}(burn, 0.02); {helper}(burn, 0.02); time.sleep(0.02)"
    with one_core(busy_loops=4):
        result = play(tmp_path, sdk_bot(body, BURN + CROWD), moves=2, move_time=0.15, bank=0)
    assert kinds(result) == []


class AwakeForTheReadings(meter.Meter):
    """A bot that uses no CPU time, and whose threads' waits add up to more than the wall time."""

    def is_running(self):
        return True

    def _measure(self):
        return meter.Usage(0, 0, 110)

    def demand(self):
        return meter.Demand(100 * clock.time.monotonic(), {})


@pytest.mark.parametrize(
    ("idle_share", "quota", "charge"), [(1, None, 1), (0, None, 0), (1, 0.5, 0)]
)
def test_an_idle_core_proves_that_the_bot_sleeps(monkeypatch, idle_share, quota, charge):
    now = 0
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(clock, "allowed_cores", lambda: [3])
    monkeypatch.setattr(clock, "idle_times", lambda: {2: now, 3: now * idle_share})
    monkeypatch.setattr(clock, "cpu_quota", lambda: quota)
    watch = clock.Stopwatch(AwakeForTheReadings(), clock.Pulse(), 1, 0)
    for _ in range(100):
        now += 0.01
        charged = watch.read(asleep=False, answered=False)
    assert charged == pytest.approx(charge, abs=0.02)


@linux
def test_with_four_cores_one_thread_pays_a_quarter_of_its_cpu_time(tmp_path):
    bot = sdk_bot("print(turn.bank_ms); turn.view['left'] > 2 and burn(0.3)", BURN)
    spec, host = set_up(tmp_path, bot, take_turns(4), move_time=0.025, bank=1)
    banks = list(map(int, output(play_match(spec, replace(host, cores=4))).split()))
    charges = [25 + before - after for before, after in pairwise(banks)]
    assert charges == pytest.approx([75] * 3, abs=15)


@pytest.mark.parametrize("slow", [0, 1])
def test_each_bot_is_timed_to_its_own_hello(tmp_path, monkeypatch, slow):
    quick = 1 - slow
    before_hello, before_move = [0, 0], [0, 0]
    before_hello[slow] = 2
    before_move[quick] = 0.05
    simulate_sleeps(monkeypatch, before_hello, before_move)
    spent = play(tmp_path, sdk_bot("pass"), sdk_bot("pass"), moves=5).time_spent
    # The referee may take up to 20 ms to notice a hello.
    assert spent[slow].starting == pytest.approx(LAUNCH + 2, abs=0.021)
    assert spent[quick].starting == pytest.approx(LAUNCH, abs=0.021)
    assert spent[quick].moving == pytest.approx(5 * 0.05)
    assert spent[slow].legs == spent[slow].legs_charged == 1
    assert spent[slow].start_charged == pytest.approx(LAUNCH + 2, abs=0.1)


@pytest.mark.parametrize("sleeps", [(60, 1.8), (1.8, 60)])
def test_a_slow_starter_gives_the_other_bot_no_more_start_time(tmp_path, monkeypatch, sleeps):
    simulate_sleeps(monkeypatch, before_hello=sleeps)
    result = play(tmp_path, sdk_bot("pass"), sdk_bot("pass"), start_time=1)
    assert [(fault.position, fault.kind) for fault in result.faults] == [(0, "start"), (1, "start")]
    assert all(spent.starting >= 1 for spent in result.time_spent)
    assert all(spent.start_charged >= 1 for spent in result.time_spent)


def test_the_start_time_charged_leaves_out_the_wait_for_a_core(tmp_path, monkeypatch):
    simulate_sleeps(monkeypatch, before_hello=(5, 0))
    # It never sleeps and never computes, so all its time is spent waiting for a core.
    monkeypatch.setattr(SleepingMeter, "is_running", lambda _: True)
    result = play(tmp_path, sdk_bot("pass"), sdk_bot("pass"), start_time=1)
    spent = result.time_spent[0]
    assert (kinds(result), spent.starting > 5, spent.start_charged) == ([], True, 0)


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
@pytest.mark.parametrize(
    ("move", "hook"), [("time.sleep(0.1)", ""), ("", "Bot.start = lambda *_: time.sleep(0.3)")]
)
def test_any_timed_answer_settles_what_was_computed_off_turn(tmp_path, in_step, move, hook):
    bot = sdk_bot(f"{move}\nos.fork() or burn(3600)", BURN + hook)
    slow = sdk_bot("pass", BURN + "Bot.end = lambda *_: burn(1.5)")
    with one_core():
        result = play(tmp_path, bot, slow, moves=1, boards=3, move_time=0.2, bank=0.05)
    assert kinds(result) == ["timeout"]
    assert "off turn" in result.faults[0].detail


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
