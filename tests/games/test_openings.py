"""Random openings, and telling whether a game has chance of its own."""

import pytest

from arena import play_local
from arena.games import Chance
from arena.games.blotto import Blotto
from arena.games.dilemma import Dilemma
from arena.games.openings import draw_opening, has_chance
from arena.games.racehorse import Racehorse
from arena.games.stepper import Stepper
from protocol import Bot
from sample_bots.steady import Steady
from tests.games.test_conformance import race


def opened(game, seed, length):
    stepper = Stepper(game, Chance(seed))
    stepper.follow(draw_opening(game, Chance(seed), length))
    return stepper


@pytest.mark.parametrize(("game", "choices"), [(Racehorse(), 7), (Dilemma(), 14), (Blotto(), 14)])
def test_an_opening_is_fixed_by_the_board(game, choices):
    first, again, other = (draw_opening(game, Chance(seed), 7) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == choices


@pytest.mark.parametrize(
    "game",
    [
        race(),
        race(legal_actions=lambda self: ["one", "two"] if len(self.steps) < 2 else ["one"]),
        Racehorse(rules={"hands": 1}),
        Blotto(rules={"rounds": 2}),
    ],
)
def test_an_opening_leaves_something_to_decide(game):
    for seed in range(10):
        stepper = opened(game, seed, 1000)
        assert stepper.choices and stepper.asked


def test_a_move_that_ends_the_game_is_drawn_again():
    game = race(is_terminal=lambda self: 2 in self.steps)
    assert {draw_opening(game, Chance(seed), 5) for seed in range(10)} == {(0,) * 5}


def test_a_game_of_one_move_or_none_has_no_opening():
    assert draw_opening(Dilemma(rules={"rounds": 1}), Chance(0), 3) == ()
    assert draw_opening(race(legal_actions=lambda self: ["one"]), Chance(0), 3) == ()


def test_bots_get_the_events_of_the_opening():
    heard = []

    class Listener(Bot):
        def act(self, turn):
            heard.append(turn.events)
            return "C"

    state = play_local(Dilemma(rules={"rounds": 4}), [Listener] * 2, opening=3)
    assert heard == [state.events()[:3]] * 2


@pytest.mark.parametrize("length", [1, 4, 9, 40])
def test_racehorse_is_played_on_from_any_point(length):
    game = Racehorse(rules={"hands": 3})
    state = play_local(game, [Steady] * 5, seed=length, opening=length)
    drawn = opened(game, seed=length, length=length).state.hand
    hand = state.record()[1 if length == 40 else 0]  # The longest opening reaches the second hand.
    assert hand["cards"] == drawn.dealt and hand["bids"][: len(drawn.bids)] == drawn.bids


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        (Racehorse(), True),
        (Dilemma(rules={"noise": 0.01}), True),
        (Dilemma(rules={"unknown_length": True}), True),
        (Dilemma(), False),
        (Blotto(), False),
    ],
)
def test_only_the_games_own_draws_are_chance(game, expected):
    assert has_chance(game) is expected
