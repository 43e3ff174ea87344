"""Bots are compiled once, and only ever play the code of their own files."""

import sys
from dataclasses import replace

from arena.bots.python.bytecode import with_bytecode
from arena.model.limits import Caps
from arena.players.running import RunningBot
from arena.referee.match import play_match
from tests.matches import kinds, output, set_up, take_turns
from tests.scripts import sdk_bot

PADDING = "#" * 3000 + "\n"
WATCHES = f"""import sys
{PADDING}
sys.addaudithook(lambda event, args: event == "compile" and print("compiling", args[1]))
import helper, arena.games.racehorse
print(helper.WORD, __name__, sys.argv, sys.path[0] + "/bot.py" == __file__)
"""


def with_helper(folder, before=WATCHES):
    (bot := folder / "mine").mkdir()
    (bot / "bot.py").write_text(sdk_bot("pass", before))
    (bot / "helper.py").write_text('WORD = "old"')
    return set_up(folder, bot, take_turns(1), legs=2)


def test_no_leg_compiles_the_bot_or_the_arena_and_the_stored_copy_is_unchanged(tmp_path):
    spec, host = with_helper(tmp_path)
    result = play_match(spec, host)
    assert kinds(result) == []
    assert output(result).count("old __main__ ['bot.py'] True") == 2
    compiled = [line for line in output(result).splitlines() if line.startswith("compiling")]
    assert not [line for line in compiled if "helper" in line or "/arena/games/" in line]
    assert host.copies[0].holds(spec.bots[0])


def test_bytecode_is_not_used_for_other_text(tmp_path):
    spec, host = with_helper(tmp_path, f"{WATCHES}sys.exit()")
    program = with_bytecode(host.program(spec.bots[0]), host.sandbox)
    assert program.bytecode
    (program.folder / "helper.py").write_text('WORD = "new"')
    bot = RunningBot(program, host.sandbox, Caps(1 << 30))
    bot.process.wait(60)
    bot.stop()
    assert b"new __main__" in bot.process.output.data()
    other = replace(program, run=(sys.executable, "-m", "bot"), bytecode=b"")
    assert with_bytecode(other, host.sandbox) == other


def test_an_error_at_import_shows_only_the_bots_own_frames(tmp_path):
    result = play_match(*with_helper(tmp_path, f"{PADDING}1 / 0"))
    assert kinds(result) == ["crash"]
    assert "1 / 0" in result.faults[0].detail
    assert "run_compiled" not in result.faults[0].detail
