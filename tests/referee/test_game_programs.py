"""One match of a game program: its wire, its failures, and its bots' faults and clocks."""

import os
import re
from contextlib import closing
from pathlib import Path

import pytest

from arena.model.transcript import Transcript
from arena.players.lines.channel import LineChannel, lines_message
from arena.referee.programs import match as relayed
from arena.referee.programs.payoffs import place_payoffs
from arena.referee.programs.running_game import ProgramError
from tests.conftest import need
from tests.matches import kinds, output
from tests.programs import ECHO, answers, play

ONE_TURN_EACH = "finish(*[1 if ask(seat) else -1 for seat in (0, 1)])"
SPIN = """import time
def spin(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until: pass
"""


def test_each_board_has_its_own_seed_which_both_legs_share(tmp_path):
    script = "ask(0, ' '.join(init)); finish(2, 1)"
    toml = '[rules]\nSIZE = 9\nfog = true\nmap = "two words"'
    result = play(tmp_path, script, toml=toml, boards=2, legs=2)
    told = [answers(result, game)[0][0] for game in range(4)]
    assert re.fullmatch(r"2 seed=-?\d{1,19} SIZE=9 fog=true map=two words", told[0])
    assert told[:2] == told[2:] and told[0] != told[1]
    assert [game.positions for game in result.games] == [(0, 1), (0, 1), (1, 0), (1, 0)]
    assert result.scores(units=1) == [[0, 0], [0, 0]]


def test_the_whole_of_codingames_wire_is_understood(tmp_path):
    script = """
send("MONITORING"); send("METADATA", "{}"); send("VIEW", "KEY_FRAME 0", "{}")
ask(0, "the map", lines=0); ask(1, "", lines=0)
used, first, second = ask(0, "turn 1", lines=2)
send("SUMMARY", f"¤RED¤$0 said {first}, {second}§RED§", ""); send("TOOLTIP", f"{int(used) >= 0}", 1)
send("VIEW", "<svg>", "</svg>")
print("[[SCORES] 2]\\n1 7\\n0 7", end="")
"""
    result = play(tmp_path, script)
    transcript = Transcript.unpack(result.games[0].transcript)
    assert answers(result) == [(), (), ("the map", "turn 1")]
    last = transcript.exchanges[-1].commentary
    assert last.remarks == [(None, "$0 said the map, turn 1"), (1, "True")]
    assert (transcript.first_commentary.picture, last.picture) == (None, "<svg>\n</svg>")
    assert (result.games[0].payoffs, result.faults) == ((0, 0), ())


def test_a_bot_may_print_for_ever_and_never_read(tmp_path):
    script = "for _ in range(100): ask(0, 'x' * 2000)\nfinish(1, 0)"
    result = play(tmp_path, script, "while True: print('WAIT')", ECHO)
    assert (kinds(result), answers(result)) == ([], [("WAIT",)] * 100)


def test_a_bot_cannot_add_lines_to_the_wire(tmp_path):
    bot = "input(); print('a\\r[[SET_PLAYER_TIMEOUT] 0]\\u2028b\\0\\r'); input()"
    result = play(tmp_path, ONE_TURN_EACH, bot, ECHO)
    assert answers(result) == [("a [[SET_PLAYER_TIMEOUT] 0] b ",), ("go",)]


def test_each_game_has_new_processes_and_the_bots_parameters(tmp_path):
    bot = """import os, sys
for turn in range(9):
    input(); print('thinking', file=sys.stderr)
    print(turn, os.environ['ARENA_PARAM_depth'], os.environ['ARENA_PARAM_style'])"""
    params = ({"depth": 3, "style": "very bold"}, {})
    result = play(tmp_path, ONE_TURN_EACH, bot, ECHO, boards=2, params=params)
    assert [answers(result, game)[0] for game in (0, 1)] == [("0 3 very bold",)] * 2
    assert output(result) == "[board 1]\nthinking\n[board 2]\nthinking\n"


@pytest.mark.parametrize(
    ("name", "code", "program"),
    [
        (
            "bot.c",
            '#include <stdio.h>\nint main(){char s[9];for(;;){scanf("%8s",s);puts(s);}}',
            "gcc",
        ),
        ("bot.js", "while (true) { printErr('note'); print(readline()); }", "node"),
        ("bot.py", "while True:\n    print(input())\ndef agent(obs, config):\n    pass", "sh"),
    ],
)
def test_bots_that_are_written_as_for_codingame_play_unchanged(tmp_path, name, code, program):
    need(program, "stdbuf")
    (tmp_path / name).write_text(code)
    result = play(tmp_path, ONE_TURN_EACH, tmp_path / name, ECHO)
    assert (kinds(result), answers(result)[0]) == ([], ("go",))


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("send('FAIL', 'no such map')", "The game test failed: no such map"),
        ("ask(1, 'boom'); 1 / 0", r"(?s)exit status 1.*seat 1: 'boom'.*ZeroDivisionError"),
        ("sys.exit('Caused by: no map\\n' + '\\tat A.b()\\n' * 99)", "Caused by: no map"),
        ("", "ended with exit status 0 before it had sent the scores"),
        ("ask(0); print('debugging')", "printed 'debugging' where a header"),
        ("ask(2)", "a seat from 0 to 1"),
        ("send('NEXT_PLAYER_INFO', 0, 1)", "three lines, each a whole number"),
        ("finish(1)", "for each of 2 seats"),
        ("finish(1, 'nan')", "finite scores"),
        ("finish(1, -1e308)", "finite scores, of a size below 1e.100"),
        ("send('SCORE', '0 1', '1 0')", "SCORE was ignored. Did it mean SCORES"),
        ("send('INFOS')", r"had sent the scores.\nIt had made no request"),
        ("while True: sys.stdout.write('x' * 65536)", "more than 8 MB without asking a bot"),
        ("while True: send('INFOS', 'x' * 65536)", "more than 8 MB without asking a bot"),
        ("time.sleep(600)", "neither a request nor the scores within 2 s. It was idle"),
    ],
)
def test_a_program_that_fails_says_how(tmp_path, monkeypatch, script, error):
    monkeypatch.setattr(relayed, "_LEAST_SECONDS_A_TURN", 2)
    with pytest.raises(ProgramError, match=error):
        play(tmp_path, script, start_time=2 if "sleep" in script else 60)


def test_a_bot_that_is_thrown_out_loses_that_game_only_and_is_told_why(tmp_path):
    script = """
ask(1)
if ask(0) == ["go"] or int(init[1][5:]) != FIRST: finish(5, 3)
else: send("SUMMARY", "$1 plays on", "$0 made no sense"); finish(-1, 3)
""".replace("FIRST", str(relayed.seed_of(relayed.Chance(0))))
    result = play(tmp_path, script, "input(); print('nonsense'); input()", ECHO, boards=2)
    [fault] = result.faults
    assert (fault.kind, fault.board, fault.place, fault.move) == ("ejected", 0, "turn 1", 1)
    assert fault.detail == (
        "Its answer was 'nonsense'.\nIt sat in seat 0. The game said:\n  seat 0 made no sense"
    )
    assert [(game.payoffs, game.forfeited) for game in result.games] == [
        ((-1, 1), (0,)),
        ((1, -1), ()),
    ]


@pytest.mark.parametrize(
    ("bot", "kind", "detail"),
    [
        ("input(); 1 / 0", "crash", "ZeroDivisionError"),
        ("input(); input()", "timeout", "waiting for more input than it was sent"),
        ("input(); print('x' * 100_000); input()", "protocol", "more than 64 KB"),
        ("import time; time.sleep(600)", "start", "did not begin to read its input"),
        ("from protocol import Bot, run\nrun(Bot)", "crash", "speaks the arena's protocol"),
    ],
)
def test_a_bot_that_fails_is_last_even_if_the_program_pays_it_most(tmp_path, bot, kind, detail):
    limit = 200 if kind in ("timeout", "start") else 20000
    script = f"assert ask(0, ms={limit}) is None and ask(0) is None; ask(1); finish(9, 1)"
    result = play(tmp_path, script, bot, ECHO, start_time=1 if kind == "start" else 60)
    assert kinds(result) == [kind]
    assert detail in result.faults[0].detail
    assert result.games[0].payoffs == (-1, 1)


def test_a_bot_cannot_void_a_match_by_not_answering(tmp_path):
    script = "ask(1); [move] = ask(0); finish(1, 0)"
    result = play(tmp_path, script, "input()", ECHO)
    assert (kinds(result), result.games[0].payoffs) == (["crash"], (-1, 1))
    assert "TypeError" in result.program_failures[0]
    assert "TypeError" not in result.faults[0].detail


@pytest.mark.parametrize(("last_request", "faults"), [("", []), ("ask(0)", ["crash"])])
def test_a_bot_may_quit_after_its_last_move(tmp_path, last_request, faults):
    script = f"ask(0); ask(0, 'game over', lines=0)\n{last_request}\nfinish(1, 0)"
    assert kinds(play(tmp_path, script, "print(input())", ECHO)) == faults


def test_a_bot_may_open_its_streams_by_name(tmp_path):
    bot = """for line in open('/dev/stdin'):
    for name in ('/dev/stderr', '/dev/stdout'):
        with open(name, 'w') as stream: stream.write(line)"""
    result = play(tmp_path, ONE_TURN_EACH, bot, ECHO)
    assert (kinds(result), answers(result)[0]) == ([], ("go",))


def test_a_request_with_no_input_is_named_as_the_cause(tmp_path):
    result = play(tmp_path, "ask(0, '', ms=50); finish(0, 1)", start_time=1)
    assert "The game had sent it no input" in result.faults[0].detail


def test_quitting_gains_nothing_where_the_score_is_the_payoff(tmp_path):
    script = "ask(0); finish(90, 20, 40)"
    result = play(tmp_path, script, "input()", ECHO, ECHO, toml='payoff = "score"')
    [game] = result.games
    assert game.played_out == (90, 20, 40)
    assert game.payoffs[0] < min(game.payoffs[1:])


def test_quitting_before_the_score_falls_gets_the_lowest_score(tmp_path):
    script = "finish(-70, -50) if ask(0) else finish(0, 0)"
    toml = 'payoff = "score"\nlowest_score = -100'
    [game] = play(tmp_path, script, "input()", ECHO, toml=toml).games
    assert game.payoffs[0] == -100


def test_places_count_the_seats_beaten():
    assert place_payoffs([9, 5, 5, 1]) == (1, 0, 0, -1)
    assert place_payoffs([9, 5, 1], forfeited=[0]) == (-1, 1, 0)
    assert place_payoffs([9, 5], forfeited=[0, 1]) == (-1, -1)


def test_a_slow_start_and_the_whole_first_turn_are_both_allowed(tmp_path):
    bot = SPIN + "spin(0.8); input(); spin(0.3); print('first'); print(input())"
    result = play(tmp_path, "ask(0, ms=600); ask(0); finish(1, 0)", bot, ECHO)
    assert (kinds(result), answers(result)) == ([], [("first",), ("go",)])
    assert result.time_spent[0].start_charged > 0.75
    assert result.closest_calls[0].limit == 0.6


THINKS_AFTER = {
    "reading": "input()",
    "reading one byte": "os.read(0, 1)",
    "copying its input": (
        "import ctypes, select; select.select([0], [], []); _, sink = os.pipe()\n"
        "if ctypes.CDLL(None).tee(0, sink, 99, 0) < 0: input()"
    ),
}


@pytest.mark.parametrize("way", THINKS_AFTER)
def test_the_start_time_cannot_be_spent_on_thinking(tmp_path, sandboxed, way):
    bot = f"import os\n{SPIN}{THINKS_AFTER[way]}\nspin(2); print('deep'); time.sleep(60)"
    result = play(tmp_path, "ask(0, ms=100); finish(1, 0)", bot, ECHO)
    assert kinds(result) == ["timeout"]


def test_putting_the_input_back_does_not_hide_that_it_was_read():
    with closing(LineChannel(answer_bytes=100)) as channel:
        its_input, _ = channel.pipes
        channel.send(lines_message("the map\n", lines=0))
        assert channel.receive(0) is None
        Path(f"/proc/self/fd/{its_input}").write_bytes(os.read(its_input, 100))
        assert channel.receive(0) == {"lines": ()}


def test_thinking_between_turns_is_paid_for(tmp_path):
    bot = SPIN + "input(); print('quick'); spin(600)"
    script = "ask(0, ms=100)\nuntil = time.process_time() + 0.1\n"
    script += "while time.process_time() < until: pass\nask(1); ask(0, ms=100); finish(1, 0)"
    result = play(tmp_path, script, bot, SPIN + "input(); spin(0.8); print('slow')")
    assert kinds(result) == ["timeout"]
    assert answers(result) == [("quick",), ("slow",), None]
    assert "computing off turn" in result.faults[0].detail
