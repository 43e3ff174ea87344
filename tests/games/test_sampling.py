"""`sample_hand` deals only hands that agree with a view, and all of those equally often."""

import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from arena.games.racehorse import DECK, Hand, sample_hand


def through_json(value):
    return json.loads(json.dumps(value))


def play_at_random(players, rules, seed, cards_played):
    """Yields the hand before each move, and at the end."""
    rng = random.Random(seed)
    deck = rng.sample(DECK, 6 * players)
    hand = Hand([deck[seat::players] for seat in range(players)], rng.randrange(players), rules)
    yield hand
    while hand.bidding:
        legal = hand.legal_actions()
        # Mostly a pass or the lowest bid, so that the bidding often goes round.
        hand.apply(rng.choice(legal[:2] if rng.random() < 0.9 else legal))
        yield hand
    for _ in range(cards_played):
        hand.apply(rng.choice(hand.legal_actions()))
        yield hand


def history(hand):
    return [*hand.bids, *sum(hand.tricks, ()), *hand.trick]


def replays_legally(cards, hand):
    replay = Hand(cards, hand.dealer, hand.rules)
    for seat, action in history(hand):
        if seat != replay.current_player() or action not in replay.legal_actions():
            return False
        replay.apply(action)
    return True


@settings(max_examples=40)
@given(st.integers(5, 8), st.sampled_from(["continuous", "once"]), st.integers(0, 10**6))
def test_a_sample_has_the_same_view_and_a_legal_history(players, bidding, seed):
    rng = random.Random(seed)
    rules = {"bidding": bidding}
    for hand in play_at_random(players, rules, seed, 6 * players):
        seat = rng.randrange(players)
        view = through_json(hand.view(seat))
        sample = sample_hand(view, rng, rules)
        assert through_json(sample.view(seat)) == view
        assert sample.current_player() == hand.current_player()
        assert [len(cards) for cards in sample.dealt] == [6] * players
        assert len(set(sum(sample.dealt, ()))) == 6 * players
        assert replays_legally(sample.dealt, hand)


def after_a_spade_lead():
    """Hearts are trumps. On the spade, seat 1 trumps and seat 2 discards. Seat 3 had no heart."""
    cards = [
        "AH AS 2C 3C 4C 5C",
        "2H 3H 6C 7C 8C 9C",
        "4H 2D 3D 4D 5D 6D",
        "7D 2S 8D 9D TD JD",
        "5H 3S TC JC QC KC",
    ]
    hand = Hand([text.split() for text in cards], dealer=4)
    for actions in ("2 pass pass pass pass", "AH 2H 4H 7D 5H", "AS 3H 2D 2S"):
        for action in actions.split():
            hand.apply(action)
    return through_json(hand.view(4))


def test_only_a_discard_proves_a_void():
    view = after_a_spade_lead()
    rng = random.Random(0)
    samples = [sample_hand(view, rng) for _ in range(100)]
    suits = [{card[1] for hand in samples for card in hand.held[seat]} for seat in range(4)]
    assert suits == [set("CDHS"), set("CDHS"), set("CDH"), set("CDS")]


def test_any_unseen_card_may_be_undealt():
    view = after_a_spade_lead()
    rng = random.Random(0)
    undealt = set()
    for _ in range(50):
        undealt |= set(DECK) - set(sum(sample_hand(view, rng).dealt, ()))
    assert len(undealt) == 52 - 9 - len(view["hand"])


@pytest.mark.parametrize(("players", "seed", "cards_played"), [(5, 1, 18), (8, 4, 18)])
def test_samples_match_shuffling_until_the_history_is_legal(players, seed, cards_played):
    *_, hand = play_at_random(players, {}, seed, cards_played)
    view = through_json(hand.view(0))
    rng = random.Random(0)
    known = [
        [card for card in hand.dealt[seat] if card not in hand.held[seat]]
        for seat in range(players)
    ]
    known[0] = list(hand.dealt[0])
    unseen = [card for card in DECK if not any(card in cards for cards in known)]

    def by_rejection():
        while True:
            pile = iter(rng.sample(unseen, len(unseen)))
            deal = [cards + [next(pile) for _ in range(6 - len(cards))] for cards in known]
            if replays_legally(deal, hand):
                return deal

    by_shuffling = [by_rejection() for _ in range(500)]
    sampled = [sample_hand(view, rng).dealt for _ in range(1500)]
    for seat in range(1, players):
        for suit in "CDHS":
            expected, observed = (
                Counter(min(3, sum(card[1] == suit for card in deal[seat])) for deal in deals)
                for deals in (by_shuffling, sampled)
            )
            table = [(expected[length], observed[length]) for length in expected | observed]
            assert chi2_contingency(table).pvalue > 1e-4


def test_the_same_seed_gives_the_same_sample():
    view = after_a_spade_lead()
    first, again, other = (sample_hand(view, random.Random(seed)).dealt for seed in (1, 1, 2))
    assert first == again != other


def test_a_single_round_of_bidding_is_recognised_without_the_rules():
    hand = Hand([DECK[seat:30:5] for seat in range(5)], 4, {"bidding": "once"})
    for bid in ("2", "3", "pass", "pass", "pass"):
        hand.apply(bid)
    view = through_json(hand.view(1))
    assert through_json(sample_hand(view, random.Random(0)).view(1)) == view
    with pytest.raises(ValueError, match="bidding is not over"):
        sample_hand(view, random.Random(0), {"bidding": "continuous"})
