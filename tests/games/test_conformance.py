"""The conformance check passes sound games, and names the flaw in each unsound one."""

import itertools
import random
import threading

import numpy as np
import pytest

from arena.games import Game, GameError, OpenActions, State, catalog, conformance
from arena.games.conformance import check_game
from arena.games.dilemma import Dilemma, DilemmaState
from arena.games.racehorse import Racehorse
from tests.processes import wait_for


class Race(State):
    """Take one or two steps in turn, towards a goal that chance sets."""

    def __init__(self, chance):
        self.chance = chance
        self.goal = 6 + chance.below(6)
        self.steps = []

    def current_player(self):
        return len(self.steps) % 2

    def legal_actions(self):
        return ["one", "two"]

    def apply(self, action):
        self.steps.append(2 if action == "two" else 1)

    def is_terminal(self):
        return sum(self.steps) >= self.goal

    def view(self, seat):
        return {"steps": self.steps}

    def payoffs(self):
        return [1, -1] if len(self.steps) % 2 else [-1, 1]


def race(**methods):
    """The game of Race, with some methods of its Game or its State replaced."""
    of_game = {name: methods.pop(name) for name in list(methods) if hasattr(Game, name)}
    state = type("Changed", (Race,), methods)
    members = {"name": "race", "new_state": lambda self, chance: state(chance), **of_game}
    return type("RaceGame", (Game,), members)()


def complaint(game):
    with pytest.raises(GameError) as caught:
        check_game(game)
    return str(caught.value)


@pytest.mark.parametrize("players", [5, 6, 7, 8])
def test_racehorse_passes(players):
    check_game(Racehorse(players))


@pytest.mark.parametrize(
    ("method", "value"),
    [
        ("legal_actions", ("1", 1, True, 1.5, [1], {"to": 1})),
        ("legal_actions", [np.int64(1), np.int64(2)]),
        ("view", {"board": np.zeros((2, 2)), "big": 2**53 - 1, "name": "Zoë"}),
        ("payoffs", np.array([0.5, -0.5])),
        ("figures", {"unknown": None}),
        ("is_terminal", True),
    ],
)
def test_unusual_but_sound_values_pass(method, value):
    check_game(race(**{method: lambda *_: value}))


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("method", "value", "expected"),
    [
        ("new_state", None, "new_state() is None"),
        ("units", 0, "units() is 0"),
        ("trial_rules", {"laps": 1}, "There is no rule 'laps'"),
        ("current_player", 2, "current_player() is 2, but must be a seat from 0 to 1"),
        ("current_player", -1, "current_player() is -1"),
        ("current_player", True, "current_player() is True"),
        ("legal_actions", [], "legal_actions() is empty"),
        ("legal_actions", {"one"}, "must be a list or a tuple"),
        ("legal_actions", range(3), "must be a list or a tuple"),
        ("legal_actions", ["one", "one"], "lists 'one' twice"),
        ("legal_actions", [(1, 2), [1, 2.0]], "lists [1, 2.0] twice"),
        ("legal_actions", ["one", None], "legal_actions()[1] is None"),
        ("legal_actions", ["one", b"two"], "legal_actions()[1] has the type bytes"),
        ("legal_actions", ["." * 70_000], "a bot cannot send legal_actions()[0] back"),
        ("legal_actions", [list(range(2000))], "a bot cannot send legal_actions()[0] back"),
        ("view", [1], "view(0) is [1], but must be a dict"),
        ("view", {"hand": [{1}]}, "view(0)['hand'][0] has the type set"),
        ("view", {"scores": {0: 1}}, "view(0)['scores'] has the key 0"),
        ("view", {"mask": 2**53}, "below 2^53"),
        ("view", {"odds": float("inf")}, "a finite number"),
        ("view", {"text": "\ud800"}, "UTF-8"),
        ("view", {"loop": LOOP}, "contains itself"),
        ("events", None, "events() is None"),
        ("events", [{"kind": "step"}], 'a string under "type"'),
        ("record", object(), "record() has the type object"),
        ("payoffs", [1], "a list of 2 numbers"),
        ("payoffs", [True, False], "a list of 2 numbers"),
        ("payoffs", [0, float("nan")], "payoffs()[1] is nan"),
        ("tally", [{}], "a list of 2 dicts"),
        ("tally", [{}, {"wins": "1"}], "tally()[1]"),
        ("figures", {"wins": "many"}, "figures()"),
        ("show_game", 1, "show_game() is 1"),
        ("show_view", None, "show_view() is None"),
        ("position", 7, "position() is 7"),
        ("why_illegal", None, "why_illegal(None) is None"),
    ],
)
def test_a_wrong_value_is_named(method, value, expected):
    assert expected in complaint(race(**{method: lambda *_: value}))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda state, names: names[2], "raised IndexError"),
        (lambda state, names: 7, "draw() is 7"),
        (lambda state, names: "<svg", "not well-formed"),
        (lambda state, names: "<svg/>" if state.is_terminal() else None, "<svg xmlns="),
    ],
)
def test_a_picture_that_would_not_be_shown_is_named(draw, expected):
    assert expected in complaint(race(draw=draw))


def test_a_sound_picture_passes_and_so_does_a_draw_that_is_not_for_pictures():
    check_game(race(draw=lambda state, names: '<svg xmlns="http://www.w3.org/2000/svg"/>'))
    check_game(race(draw=lambda state, seat: [].pop()))
    check_game(race(draw=False))


def test_events_may_only_grow():
    game = race(events=lambda self: [{"type": "step", "steps": self.steps}])
    assert "may only grow" in complaint(game)


def test_why_illegal_must_take_any_answer():
    game = race(why_illegal=lambda self, action: action.lower())
    assert "why_illegal(None) must accept anything" in complaint(game)


def test_a_game_that_forfeited_seats_never_end(monkeypatch):
    monkeypatch.setattr(conformance, "MAX_ACTIONS", 500)
    game = race(apply=lambda self, action: self.steps.append(int(action == "two")))
    text = complaint(game)
    assert "default actions" in text
    assert "has not ended after 500 actions" in text


def test_a_flaw_that_only_other_moves_reach():
    game = race(view=lambda self, seat: {"odd": set()} if 2 in self.steps else {})
    assert "a game of random actions" in complaint(game)


def test_the_global_generator_is_caught_even_when_it_rarely_matters():
    game = race(payoffs=lambda self: [random.random() // 1, 0])
    assert "the module `random`" in complaint(game)


def test_a_generator_of_the_games_own():
    generator = random.Random(1)
    game = race(payoffs=lambda self: [generator.randrange(2), 0])
    assert "Take all randomness from the Chance" in complaint(game)


def test_a_view_that_draws_from_the_chance():
    game = race(
        view=lambda self, seat: {"noise": self.chance.below(9)},
        apply=lambda self, action: self.steps.append(1 + self.chance.below(3)),
    )
    assert "only in new_state() and apply()" in complaint(game)


def test_a_list_that_all_games_share():
    shared = []

    def new_state(self, chance):
        state = Race(chance)
        shared.clear()
        state.steps = shared
        return state

    assert "keep nothing that changes" in complaint(race(new_state=new_state))


def test_a_game_that_remembers_earlier_games():
    dealt = itertools.count()

    def new_state(self, chance):
        state = Race(chance)
        state.goal += next(dealt) // 10
        return state

    assert "first game is played again" in complaint(race(new_state=new_state))


def test_a_loop_is_an_error_with_its_line_and_is_stopped(monkeypatch):
    monkeypatch.setattr(conformance, "STUCK_SECONDS", 1)
    source = """from arena.games import Game
class Stuck(Game):
    name = "stuck"
    def new_state(self, chance):
        while True: len([])
"""
    text = complaint(catalog.from_source(source, "stuck.py")())
    assert "new_state() in stuck.py has not returned after 1 seconds" in text
    assert "near line 5" in text
    wait_for(lambda: "game check" not in [thread.name for thread in threading.enumerate()])


COUNT = itertools.count()


def open_race(default=1, draw=lambda chance: 1 + chance.below(2), why_illegal=None):
    def strict(action):
        return "" if type(action) is int and action in (1, 2) else "Take 1 or 2 steps."

    return race(
        legal_actions=lambda self: OpenActions(default, draw, why_illegal or strict),
        apply=lambda self, action: self.steps.append([1, 2][action - 1]),
    )


def test_open_actions_pass():
    check_game(open_race())


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"default": 3}, "refuses 3, which is the default or came from draw(): Take 1 or 2"),
        ({"draw": lambda chance: 0}, "refuses 0"),
        ({"draw": lambda chance: {1}}, "draw() has the type set"),
        ({"draw": lambda chance: next(COUNT)}, "draw() must take all its random"),
        ({"why_illegal": lambda action: True}, "the result of why_illegal() is True"),
        ({"why_illegal": lambda action: "" if action in (1, 2) else "No."}, ".0, but then"),
        ({"why_illegal": lambda action: ""}, "why_illegal() accepts None, but then"),
    ],
)
def test_a_flaw_in_open_actions_is_named(parts, expected):
    assert expected in complaint(open_race(**parts))


def test_large_actions_pass_once_the_limit_is_raised():
    check_game(race(legal_actions=lambda self: [list(range(2000)), "two"], answer_bytes=1 << 17))
    assert "answer_bytes is 1073741824" in complaint(race(answer_bytes=1 << 30))


@pytest.mark.parametrize(
    ("seats", "expected"),
    [([], "current_players() is empty"), ([0, 2], "current_players() is 2, but must be a seat")],
)
def test_the_seats_that_move_at_once_are_checked(monkeypatch, seats, expected):
    monkeypatch.setattr(DilemmaState, "current_players", lambda self: seats)
    assert expected in complaint(Dilemma())


def test_an_exception_is_given_with_its_line():
    source = """from arena.games import Game
class Broken(Game):
    name = "broken"
    def new_state(self, chance):
        return chance.choice([])
"""
    text = complaint(catalog.from_source(source, "broken.py")())
    assert "new_state() in broken.py raised ValueError: there is nothing to draw from" in text
    assert "(line 5)" in text
