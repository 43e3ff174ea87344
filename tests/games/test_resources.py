"""Games whose states hold a resource, and so cannot be copied and are slow to check."""

import logging
import os
import subprocess
import sys
import time

import pytest

from arena.games import catalog, conformance
from arena.games.watchdog import run_watched
from tests.conftest import QUICK
from tests.scripts import sdk_bot

HOLDS_A_LOCK = """
import os, sys, threading
from arena.games import Game, OpenActions, State
from engine import STEPS

class Held(State):
    def __init__(self): self.lock, self.said = threading.Lock(), []
    def current_player(self): return len(self.said) % 2
    def legal_actions(self): return OpenActions(0, lambda chance: 0, self.why_illegal)
    def why_illegal(self, action):
        fits = type(action) is int and 0 <= action <= len(self.said)
        return "" if fits else f"Say {len(self.said)} at most."
    def apply(self, action): self.said.append(action)
    def is_terminal(self): return len(self.said) == STEPS
    def view(self, seat): return {"said": len(self.said)}
    def payoffs(self): return [sum(self.said[0::2]), sum(self.said[1::2])]

class Holder(Game):
    name = "holder"
    def new_state(self, chance):
        if threading.current_thread().name == "game check":
            print("checking", file=sys.stderr)
        return Held()
"""


@pytest.fixture
def arena(arena):
    arena.write("game.py", HOLDS_A_LOCK)
    arena.write("modules/engine.py", "STEPS = 6")
    arena.environment["PYTHONPATH"] = str(arena.folder / "modules")
    arena.write("arena.toml", QUICK + 'game = "game.py"')
    arena.write("late.py", sdk_bot("if turn.view['said'] > 3: return 99"))
    return arena


def test_faults_are_reproduced_although_the_state_cannot_be_copied(arena):
    arena("submit", "--no-check", "late.py", "sample:random")
    arena("run", "--matches", 1)
    [fault, _] = arena.league.results().faults()
    assert f"Say {fault.move} at most." in arena("debug", fault.id).stdout
    arena("feedback", "--out", "out")
    assert (arena.folder / "out/late" / f"{fault.id}.fault").exists()


def test_a_pass_is_remembered_until_the_game_changes(arena):
    def is_checked(*arguments):
        return "checking" in arena(*arguments, typed="quit\n").stderr

    assert is_checked("play") and not (arena.folder / ".arena").exists()
    arena("submit", "--no-check", "sample:random")
    arena("check", "sample:random")
    assert not is_checked("play")
    arena.write("game.py", HOLDS_A_LOCK + "# Changed.")
    assert is_checked("play")
    arena.write("modules/engine.py", "STEPS = 10")
    assert is_checked("play")
    assert not is_checked("play")
    assert is_checked("games", "game.py")
    [passed] = (arena.folder / ".arena/passed_checks").iterdir()
    passed.write_text("[")
    assert is_checked("play")


def test_a_failure_is_not_remembered(arena):
    arena("submit", "--no-check", "sample:random")
    arena.write("game.py", HOLDS_A_LOCK.replace("return len(self.said) % 2", "return 7"))
    for _ in range(2):
        assert "fails its check" in arena("check", "late.py", status=2).stderr


def test_a_slow_check_says_how_far_it_has_got(monkeypatch, caplog):
    monkeypatch.setattr(conformance, "_FIRST_REPORT_SECONDS", 0)
    with caplog.at_level(logging.INFO, logger="arena"):
        conformance.check_game(catalog.find("dilemma")())
    assert "Checking the game dilemma, with" in caplog.text


@pytest.mark.parametrize("in_a_child", [False, True])
def test_waiting_for_a_core_is_not_taken_for_being_stuck(in_a_child):
    """The work needs a fifth of a second of a core, and gets a tenth of one."""
    core = {min(os.sched_getaffinity(0))}
    pinned = f"import os, time\nos.sched_setaffinity(0, {core})\n"
    computing = "began = time.thread_time()\nwhile time.thread_time() - began < 0.2: pass"

    def work():
        if in_a_child:
            subprocess.run([sys.executable, "-S", "-c", f"{pinned}os.nice(10)\n{computing}"])
        else:
            exec(f"{pinned}os.nice(10)\n{computing}", {})  # On Linux, both apply to this thread.

    hog = subprocess.Popen([sys.executable, "-S", "-c", f"{pinned}while True: pass"])
    try:
        began = time.monotonic()
        run_watched(work, progress=lambda: None, seconds=1)
        assert time.monotonic() - began > 1
    finally:
        hog.kill()
        hog.wait()
