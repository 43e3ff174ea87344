"""Racehorse's rules: worked hands, legal actions, secrecy, options and what people type."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.games import Chance, GameError
from arena.games.racehorse import DECK, Hand, Racehorse
from arena.games.racehorse.hand import next_dealer

LINES = Path(__file__).with_name("racehorse_hands.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]

games = st.builds(
    Racehorse,
    st.integers(5, 8),
    st.fixed_dictionaries(
        {"hands": st.integers(1, 3)}
        | {
            option.name: st.sampled_from(option.choices)
            for option in Racehorse.options
            if option.choices
        }
    ),
)


def through_json(value):
    return json.loads(json.dumps(value))


@pytest.mark.parametrize("case", CASES, ids=[case["case"] for case in CASES])
def test_worked_hand(case):
    expected = case["hand"]
    hand = Hand(expected["cards"], expected["dealer"], case["rules"])
    for seat, action in expected["bids"] + expected["plays"]:
        assert hand.current_player() == seat
        assert action in hand.legal_actions()
        hand.apply(action)
    assert through_json(hand.record()) == expected
    assert next_dealer(hand.record(), case["rules"]) == case["next_dealer"]


@given(games, st.integers(), st.randoms(use_true_random=True))
def test_every_game_ends_with_payoffs_that_sum_to_zero(game, seed, rng):
    state = game.new_state(Chance(seed))
    for _ in range(game.units() * (7 * game.players + 8)):
        if not state.is_terminal():
            state.apply(rng.choice(state.legal_actions()))
    assert state.is_terminal()
    assert sum(state.payoffs()) == 0
    assert len(state.record()) == game.units()


@given(games, st.integers(), st.integers(0, 30), st.randoms(use_true_random=True))
def test_a_view_ignores_the_cards_hidden_from_it(game, seed, steps, rng):
    state = game.new_state(Chance(seed))
    for _ in range(steps):
        state.apply(rng.choice(state.legal_actions()))
    seat = rng.randrange(game.players)
    twin = state.copy()
    hand = twin.hand
    played = {card for trick in (*hand.tricks, hand.trick) for _, card in trick}
    hidden = [card for card in DECK if card not in played and card not in hand.held[seat]]
    rng.shuffle(hidden)
    for other, held in enumerate(hand.held):
        if other != seat:
            hand.held[other] = tuple(hidden.pop() for _ in held)
    hand.dealt = ()
    assert twin.view(seat) == state.view(seat)


def test_a_copy_is_independent():
    state = Racehorse().new_state(Chance(1))
    before = [through_json(state.view(seat)) for seat in range(5)]
    twin = state.copy()
    while not twin.is_terminal():
        twin.apply(twin.legal_actions()[0])
    assert [through_json(state.view(seat)) for seat in range(5)] == before


def test_cards_belong_to_seats_however_the_game_goes():
    deals = []
    for pick in (0, -1):
        state = Racehorse().new_state(Chance(7))
        while not state.is_terminal():
            state.apply(state.legal_actions()[pick])
        deals.append([record["cards"] for record in state.record()])
    assert deals[0] == deals[1]
    assert len(set(deals[0])) == 20


def test_legal_bids():
    hand = Hand(CASES[0]["hand"]["cards"], dealer=4)
    assert list(hand.legal_actions()) == ["pass", "2", "3", "4", "smudge"]
    hand.apply("3")
    assert list(hand.legal_actions()) == ["pass", "4", "smudge"]
    for _ in range(3):
        hand.apply("pass")
    assert list(hand.legal_actions()) == ["pass", "3", "4", "smudge"]


def test_a_player_with_the_suit_led_follows_or_trumps():
    hand = Hand(CASES[0]["hand"]["cards"], dealer=4)
    for _, action in CASES[0]["hand"]["bids"] + CASES[0]["hand"]["plays"][:6]:
        hand.apply(action)
    assert list(hand.legal_actions()) == ["6S", "TD"]
    assert "(spades) must follow or trump" in hand.why_illegal("AC")


@pytest.mark.parametrize(("players", "reason"), [(4, "ordinary Pitch"), (9, "54 cards")])
def test_other_numbers_of_players_are_refused_with_the_reason(players, reason):
    with pytest.raises(GameError, match=reason):
        Racehorse(players)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"hand": 3}, "Did you mean 'hands'"),
        ({"bidding": "onse"}, "Did you mean 'once'"),
        ({"hands": 0}, "at least 1"),
        ({"hands": True}, "whole number"),
    ],
)
def test_wrong_rules_are_explained(rules, message):
    with pytest.raises(GameError, match=message):
        Racehorse(rules=rules)


@pytest.mark.parametrize(
    ("typed", "action"),
    [("as", "AS"), ("10h", "TH"), ("h10", "TH"), ("Q ♠", "QS"), ("p", "PASS"), ("5", "SMUDGE")],
)
def test_typing_is_forgiven(typed, action):
    assert Racehorse().read_action(typed).upper() == action
