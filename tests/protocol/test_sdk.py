"""How messages become calls to a Bot."""

import pytest

from protocol import Bot, Start, Turn
from protocol.sdk import Responder

START = {"type": "start", "id": 1, "game": "g", "rules": {}, "players": 2, "seat": 0, "seed": 0}
ACT = {"type": "act", "id": 2, "view": {}, "events": [], "legal": [0], "move_ms": 1, "bank_ms": 2}


class Tunable(Bot):
    daring = 0

    def __init__(self):
        self.depth = 1
        self.doubled = 2 * self.daring

    def start(self, start):
        *_, self.seed = start
        self.seen = [self.daring, self.doubled, self.depth]

    def act(self, turn):
        view, legal, events, move_ms, bank_ms = turn
        assert turn == Turn(view, legal, events, move_ms, bank_ms)
        return [*self.seen, turn.open]


def test_parameters_are_attributes_of_that_instance_before_start():
    responder = Responder(Tunable)
    responder.answer({**START, "params": {"daring": 3, "depth": 9}})
    assert responder.answer(ACT)["action"] == [3, 6, 9, False]
    responder.answer(START)
    assert responder.answer(ACT)["action"] == [0, 0, 1, False]


@pytest.mark.parametrize("name", ["darring", "act", "rng", "__class__"])
def test_a_bot_does_not_play_with_a_parameter_that_it_lacks(name):
    responder = Responder(Tunable)
    with pytest.raises(AttributeError, match=rf"{name}.*It has: daring, depth, doubled\."):
        responder.answer({**START, "params": {name: 1}})
    with pytest.raises(RuntimeError, match="could not be created"):
        responder.answer(ACT)


def test_an_open_turn_still_has_five_fields():
    responder = Responder(Tunable)
    responder.answer(START)
    assert responder.answer({**ACT, "open": True})["action"][-1] is True
    assert len(Turn._fields) == len(Start._fields) == 5
