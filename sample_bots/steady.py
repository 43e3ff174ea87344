"""Bids by a point count, draws trumps as pitcher, and gangs up on the pitcher as a defender."""

from collections.abc import Sequence
from typing import Any

from arena.games.racehorse import GAME_VALUE, RANK
from protocol import Bot, Start, Turn, run

# The count of a hand: each trump, with a premium on those that bring High, Jack or Low.
TRUMP_COUNT = {"A": 4.5, "K": 2.8, "Q": 1.7, "J": 2.6, "T": 1.3, "3": 1.2, "2": 1.6}
SMALL_TRUMP = 1.1
SIDE_PIP = 0.01  # for each rank by which a side card is above an eight, or below

# Defending loses money too, so the cheapest bid is worth making at worse than even odds.
# A jump only raises the stake, and needs more.
TO_BID = {"2": 5.2, "3": 7.8, "4": 10.3, "smudge": 14.0}
TO_JUMP = {"3": 9.1, "4": 11.8, "smudge": 14.0}
KEY_TRUMPS = {"4": "J", "smudge": "AJ"}

# What cards are worth in a trick, on the scale of Game, where a ten is 10.
JACK = 10
LOW = {2: 16, 3: 12, 4: 8, 5: 4}  # by rank, while no lower trump has been seen
PITCHER_TRUMPS_FOR = 3
DEFENDER_TRUMPS_FOR = 14


class Steady(Bot):
    daring: float = 0.0
    """Added to the count of every hand, so higher bids lighter. A small trump counts about 1."""

    caution = 0.0

    def start(self, start: Start) -> None:
        # More opponents hold more trumps, and a pooled Game is harder to win.
        self.caution = 0.2 * (start.players - 5) + 0.2 * (start.rules["game_point"] == "pooled")

    def act(self, turn: Turn) -> str:
        view = turn.view
        if view["phase"] == "bid":
            return self.bid(view["hand"], turn.legal)
        if view["trump"] is None:
            return self.pitch(view["hand"])
        return self.play(view, turn.legal)

    def bid(self, hand: Sequence[str], legal: Sequence[str]) -> str:
        trump = best_suit(hand)
        strength = count(hand, trump) + self.daring - self.caution
        for bid in reversed(legal[1:]):
            needed = TO_BID[bid] if bid == legal[1] else TO_JUMP[bid]
            if strength >= needed and all(rank + trump in hand for rank in KEY_TRUMPS.get(bid, "")):
                return bid
        return legal[0]

    def pitch(self, hand: Sequence[str]) -> str:
        """The first lead: a top trump, or else one that can be spared."""
        trump = best_suit(hand)
        trumps = [card for card in hand if card[1] == trump]
        if trumps[-1][0] in "AKQ":
            return trumps[-1]
        return Values(trump, hand).cheapest(trumps)

    def play(self, view: dict[str, Any], legal: Sequence[str]) -> str:
        trump, trick, pitcher = view["trump"], view["trick"], view["pitcher"]
        played = [card for past in (*view["tricks"], trick) for _, card in past]
        values = Values(trump, [*played, *view["hand"]])
        pitching = view["seat"] == pitcher

        if not trick:
            # Some cards were never dealt, so one higher trump unseen is a fair risk.
            trumps = [card for card in legal if card[1] == trump]
            if pitching and trumps and values.unseen_above(trumps[-1]) <= 1:
                return trumps[-1]
            return values.cheapest(legal)

        winner, best = trick[0]
        for seat, card in trick:
            if beats(card, best, trump):
                winner, best = seat, card
        after_pitcher = any(seat == pitcher for seat, _ in trick)
        unbeatable = best[1] == trump and values.unseen_above(best) == 0
        if not pitching and winner != pitcher and (after_pitcher or unbeatable):
            return values.richest(legal)  # the trick is a fellow defender's: load it

        winners = [card for card in legal if beats(card, best, trump)]
        if winners and (pitching or after_pitcher):
            card = values.richest(winners)
            pot = sum(values.prize(other) for _, other in trick)
            if after_pitcher or len(trick) == view["players"] - 1:
                pot += values.prize(card)  # no enemy is left to take it
            if card[1] != trump or pot >= (PITCHER_TRUMPS_FOR if pitching else DEFENDER_TRUMPS_FOR):
                return card
        return values.cheapest(legal)


class Values:
    """What cards are worth, given the trump suit and the cards seen so far."""

    def __init__(self, trump: str, seen: Sequence[str]) -> None:
        self.trump = trump
        self.ranks_seen = [RANK[card] for card in seen if card[1] == trump]

    def unseen_above(self, card: str) -> int:
        return sum(rank not in self.ranks_seen for rank in range(RANK[card] + 1, 15))

    def prize(self, card: str) -> int:
        """What the card gives to whoever captures it."""
        if card[1] != self.trump:
            return GAME_VALUE[card]
        low = LOW.get(RANK[card], 0) if RANK[card] == min(self.ranks_seen) else 0
        return GAME_VALUE[card] + low + JACK * (card[0] == "J")

    def power(self, card: str) -> float:
        """What the card is worth keeping for, to take a later trick."""
        return 8 + 0.6 * RANK[card] if card[1] == self.trump else 0.1 * RANK[card]

    def cheapest(self, cards: Sequence[str]) -> str:
        return min(cards, key=lambda card: self.prize(card) + self.power(card))

    def richest(self, cards: Sequence[str]) -> str:
        return max(cards, key=lambda card: self.prize(card) - self.power(card))


def beats(card: str, best: str, trump: str) -> bool:
    return RANK[card] > RANK[best] if card[1] == best[1] else card[1] == trump


def best_suit(hand: Sequence[str]) -> str:
    return max("CDHS", key=lambda suit: count(hand, suit))


def count(hand: Sequence[str], trump: str) -> float:
    """How strong the hand is with this suit as trump."""
    return sum(
        TRUMP_COUNT.get(card[0], SMALL_TRUMP) if card[1] == trump else SIDE_PIP * (RANK[card] - 8)
        for card in hand
    )


if __name__ == "__main__":
    run(Steady, batch=True)
