"""Legal moves, strikes and forfeits, with real processes."""

import json
import os

import pytest

from tests.matches import kinds, output, play
from tests.scripts import BOTS, raw_bot, sdk_bot


@pytest.mark.parametrize("bot", ["raw_req.py", "raw_stdio", "chatters.py"])
def test_a_sound_bot_plays_every_board_in_every_seat(tmp_path, bot):
    result = play(tmp_path, BOTS / bot, sdk_bot("return 1"), boards=2, legs=2)
    assert kinds(result) == []
    assert [(game.leg, game.board, game.positions, game.payoffs) for game in result.games] == [
        (0, 0, (0, 1), (0, 5)),
        (0, 1, (0, 1), (0, 5)),
        (1, 0, (1, 0), (5, 0)),
        (1, 1, (1, 0), (5, 0)),
    ]
    assert result.scores(units=1) == [[0, 5], [0, 5]]


def test_the_transcript_of_a_game(tmp_path):
    bot = raw_bot("send(good)").replace("    good =", "    print(json.dumps(message))\n    good =")
    result = play(tmp_path, "import json\n" + bot, moves=1, move_time=20, bank=1)
    start, act, end = map(json.loads, output(result).splitlines())
    assert 0 <= start.pop("seed") < 2**53
    assert start == {
        "type": "start",
        "id": 1,
        "game": "turns",
        "rules": {},
        "players": 2,
        "seat": 0,
    }
    assert act == {
        "type": "act",
        "id": 2,
        "view": {"left": 2},
        "events": [],
        "legal": [0, 1],
        "move_ms": 20_000,
        "bank_ms": 1000,
    }
    assert end == {"type": "end", "id": 3, "events": [], "payoffs": [0, 0]}


@pytest.mark.parametrize("action", ["True", "1.0", "'1'", "2", "None", "[1]"])
def test_an_illegal_move_is_a_strike_and_the_default_is_played(tmp_path, action):
    result = play(tmp_path, sdk_bot(f"return {action} if turn.view['left'] == 10 else 1"))
    assert kinds(result) == ["illegal"]
    assert "legal were 0, 1" in result.faults[0].detail
    assert result.games[0].payoffs[0] == 4
    assert result.forfeited() == (False, False)


def test_a_numpy_number_is_a_number(tmp_path):
    result = play(tmp_path, sdk_bot("return numpy.int64(1)", "import numpy"))
    assert (kinds(result), result.games[0].payoffs[0]) == ([], 5)


def test_an_exception_is_an_error_with_its_traceback(tmp_path):
    result = play(tmp_path, sdk_bot("1 / (turn.view['left'] - 10)"))
    assert kinds(result) == ["error"]
    assert 'bot.py", line 5, in act' in result.faults[0].detail
    assert result.faults[0].detail.endswith("ZeroDivisionError: division by zero")
    assert "protocol/" not in result.faults[0].detail


def test_the_third_strike_in_a_game_forfeits_the_match(tmp_path):
    result = play(tmp_path, sdk_bot("print('asked'); return 7"), boards=2, legs=2)
    assert [fault.forfeit for fault in result.faults] == [False, False, True]
    assert output(result).count("asked") == 3
    assert len(result.games) == 4


def test_strikes_start_afresh_with_each_game(tmp_path):
    result = play(tmp_path, sdk_bot("return 7"), moves=2, boards=3)
    assert (kinds(result), result.forfeited()) == (["illegal"] * 6, (False, False))


def test_each_leg_has_a_new_process_and_each_game_a_new_instance(tmp_path):
    body = "GAMES.append(self); print(len(GAMES), hasattr(self, 'old')); self.old = 1"
    result = play(tmp_path, sdk_bot(body, "GAMES = []"), moves=1, boards=2, legs=2)
    assert output(result).splitlines() == ["1 False", "2 False"] * 2


def test_the_seed_belongs_to_the_seat_and_the_board(tmp_path):
    bot = sdk_bot("print(self.rng.random())")
    result = play(tmp_path, bot, bot + "\n", moves=1, boards=2, legs=2)
    seen = {(log.position, log.leg): log.output.split() for log in result.logs}
    assert seen[0, 0] == seen[1, 1]
    assert len({*seen[0, 0], *seen[0, 1]}) == 4


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        ((BOTS / "crashes.py").read_text(), "crash", "exit status 3.\nThe end of its output"),
        (sdk_bot("os.abort()", "import os"), "crash", "signal (Abort"),
        ("def act(:\n", "crash", "syntax error"),
        ("import nothing_of_the_kind\n", "crash", "imports nothing_of_the_kind, which is not"),
        ("from protocol import Bot\n", "crash", "calling run(MyBot)"),
        (raw_bot("pass", '{"type": "hello", "protocol": 2}'), "start", "protocols are: 1"),
        (raw_bot("pass", '"hi"'), "start", "where a map was due"),
        ((BOTS / "hogs_memory.py").read_text(), "memory", "128 MB"),
        (sdk_bot("bytearray(10**11)"), "memory", "128 MB"),
    ],
)
def test_a_forfeit_is_explained_and_the_match_goes_on(tmp_path, script, kind, words):
    result = play(tmp_path, script, sdk_bot("return 1"), legs=2, memory=128 << 20)
    assert (kinds(result), result.forfeited()) == ([kind], (True, False))
    assert words in result.faults[0].detail
    assert result.scores(units=1) == [[0, 5]]


def test_output_is_drained_and_cut_in_the_middle(tmp_path):
    result = play(tmp_path, sdk_bot("print('first', 'x' * 5_000_000, 'last')"), moves=2)
    text = output(result)
    assert kinds(result) == []
    assert text.startswith("first x") and text.endswith("x last\n")
    assert "bytes left out" in text and len(text) < 300_000


def test_legs_leave_no_descriptor_behind(tmp_path):
    play(tmp_path, BOTS / "raw_stdio")
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    for bot in ("raw_stdio", "crashes.py", "raw_req.py"):
        play(tmp_path, BOTS / bot, legs=2)
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208
