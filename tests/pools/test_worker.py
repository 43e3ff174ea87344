"""A worker process: how it ends, and what it does about a stuck game or a damaged copy."""

import signal
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from arena.errors import ArenaError
from arena.model.match import MatchResult
from arena.pools.local import LocalPool, Worker
from arena.pools.pool import Cause
from arena.sandbox.janitor import MARK
from tests.matches import output, set_up, take_turns
from tests.processes import bots_of, bots_under, wait_for, workers_of
from tests.scripts import IMPATIENT, sdk_bot

STALLS_IN_A_FINALISER = """
def stall(self):
    open({marker!r}, "w").close()
    time.sleep(600)
def pass_gate():
    type("Litter", (), {{"__del__": stall}})()
"""


@contextmanager
def worker_playing(spec, host):
    with closing(Worker(lambda: host)) as worker:
        worker.start_match(spec)
        yield worker


def test_sigterm_ends_a_worker_and_its_bots_even_where_exceptions_are_ignored(tmp_path, capfd):
    marker = tmp_path / "stalled"
    game = take_turns(1) + STALLS_IN_A_FINALISER.format(marker=str(marker))
    spec, host = set_up(tmp_path, sdk_bot("pass"), game=game, sandbox="off")
    with worker_playing(spec, host) as worker:
        wait_for(marker.exists)
        [process] = workers_of(psutil.Process())
        [folder] = {Path(bot.environ()[MARK]).parent for bot in bots_of(process)}
        process.terminate()
        assert worker.receive().cause is Cause.LOST
    assert (bots_under(folder), folder.exists()) == ([], False)
    assert capfd.readouterr().err == ""


def outcome(worker):
    while isinstance(news := worker.receive(), int):
        pass
    return news


@pytest.mark.parametrize(
    ("loop", "call"),
    [
        ("while True: self.is_terminal()", "Stuck.apply (line"),
        ("while True: time.sleep(0.01)", "Stuck.apply (line"),
        ("sum(range(10 ** 18))", "a call to compiled code"),
    ],
)
def test_a_game_that_loops_fails_its_match_and_is_named(tmp_path, loop, call):
    stuck = f"class Stuck(Turns):\n    def apply(self, action):\n        {loop}\nTurns = Stuck"
    spec, host = set_up(tmp_path, sdk_bot("pass"), take_turns(1) + IMPATIENT + stuck)
    with worker_playing(spec, host) as worker:
        failure = outcome(worker)
    assert failure.cause is Cause.FAILED
    assert f"turns.py is stuck: {call}" in failure.reason


def test_a_slow_bot_a_long_game_and_a_stopped_arena_are_not_a_stuck_game(tmp_path):
    # Nearly all of the game's time is spent in `apply`, and the first call stops the worker.
    slow = """
def apply(self, action, real=Turns.apply):
    if self.left == 20:
        time.sleep(0.3)
        os.kill(os.getpid(), __import__("signal").SIGSTOP)
    time.sleep(0.07)
    real(self, action)
Turns.apply = apply
"""
    bot = sdk_bot("turn.view['left'] == 2 and time.sleep(1.5)", "import time")
    spec, host = set_up(tmp_path, bot, take_turns(10) + IMPATIENT + slow)
    with worker_playing(spec, host) as worker:
        [process] = wait_for(lambda: workers_of(psutil.Process()))
        wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
        time.sleep(1.5)
        process.send_signal(signal.SIGCONT)
        result = outcome(worker)
    assert isinstance(result, MatchResult) and not result.faults


def test_a_worker_keeps_no_working_copy_after_a_match(tmp_path):
    bot = sdk_bot("print(os.getcwd())", "import os")
    spec, host = set_up(tmp_path, bot, take_turns(1), sandbox="off")
    with worker_playing(spec, host) as worker:
        folder = Path(output(outcome(worker)).strip())
        wait_for(lambda: not folder.exists())


@pytest.mark.parametrize("harm", ["os.rename(COPIES, COPIES + '2')", "open(BOT, 'w').write('1/0')"])
def test_a_copy_damaged_in_mid_match_stops_the_run_and_faults_nobody(tmp_path, sandboxed, harm):
    game = f"""
import glob
COPIES = {str(tmp_path / "copies")!r}
[BOT] = glob.glob(COPIES + "/*/bot.py")
def pass_gate():
    if "pools.worker" in str(sys.orig_argv) and os.path.exists(BOT):
        {harm}
"""
    spec, host = set_up(tmp_path, sdk_bot("pass"), take_turns(1) + game, legs=2)
    with worker_playing(spec, host) as worker:
        failure = outcome(worker)
    assert failure.cause is Cause.FATAL and "copy of a bot" in failure.reason


def test_a_pool_whose_host_is_refused_leaves_no_worker():
    def refuse():
        wait_for(lambda: workers_of(psutil.Process()))
        raise ArenaError("A sandbox is required")

    with pytest.raises(ArenaError):
        LocalPool(refuse, 2)
    assert workers_of(psutil.Process()) == []
