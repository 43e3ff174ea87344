"""Bids by a point count, draws trumps as pitcher, and gangs up on the pitcher as a defender."""

from typing import Any

from arena.games.racehorse import BIDS, GAME_VALUE, RANK
from protocol import Bot, Turn, run

TRUMP_COUNT = {"A": 4.0, "K": 2.7, "Q": 2.0, "J": 2.3, "T": 1.6}
SMALL_TRUMP = 1.2
SIDE_ACE = 0.4
COUNT_NEEDED = {"2": 5.5, "3": 9.0, "4": 13.0, "smudge": 15.0}


class Steady(Bot):
    daring: float = 0.0
    """Added to the count of every hand: higher bids lighter. A small trump is worth about 1."""

    def act(self, turn: Turn) -> str:
        if turn.view["phase"] == "bid":
            return self.bid(turn.view, turn.legal)
        return self.play(turn.view, turn.legal)

    def bid(self, view: dict[str, Any], legal: list[str]) -> str:
        strength = max(count(view["hand"], suit) for suit in "CDHS") + self.daring
        for bid in reversed(legal):
            if bid in BIDS and strength >= COUNT_NEEDED[bid]:
                return bid
        return legal[0]

    def play(self, view: dict[str, Any], legal: list[str]) -> str:
        trump, trick, pitcher = view["trump"], view["trick"], view["pitcher"]
        if trump is None:
            trump = max("CDHS", key=lambda suit: count(legal, suit))
            return [card for card in legal if card[1] == trump][-1]
        seen = {card for past in (*view["tricks"], trick) for _, card in past}.union(view["hand"])
        out = [RANK[rank + trump] for rank in "23456789TJQKA" if rank + trump not in seen]

        def prize(card: str) -> float:
            if card[1] != trump:
                return GAME_VALUE[card]
            return GAME_VALUE[card] + 30 * (card[0] == "J") + max(0, 6 - RANK[card]) * 6

        def cost(card: str) -> float:
            return prize(card) + RANK[card] / 4 + 12 * (card[1] == trump)

        def beats(card: str, best: str) -> bool:
            return RANK[card] > RANK[best] if card[1] == best[1] else card[1] == trump

        def boss(card: str) -> bool:
            return card[1] == trump and RANK[card] > max(out, default=0)

        pitching = view["seat"] == pitcher
        if not trick:
            bosses = [card for card in legal if boss(card)]
            return bosses[-1] if bosses and pitching else min(legal, key=cost)
        winner, best = trick[0]
        for seat, card in trick:
            if beats(card, best):
                winner, best = seat, card
        pitcher_played = any(seat == pitcher for seat, _ in trick)
        if not pitching and winner != pitcher and (pitcher_played or boss(best)):
            return max(legal, key=prize)
        winners = [card for card in legal if beats(card, best)]
        if winners and (pitching or pitcher_played):
            return max(winners, key=prize) if pitcher_played else winners[-1]
        return min(legal, key=cost)


def count(hand: list[str], trump: str) -> float:
    """How strong the hand is with this suit as trump."""
    trumps = [TRUMP_COUNT.get(card[0], SMALL_TRUMP) for card in hand if card[1] == trump]
    aces = sum(card[0] == "A" and card[1] != trump for card in hand)
    return sum(trumps) + SIDE_ACE * aces if trumps else 0.0


if __name__ == "__main__":
    run(Steady)
