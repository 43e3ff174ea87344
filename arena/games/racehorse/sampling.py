"""Deals the cards that a seat cannot see, uniformly among the deals that agree with its view."""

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
"""The ways to finish a deal, by the cards left. Their total tells which needs remain."""

_ANY_SUIT = (True,) * len(SUITS)
_CHOOSE = [[comb(have, taken) for taken in range(14)] for have in range(14)]


def sample_hand(
    view: Mapping[str, Any], rng: "Random", rules: Mapping[str, Any] | None = None
) -> Hand:
    """A full Hand, played up to the moment of `view`, that its seat cannot tell from the real one.

    Every deal in which the cards played so far were legal is equally likely: nothing is read into
    the bids, or into a player's choice among legal cards. A view does not carry the rules, so pass
    the game's `rules` wherever they are not the defaults.
    """
    tricks = (*view["tricks"], view["trick"])
    cards: list[list[str]] = [[] for _ in range(view["players"])]
    cards[view["seat"]] += view["hand"]
    voids: list[set[str]] = [set() for _ in cards]
    for trick in tricks:
        for seat, card in trick:
            cards[seat].append(card)
            led = trick[0][1][1]
            # A player may trump while holding the suit led, so only a discard proves a void.
            if card[1] not in (led, view["trump"]):
                voids[seat].add(led)
    _fill(cards, voids, rng)

    hand = Hand(cards, view["dealer"], rules)
    for _, bid in view["bids"]:
        hand.apply(bid)
    if hand.bidding and view["phase"] == "play":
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
    unbound = groups.pop(_ANY_SUIT, [])
    # The last need is counted by a formula, so the one with the most splits goes there.
    needs = sorted(
        (
            (suits, sum(HAND_SIZE - len(known) for known in group))
            for suits, group in groups.items()
        ),
        key=lambda need: len(_splits(*need)),
    )
    memo: _Memo = {}
    for first, (suits, size) in enumerate(needs):
        piles = [[card for card in unseen if card[1] == suit] for suit in SUITS]
        weights = _weights(tuple(map(len, piles)), needs[first:], memo)
        if not any(weights):
            raise ValueError("no deal agrees with the view")
        [split] = rng.choices(_splits(suits, size), weights)
        drawn = [
            card for pile, due in zip(piles, split, strict=True) for card in rng.sample(pile, due)
        ]
        unseen = [card for card in unseen if card not in drawn]
        _share(drawn, groups[suits], rng)
    # Any cards suit these seats, so each draw above leaves them the same number of deals.
    _share(unseen, unbound, rng)


def _share(pile: list[str], hands: Sequence[list[str]], rng: "Random") -> None:
    rng.shuffle(pile)
    for hand in hands:
        while len(hand) < HAND_SIZE:
            hand.append(pile.pop())


def _weights(left: _Counts, needs: Sequence[_Need], memo: _Memo) -> list[int]:
    """For each split of the first need, the number of ways to meet all the needs from `left`."""
    clubs, diamonds, hearts, spades = left
    by_c, by_d, by_h, by_s = (_CHOOSE[have] for have in left)
    later = needs[1:]
    weights = []
    for c, d, h, s in _splits(*needs[0]):
        ways = by_c[c] * by_d[d] * by_h[h] * by_s[s]
        if ways and later:
            rest = (clubs - c, diamonds - d, hearts - h, spades - s)
            if rest not in memo:
                memo[rest] = _deals(rest, later, memo)
            ways *= memo[rest]
        weights.append(ways)
    return weights


def _deals(left: _Counts, needs: Sequence[_Need], memo: _Memo) -> int:
    if len(needs) > 1:
        return sum(_weights(left, needs, memo))
    suits, size = needs[0]
    return comb(sum(compress(left, suits)), size)


@cache
def _splits(suits: _Suits, size: int) -> list[_Counts]:
    """Each way to divide `size` cards among the suits."""
    spans = [range(min(size, len(RANKS)) + 1 if allowed else 1) for allowed in suits]
    return [
        (*some, size - sum(some)) for some in product(*spans[:3]) if size - sum(some) in spans[3]
    ]
