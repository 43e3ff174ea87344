"""The Racehorse samples play legally, and bid and play as their descriptions say."""

import itertools
import random
from types import SimpleNamespace

import pytest

from arena import play_local
from arena.games.racehorse import DECK, Hand, Racehorse, sample_hand
from protocol import Start, Turn
from sample_bots import montecarlo
from sample_bots.bold import Bold
from sample_bots.montecarlo import BIT, Guess, MonteCarlo, Position
from sample_bots.random import Random
from sample_bots.steady import Steady

OTHER_RULES = {"bidding": "once", "game_point": "pooled", "next_dealer": "left"}


@pytest.fixture(autouse=True)
def counted_clock(monkeypatch):
    """Each look at the clock takes 0.25 ms, so MonteCarlo plays the same on every machine."""
    ticks = itertools.count()
    clock = SimpleNamespace(process_time=lambda: next(ticks) / 4000)
    monkeypatch.setattr(montecarlo, "time", clock)
    return clock


def decide(bot_class, hand, move_ms=100):
    """The action of a new `bot_class` in the seat that is to move in `hand`."""
    seat = hand.current_player()
    bot = bot_class()
    bot.rng = random.Random(0)
    rules = dict(Racehorse(rules=hand.rules).rules)
    bot.start(Start("racehorse", rules=rules, players=hand.players, seat=seat, seed=0))
    legal = list(hand.legal_actions())
    return bot.act(Turn(hand.view(seat), legal, events=[], move_ms=move_ms, bank_ms=0))


def table(cards, actions=""):
    """Five seats, dealt by seat 4. Seats not given get the lowest cards that are left."""
    given = [text.split() for text in cards]
    spare = (card for card in DECK if not any(card in held for held in given))
    given += [[] for _ in range(5 - len(given))]
    hand = Hand([held + [next(spare) for _ in range(6 - len(held))] for held in given], 4)
    for action in actions.split():
        assert action in hand.legal_actions()
        hand.apply(action)
    return hand


def dealt(players, rules, seed):
    deck = random.Random(seed).sample(DECK, 6 * players)
    return Hand([deck[seat::players] for seat in range(players)], seed % players, rules)


@pytest.mark.parametrize("rules", [{}, OTHER_RULES], ids=["default", "other"])
@pytest.mark.parametrize("players", [5, 6, 7, 8])
def test_the_samples_play_legally(players, rules):
    bots = [MonteCarlo, Steady, Bold, Random, Steady, Random, Bold, MonteCarlo][:players]
    game = Racehorse(players, {**rules, "hands": 5})
    assert play_local(game, bots, seed=players, move_ms=10).is_terminal()


@pytest.mark.parametrize(
    ("cards", "bid"),
    [
        ("9H 7H 8S 4S 6D 5C", "pass"),
        ("AH 7H 8S 4S 6D 5C", "2"),
        ("AH KH 7H 2H 6D 5C", "3"),
        ("AH KH JH 7H 2H 5C", "4"),
        ("AH KH QH 7H 6H 2H", "3"),
        ("AH KH QH JH TH 2H", "smudge"),
    ],
)
def test_steady_bids_what_its_hand_is_worth(cards, bid):
    assert decide(Steady, table([cards])) == bid


@pytest.mark.parametrize("bot", [Steady, MonteCarlo])
def test_a_defender_gives_the_jack_to_a_fellow_and_keeps_it_from_the_pitcher(bot):
    cards = ["KH QH", "AH 6H", "7H", "8H", "JH 9H"]
    assert decide(bot, table(cards, "3 pass pass pass pass KH AH 7H 8H")) == "JH"
    assert decide(bot, table(cards, "3 pass pass pass pass KH 6H 7H 8H")) == "9H"


def test_each_step_of_daring_bids_more_hands():
    hands = [dealt(5, {}, seed).held[0] for seed in range(2000)]
    legal = ["pass", "2", "3", "4", "smudge"]
    bot = Steady()
    bids = []
    for daring in (-0.4, -0.2, 0.0, 0.2, 0.4, Bold.daring):
        bot.daring = daring
        bids.append(sum(bot.bid(hand, legal) != "pass" for hand in hands))
    assert bids == sorted(set(bids))


def test_steady_beats_random():
    bots = [Steady, Random, Steady, Random, Random]
    payoffs = play_local(Racehorse(), bots, seed=1).payoffs()
    assert min(payoffs[0], payoffs[2]) > 0


@pytest.mark.parametrize("rules", [{}, OTHER_RULES], ids=["default", "other"])
@pytest.mark.parametrize("players", [5, 8])
def test_the_play_outs_agree_with_steady_and_with_the_rules(players, rules):
    for seed in range(100):
        hand = dealt(players, rules, seed)
        while hand.bidding:
            hand.apply(decide(Steady, hand))
        position = Position.opening(hand)
        # Between two suits of equal count, only Steady looks at the side cards.
        lead = decide(Steady, hand)
        hand.apply(lead)
        position.play(BIT[lead])
        held = [sum(BIT[card] for card in cards) for cards in hand.held]
        taken = position.copy().play_out(held.copy())
        while not hand.is_terminal():
            card = decide(Steady, hand)
            assert position.turn == hand.current_player()
            assert position.choose(held[position.turn] & ~position.played) == BIT[card]
            hand.apply(card)
            position.play(BIT[card])
        points = list(hand.record()["points"].values()).count(hand.pitcher)
        smudge = points == 4 and set(hand.winners) == {hand.pitcher}
        assert taken == (5 if smudge else points)


@pytest.mark.parametrize("players", [5, 8])
def test_guesses_stay_possible(players):
    rng = random.Random(0)
    hand = dealt(players, {}, 3)
    while len(hand.tricks) < 3:
        hand.apply(rng.choice(hand.legal_actions()))
    guess = Guess(sample_hand(hand.view(hand.current_player()), rng), 0.0, rng)
    for _ in range(30):
        guess.revise()
        cards = [[card for card in DECK if BIT[card] & bits] for bits in guess.dealt]
        assert len({card for held in cards for card in held}) == 6 * players
        assert set(cards[hand.current_player()]) == set(hand.dealt[hand.current_player()])
        replay = Hand(cards, hand.dealer)
        for _, action in (*hand.bids, *sum(hand.tricks, ())):
            assert action in replay.legal_actions()
            replay.apply(action)


def test_guesses_give_a_bidder_the_cards_for_the_bid():
    rng = random.Random(0)
    guess = Guess(sample_hand(table(["AH KH 7H 2H"], "3").view(1), rng), 0.0, rng)
    counts = []
    for _ in range(300):
        guess.revise()
        counts.append(montecarlo.appraise(guess.held[0])[0])
    assert 8.5 < sum(counts) / len(counts) < 11


def test_montecarlo_stops_at_half_the_move_time(counted_clock):
    decide(MonteCarlo, table(["AH 7H 8S 4S 6D 5C"]), move_ms=10)
    assert counted_clock.process_time() == pytest.approx(0.005, abs=0.0006)


def test_montecarlo_plays_as_steady_with_no_time():
    game = Racehorse(rules={"hands": 5})
    hurried = play_local(game, [MonteCarlo] * 5, 0, move_ms=0)
    assert hurried.record() == play_local(game, [Steady] * 5, 0).record()
