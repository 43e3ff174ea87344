"""Deals the cards that a seat cannot see, uniformly among the deals that agree with its view.

A seat is void in a suit when its play has shown that it holds none. The seats with the same voids
make one need: so many cards, from the other suits. A split says how many of a need's cards come
from each suit. Each need in turn gets a split, weighted by the number of whole deals that the split
allows, and then random cards of those suits. So no deal ever has to be thrown away.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress, product
from math import comb
from typing import TYPE_CHECKING, Any

from arena.games.racehorse.cards import DECK, HAND_SIZE, RANKS, SUITS
from arena.games.racehorse.hand import Hand

if TYPE_CHECKING:
    from random import Random

_Counts = tuple[int, ...]
"""A number of cards for each suit."""
_Suits = tuple[bool, ...]
"""For each suit, whether a seat may hold it."""
_Need = tuple[_Suits, int]
"""Some suits, and how many cards are to be dealt from them."""
_Memo = dict[_Counts, int]
"""The number of ways to finish a deal, by the cards left in each suit.

The key need not say which needs remain, because the total of the cards left shows that.
"""

_ANY_SUIT = (True,) * len(SUITS)
_PILE_SIZES = range(len(RANKS) + 1)
_CHOOSE = [[comb(have, taken) for taken in _PILE_SIZES] for have in _PILE_SIZES]
"""`_CHOOSE[have][taken]` is the number of ways to take that many cards from a suit's pile."""


def sample_hand(
    view: Mapping[str, Any], rng: "Random", rules: Mapping[str, Any] | None = None
) -> Hand:
    """Return a random Hand, played up to the moment of `view`, that looks the same from its seat.

    Every deal in which the cards played so far were legal is equally likely: nothing is read into
    the bids, or into a player's choice among legal cards.

    Args:
        view: A seat's view, such as `turn.view`.
        rng: The source of randomness, such as the bot's `self.rng`.
        rules: The game's rules. A view does not carry them, so pass `start.rules` wherever they
            may differ from the defaults.

    Raises:
        ValueError: If no deal agrees with the view, or its bidding does not fit `rules`.
    """
    tricks = (*view["tricks"], view["trick"])
    cards: list[list[str]] = [[] for _ in range(view["players"])]
    cards[view["seat"]] += view["hand"]
    voids: list[set[str]] = [set() for _ in cards]
    for trick in tricks:
        for seat, card in trick:
            cards[seat].append(card)
            _, first_card = trick[0]
            led = first_card[1]
            # A player may trump while holding the suit led, so only a discard proves a void.
            if card[1] not in (led, view["trump"]):
                voids[seat].add(led)
    _fill(cards, voids, rng)

    hand = Hand(cards, view["dealer"], rules)
    for _, bid in view["bids"]:
        hand.apply(bid)
    if hand.bidding and view["phase"] == "play":
        # Continuous bidding would not be over yet, so the game must have a single round of bids.
        if "bidding" in hand.rules:
            raise ValueError(f"the view's bidding is not over under the rules {rules}")
        hand = Hand(cards, view["dealer"], {**hand.rules, "bidding": "once"})
        for _, bid in view["bids"]:
            hand.apply(bid)
    for trick in tricks:
        for _, card in trick:
            hand.apply(card)
    return hand


def _fill(cards: Sequence[list[str]], voids: Sequence[set[str]], rng: "Random") -> None:
    """Bring each seat's cards up to six, with none from its voids."""
    seen = {card for known in cards for card in known}
    unseen = [card for card in DECK if card not in seen]
    # Seats with the same voids draw as one, which keeps the counting small.
    groups = defaultdict(list)
    for known, void in zip(cards, voids, strict=True):
        if len(known) < HAND_SIZE:
            groups[tuple(suit not in void for suit in SUITS)].append(known)
    without_voids = groups.pop(_ANY_SUIT, [])
    needs = [
        (suits, sum(HAND_SIZE - len(known) for known in group)) for suits, group in groups.items()
    ]
    # The last need is counted by a formula and not split by split, so put the costliest there.
    needs.sort(key=lambda need: len(_splits(*need)))
    memo: _Memo = {}
    for index, (suits, size) in enumerate(needs):
        piles = [[card for card in unseen if card[1] == suit] for suit in SUITS]
        weights = _weights(tuple(map(len, piles)), needs[index:], memo)
        if not any(weights):
            raise ValueError("no deal agrees with the view")
        [split] = rng.choices(_splits(suits, size), weights)
        drawn = [
            card for pile, due in zip(piles, split, strict=True) for card in rng.sample(pile, due)
        ]
        unseen = [card for card in unseen if card not in drawn]
        _deal_out(drawn, groups[suits], rng)
    # These seats can take any cards. Whatever was drawn above leaves them the same number of
    # deals, which is why the weights could ignore them.
    _deal_out(unseen, without_voids, rng)


def _deal_out(pile: list[str], hands: Sequence[list[str]], rng: "Random") -> None:
    """Shuffle `pile`, and fill each of `hands` from it."""
    rng.shuffle(pile)
    for hand in hands:
        while len(hand) < HAND_SIZE:
            hand.append(pile.pop())


def _weights(left: _Counts, needs: Sequence[_Need], memo: _Memo) -> list[int]:
    """For each split of the first need, count the ways to meet all the needs from `left`."""
    # The four suits are written out for speed: this loop runs many times for each sample.
    clubs_left, diamonds_left, hearts_left, spades_left = left
    club_ways, diamond_ways, heart_ways, spade_ways = (_CHOOSE[have] for have in left)
    later = needs[1:]
    weights = []
    for clubs, diamonds, hearts, spades in _splits(*needs[0]):
        ways = club_ways[clubs] * diamond_ways[diamonds] * heart_ways[hearts] * spade_ways[spades]
        if ways and later:
            rest = (
                clubs_left - clubs,
                diamonds_left - diamonds,
                hearts_left - hearts,
                spades_left - spades,
            )
            if rest not in memo:
                memo[rest] = _count_deals(rest, later, memo)
            ways *= memo[rest]
        weights.append(ways)
    return weights


def _count_deals(left: _Counts, needs: Sequence[_Need], memo: _Memo) -> int:
    """Count the ways to meet all of `needs` from the cards `left`."""
    if len(needs) > 1:
        return sum(_weights(left, needs, memo))
    suits, size = needs[0]
    return comb(sum(compress(left, suits)), size)


@cache
def _splits(suits: _Suits, size: int) -> list[_Counts]:
    """List each way to divide `size` cards among the allowed suits."""
    most = min(size, len(RANKS))
    *first_spans, last_span = [range(most + 1) if allowed else range(1) for allowed in suits]
    splits = []
    for counts in product(*first_spans):
        rest = size - sum(counts)
        if rest in last_span:
            splits.append((*counts, rest))
    return splits
