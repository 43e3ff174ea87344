"""The check that every command of the tests must pass: no traceback of the arena's own."""

import pytest

from tests.conftest import make_arena
from tests.matches import take_turns
from tests.scripts import sdk_bot

RUN = ("run", "--matches", 1, "--workers", 1)
# No handler catches a BaseException, so the first worker dies. The match is played again, and the
# command succeeds.
KILLS_THE_FIRST_WORKER = """
def pass_gate():
    if "pools.worker" in str(sys.orig_argv) and not os.path.exists("died"):
        open("died", "w").close()
        raise BaseException
"""


def set_up_a_dying_worker(arena):
    arena.for_two()
    arena.write("game.py", take_turns(1) + KILLS_THE_FIRST_WORKER)
    arena.enter("sample:random", "sample:passive")


def test_a_workers_traceback_fails_a_command_that_succeeded(arena):
    set_up_a_dying_worker(arena)
    with pytest.raises(AssertionError, match=r"A traceback passes through .*pools/worker\.py"):
        arena(*RUN)


def test_a_traceback_of_a_started_command_fails_the_test_as_it_ends(tmp_path):
    fixture = make_arena(tmp_path / "league")
    arena = next(fixture)
    set_up_a_dying_worker(arena)
    run = arena.start(*RUN)
    run.communicate()
    assert run.returncode == 0
    with pytest.raises(AssertionError, match=r"A traceback passes through .*pools/worker\.py"):
        next(fixture, None)


def test_a_bots_own_traceback_is_allowed(arena):
    arena.for_two()
    # A helper named like a module of Python's makes the bot start through run_script.py.
    arena.write("mine/queue.py", "1 / 0")
    arena.write("mine/bot.py", sdk_bot("pass", "import queue"))
    errors = arena("submit", "mine", status=1).stderr
    assert "Traceback" in errors and "run_script.py" in errors
