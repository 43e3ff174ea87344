"""Python bots that play inside the referee's process."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

from arena import InputError
from arena.players import in_process
from arena.referee.match import play_match
from tests.matches import kinds, output, set_up, take_turns
from tests.scripts import BOTS, batch_bot, sdk_bot


def play(folder, bot, rival=None, **options):
    spec, host = set_up(folder, bot, take_turns(2), rival, **options)
    return play_match(replace(spec, in_process=True), host)


def with_helpers(folder, name, move):
    (bot := folder / name).mkdir()
    body = "import helper\nhelper.calls += 1\nprint(helper.calls, queue.MOVE)\nreturn helper.MOVE"
    (bot / "bot.py").write_text(sdk_bot(body, "import queue") + "print('after the last game')")
    (bot / "helper.py").write_text("calls, MOVE = 0, int(open('move.txt').read())")
    (bot / "queue.py").write_text(f"MOVE = {move}")
    (bot / "move.txt").write_text(str(move))
    return bot


def test_each_bot_has_its_own_modules_folder_and_output_anew_at_each_leg(tmp_path, capfd):
    before = Path.cwd(), list(sys.path), sys.modules["queue"], sys.modules["__main__"]
    result = play(tmp_path, with_helpers(tmp_path, "a", 1), with_helpers(tmp_path, "b", 0), legs=2)
    assert (kinds(result), result.scores(1)) == ([], [[2, 0]])
    assert (output(result, 0), output(result, 1)) == ("1 1\n2 1\n" * 2, "1 0\n2 0\n" * 2)
    assert before == (Path.cwd(), sys.path, sys.modules["queue"], sys.modules["__main__"])
    assert "helper" not in sys.modules
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize(
    ("body", "before", "faults", "words"),
    [
        ("turn.legal.append(7); turn.view.clear(); return 7", "", ["illegal"] * 2, "played 7"),
        ("input()", "", ["error"] * 2, "EOFError"),
        ("exit(3)", "from sys import exit", ["crash"], "exit(3)"),
        ("raise MemoryError", "", ["memory"], "out of memory"),
        ("while True: pass", "", ["timeout"], "while True: pass"),
        ("pass", "1 / 0", ["crash"], "ZeroDivisionError"),
        ("pass", "run = print", ["start"], "must call run(MyBot)"),
    ],
)
def test_what_a_bot_does_wrong_is_its_own_fault(tmp_path, monkeypatch, body, before, faults, words):
    if faults == ["timeout"]:
        monkeypatch.setattr(in_process, "patience", lambda allowance: 0.5 * allowance)
    result = play(tmp_path, sdk_bot(body, before), move_time=1, bank=0)
    assert kinds(result) == faults
    assert words in result.faults[0].detail


ANSWERS = """
import numpy
class Broken:
    def tolist(self): raise RuntimeError("no list")
answers = iter([
    1, numpy.int64(1), True, 7, "1", "\\ud800", "x" * 70_000, 1 << 70, 10 ** 5000,
    None, {1}, Broken()
])
"""


def test_a_batch_is_judged_as_it_would_be_over_a_socket(tmp_path):
    bot = batch_bot("return next(answers)", ANSWERS)
    spec, host = set_up(tmp_path, bot, take_turns(1), boards=12)
    sandboxed, without_socket = (
        play_match(spec, host),
        play_match(replace(spec, in_process=True), host),
    )
    assert without_socket.games == sandboxed.games
    assert [game.payoffs[0] for game in without_socket.games] == [1, 1] + [0] * 10
    expected = ["illegal"] * 3 + ["error", "protocol"] + ["error"] * 2 + ["illegal"] + ["error"] * 2
    assert kinds(without_socket) == kinds(sandboxed) == expected
    assert "no list" in without_socket.faults[-1].detail


@pytest.mark.parametrize("without_socket", [False, True])
def test_a_list_that_a_bot_returns_again_is_read_each_time(tmp_path, without_socket):
    bot = batch_bot("same[0] += 1; return same", "same = [1]")
    spec, host = set_up(tmp_path, bot, take_turns(1), boards=2)
    result = play_match(replace(spec, in_process=without_socket), host)
    assert [fault.answer for fault in result.faults] == ["[2]", "[3]"]


def test_other_bots_a_cluster_and_a_required_sandbox_are_refused(arena):
    arena.for_two()
    for bot, options, reason in [
        ("sample:javascript", {}, "not run by Python"),
        (BOTS / "raw_req.py", {}, "does not import `protocol`"),
        ("sample:random", {"cluster": "tcp://127.0.0.1:1"}, "Leave out --cluster"),
        ("sample:random", {"sandbox": "required"}, "A sandbox is required"),
    ]:
        with pytest.raises(InputError, match=reason):
            arena.league.duel(bot, "sample:passive", in_process=True, **options)


def test_a_gauntlet_says_how_it_plays_and_resumes_in_the_same_way(arena):
    arena.for_two()
    body = "assert not sys.flags.hash_randomization; print('noise'); return 1"
    arena.write("a.py", sdk_bot(body, "import sys"))
    arena.enter("a.py", "sample:random")
    done = arena("gauntlet", "--in-process", "--for", "0.001s", "--best", "--margin", "2")
    assert "no sandbox and no clock" in done.stderr
    with pytest.raises(InputError, match="A sandbox is required"):
        arena.league.resume(tournament=1, sandbox="required")
    done = arena("resume", "--tournament", "1", "--workers", "1", "--sandbox", "auto")
    assert "no sandbox and no clock" in done.stderr
    assert "noise" not in done.stdout + done.stderr
    assert "noise" in arena.read("logs", "a", "--tournament", "1")


def test_a_bot_cannot_end_or_hang_the_command(arena):
    arena.for_two()
    flags = ("sample:passive", "--in-process", "--workers", "1")
    arena.write("ends.py", sdk_bot("os._exit(9)", "import os"))
    assert "without --in-process" in arena("duel", "ends.py", *flags, status=1).stderr
    arena.write("hangs.py", sdk_bot("sum(range(10**15))"))
    assert arena.json("duel", "hangs.py", *flags, "--for", "3s")["verdict"] == "undecided"
