"""A Python bot runs as `python bot.py` would, with the arena's own modules already compiled."""

import re

from arena.referee.match import play_match
from tests.matches import kinds, output, set_up, take_turns
from tests.scripts import sdk_bot

REPORTS_COMPILING = """import sys
sys.addaudithook(lambda event, args: event == "compile" and print("compiling", args[1]))
import helper, arena.games.racehorse
print(helper.WORD, __name__, sys.argv, sys.path[0] + "/bot.py" == __file__)
"""


def set_up_bot_with_helper(folder, before):
    bot = folder / "mine"
    bot.mkdir()
    (bot / "bot.py").write_text(sdk_bot("pass", before))
    (bot / "helper.py").write_text('WORD = "helped"')
    return set_up(folder, bot, take_turns(1), legs=2)


def test_no_leg_compiles_the_arena_and_the_stored_copy_is_unchanged(tmp_path):
    spec, host = set_up_bot_with_helper(tmp_path, REPORTS_COMPILING)
    result = play_match(spec, host)
    assert kinds(result) == []
    assert output(result).count("helped __main__ ['bot.py'] True") == 2
    compiled = [line for line in output(result).splitlines() if line.startswith("compiling")]
    assert any("helper" in line for line in compiled), "the audit hook saw nothing"
    assert not any("/arena/games/" in line for line in compiled)
    assert host.copies[0].holds(spec.bots[0])


def test_an_error_at_import_shows_only_the_bots_own_frames(tmp_path):
    result = play_match(*set_up_bot_with_helper(tmp_path, "1 / 0"))
    assert kinds(result) == ["crash"]
    assert "1 / 0" in result.faults[0].detail
    assert re.findall(r'File ".*/(.*)"', result.faults[0].detail) == ["bot.py"]
