"""Simultaneous moves, open actions, openings, parameters and faulty games, with real processes."""

import json
from dataclasses import replace

import pytest

from arena.games import GameError
from arena.model.faults import FaultError
from arena.referee.match import play_match
from arena.referee.questions import Question, questions
from arena.referee.rerun import rerun
from tests.matches import kinds, output, set_up, take_turns
from tests.scripts import raw_bot, sdk_bot

# Three rounds, of which seat 1 sits out the last. Its check is careless, and its view is all.
SAY = """
from arena.games import Game, OpenActions, SimultaneousState

class Saying(SimultaneousState):
    def __init__(self): self.said = []
    def current_players(self): return [0, 1] if len(self.said) < 4 else [0]
    def legal_actions_for(self, seat):
        return OpenActions(None, lambda chance: [chance.below(10**9)], self.check)
    def check(self, action):
        return "Too short." if action is not None and len(action) < 1 else ""
    def apply_together(self, actions): self.said += actions.values()
    def is_terminal(self): return len(self.said) == 5
    def view(self, seat): return {"said": [len(each or ()) for each in self.said]}
    def payoffs(self): return [sum(len(a or ()) for a in self.said[n::2]) for n in (0, 1)]

class Say(Game):
    name = "say"
    answer_bytes = 1 << 20
    def new_state(self, chance): return Saying()
"""
ECHO = raw_bot("send(good)", hello='{"type": "hello", "protocol": 1}').replace(
    "    good =", "    print(__import__('json').dumps(message))\n    good ="
)


def heard(result, position=0):
    return [json.loads(line) for line in output(result, position).splitlines()]


def questions_to_move(result, position):
    return [message for message in heard(result, position) if message["type"] == "act"]


def test_no_seat_sees_an_answer_of_the_same_turn_or_anothers_examples(tmp_path):
    result = play_match(*set_up(tmp_path, ECHO, SAY, ECHO + "\n"))
    first, second = questions_to_move(result, 0), questions_to_move(result, 1)
    assert [message["view"]["said"] for message in first] == [[], [0, 0], [0, 0, 0, 0]]
    assert [message["view"]["said"] for message in second] == [[], [0, 0]]
    assert all(act["open"] is True and act["legal"][0] is None for act in first + second)
    assert len({number for act in first + second for [number] in act["legal"][1:]}) == 15
    assert kinds(result) == []


def test_a_slow_seat_costs_the_other_nothing(tmp_path):
    slow = sdk_bot("time.sleep(0.3 * (not turn.view['said']))", "import time")
    result = play_match(*set_up(tmp_path, slow, SAY, ECHO, move_time=0.1, bank=20))
    assert [act["bank_ms"] > 19_900 for act in questions_to_move(result, 1)] == [True, True]


def test_a_large_open_action_is_played_stored_and_replayed(tmp_path):
    spec, host = set_up(tmp_path, sdk_bot("return [2**40] * 10_000"), SAY)
    result = play_match(spec, host)
    [played] = result.games
    assert (kinds(result), played.payoffs) == ([], (30_000, 0))
    moves = rerun(spec.game.load(), spec.boards[0].chance, played)[1]
    assert moves[:2] == [(0, [2**40] * 10_000), (1, None)]


@pytest.mark.parametrize(
    ("action", "answer", "reason"),
    [
        ("[]", "[]", "Too short."),
        ("7", "7", "could not read it (TypeError)"),
        ("[float('nan')]", "[nan]", "must be a finite number"),
        ("[b'\\x1b']", "[b'\\x1b']", "has the type bytes"),
    ],
)
def test_a_bad_open_action_is_a_strike_that_can_be_reproduced(tmp_path, action, answer, reason):
    bot = sdk_bot(f"return {action} if len(turn.view['said']) == 2 else 'ok'")
    spec, host = set_up(tmp_path, bot, SAY)
    result = play_match(spec, host)
    [fault], [played] = result.faults, result.games
    assert (fault.kind, fault.move, fault.answer, played.payoffs) == ("illegal", 2, answer, (4, 0))
    assert reason in fault.detail
    last = questions(spec.game.load(), [(spec.boards[0].chance, played)], spec.limits, fault)[-1]
    with pytest.raises(FaultError) as caught:
        last.judge({"action": eval(action)})
    assert caught.value.detail == fault.detail
    assert last.judge({"action": "fine"})


def test_an_answer_is_judged_from_the_message_alone():
    listed = Question({"type": "act", "view": {}, "legal": [1, [2.0]]})
    assert listed.judge({"action": [2]})
    with pytest.raises(FaultError, match="It played True; legal were 1, "):
        listed.judge({"action": True})
    unlisted = Question({**listed.message, "open": True})
    assert (unlisted.judge({"action": 1}), unlisted.judge({"action": 3})) == (True, False)
    with pytest.raises(FaultError, match="finite"):
        unlisted.judge({"action": float("inf")})


def test_an_opening_and_parameters_reach_the_bot_and_its_reproduction(tmp_path):
    bot = ECHO.replace("        send(good)", "        send({**good, 'action': 'no'})", 1)
    spec, host = set_up(tmp_path, bot, take_turns(10), ECHO, boards=2, legs=2)
    spec = replace(spec, opening=12, params=({"daring": 0.5}, {}))
    result = play_match(spec, host)
    openings = [played.choices[: played.opening] for played in result.games]
    assert openings[0] == openings[2] != openings[1] == openings[3]
    assert [(fault.leg, fault.move) for fault in result.faults] == [(0, 12), (1, 13)]
    assert heard(result)[0]["params"] == {"daring": 0.5} and "params" not in heard(result, 1)[0]
    leg = [(board.chance, played) for board, played in zip(spec.boards, result.games, strict=False)]
    again = questions(spec.game.load(), leg, spec.limits, result.faults[0], spec.params[0])
    assert [question.message for question in again] == heard(result)[:2]


@pytest.mark.parametrize(
    ("method", "value", "words"),
    [
        ("Turns.payoffs", "[0, float('nan')]", r"payoffs\(\)\[1\] is nan"),
        ("Turns.payoffs", "[1e308, 0]", r"payoffs\(\)\[0\] is 1e\+308"),
        ("Turns.payoffs", "[0, '1']", r"payoffs\(\)\[1\] is '1'"),
        ("Turns.payoffs", "[0]", "a list of 2 numbers"),
        ("TakeTurns.tally", "[{}, {'wins': float('inf')}]", r"tally\(\)\[1\]\['wins'\] is inf"),
        ("TakeTurns.tally", "[{}, 1]", "a dict of numbers"),
    ],
)
def test_a_faulty_result_voids_the_match_and_names_the_game(tmp_path, method, value, words):
    game = f"{take_turns(1)}\n{method} = lambda *_: {value}"
    with pytest.raises(GameError, match=f"The game turns is faulty: .*{words}"):
        play_match(*set_up(tmp_path, ECHO, game))
