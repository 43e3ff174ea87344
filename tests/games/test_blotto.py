"""Colonel Blotto: who wins a round, and which splits are legal."""

from collections import Counter

import pytest

from arena import play_local
from arena.api.authoring.starters import python_starter
from arena.games import Chance
from arena.games.blotto import Blotto
from arena.games.conformance import check_game
from sample_bots.passive import Passive
from sample_bots.random import Random


def small_state():
    return Blotto(rules={"troops": 4, "fields": 3}).new_state(Chance(0))


@pytest.mark.parametrize("rules", [{}, {"troops": 1, "fields": 40, "rounds": 1}])
def test_it_conforms(rules):
    check_game(Blotto(rules=rules))


def test_more_fields_win_the_round():
    state = small_state()
    state.apply_together({0: [4, 0, 0], 1: [2, 1, 1]})
    state.apply_together({0: [2, 1, 1], 1: [1, 2, 1]})
    assert [event["winner"] for event in state.events()] == [1, None]
    assert (state.payoffs(), state.view(0)["theirs"]) == ([-1, 1], [1, 2, 1])
    assert state.show_position(["a", "b"]) == (
        "a  2* 1  1 \nb  1  2* 1 \nAfter 2 of 20 rounds: a -1, b +1"
    )


@pytest.mark.parametrize(
    "action", [[4, 0], [5, 0, -1], [2, 1, 2], [2.0, 1, 1], [2, True, 1], [[4], 0, 0], "400", None]
)
def test_a_wrong_split_has_its_reason(action):
    assert small_state().legal_actions_for(0).why_illegal(action).endswith(".")


def test_every_split_is_drawn_as_often():
    chance = Chance(1)
    legal = small_state().legal_actions_for(0)
    drawn = Counter(tuple(legal.draw(chance)) for _ in range(3000))
    assert len(drawn) == 15 and 150 < min(drawn.values()) <= max(drawn.values()) < 250


def test_random_draws_and_passive_splits_evenly():
    rounds = play_local(Blotto(), [Random, Passive]).events()
    drawn, even = ({tuple(event["splits"][seat]) for event in rounds} for seat in (0, 1))
    assert even == {(10,) * 10} and len(drawn - even) == 20


def test_the_starter_beats_the_samples():
    script = {"__name__": "starter"}
    exec(python_starter(Blotto()), script)
    for rival in (Random, Passive):
        assert play_local(Blotto(rules={"rounds": 200}), [script["MyBot"], rival]).payoffs()[0] > 50
