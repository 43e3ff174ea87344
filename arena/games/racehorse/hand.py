"""One hand of Racehorse, from the deal to the payment."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games.racehorse.cards import BIDS, HAND_SIZE, ORDER, SMUDGE, SUIT_NAMES
from arena.games.racehorse.scoring import score_points, trick_winner
from arena.games.racehorse.shapes import HandRecord, Move, View

_LOWEST_BID = min(BIDS.values())
_BIDS_FROM = {
    lowest: ("pass", *(name for name, level in BIDS.items() if level >= lowest))
    for lowest in range(_LOWEST_BID, SMUDGE + 2)
}
"""The legal actions in the bidding, by the lowest bid allowed. Above a smudge, only a pass."""


class Hand:
    """One hand with every card known: what the referee holds, and what a search works on.

    All its fields are immutable except the list `held`, so copies and views are cheap.

    Args:
        cards: The six cards dealt to each seat.
        dealer: The dealer's seat.
        rules: The game's rules. Any that are left out have their defaults.

    Attributes:
        dealt: Each seat's cards at the deal.
        held: Each seat's cards now, lowest first.
        bidding: Whether the bidding is still on.
        bids: Each (seat, bid) so far, passes included.
        pitcher: The seat with the highest bid so far, or None.
        bid: That bid as a number from 2 to 5, or None.
        trump: The trump suit, or None until the pitcher has led.
        tricks: The finished tricks, each as (seat, card) pairs.
        trick: The trick in progress.
        winners: The seat that took each finished trick.
        turn: The seat to move.
    """

    def __init__(
        self, cards: Sequence[Sequence[str]], dealer: int, rules: Mapping[str, Any] | None = None
    ) -> None:
        self.rules = rules or {}
        self.players = len(cards)
        self.dealer = dealer
        self.dealt = tuple(map(tuple, cards))
        self.held = [tuple(sorted(hand, key=ORDER.__getitem__)) for hand in cards]
        self.bids: tuple[Move, ...] = ()
        self.bidding = True
        self.pitcher: int | None = None
        self.bid: int | None = None
        self.trump: str | None = None
        self.tricks: tuple[tuple[Move, ...], ...] = ()
        self.trick: tuple[Move, ...] = ()
        self.winners: tuple[int, ...] = ()
        self._passed: tuple[int, ...] = ()
        self.turn = (dealer + 1) % self.players

    def copy(self) -> "Hand":
        """Return a hand that can be played on without changing this one."""
        twin = object.__new__(Hand)
        twin.__dict__.update(self.__dict__)
        twin.held = self.held.copy()
        return twin

    def current_player(self) -> int:
        """Return the seat to move."""
        return self.turn

    def is_terminal(self) -> bool:
        """Return whether all six tricks have been played."""
        return len(self.tricks) == HAND_SIZE

    def legal_actions(self) -> Sequence[str]:
        """Return the bids or cards that the seat to move may play, from the lowest up."""
        if self.bidding:
            return self._legal_bids()
        held = self.held[self.turn]
        if not self.trick or len(held) == 1:
            return held
        _, first_card = self.trick[0]
        led = first_card[1]
        trump = self.trump
        allowed = []
        must_follow = False
        for card in held:
            suit = card[1]
            if suit == led:
                allowed.append(card)
                must_follow = True
            elif suit == trump:
                allowed.append(card)
        return allowed if must_follow else held

    def _legal_bids(self) -> Sequence[str]:
        # The dealer must bid if nobody else has, and may equal the high bid.
        dealing = self.turn == self.dealer
        if self.bid is None:
            return ("2",) if dealing else _BIDS_FROM[_LOWEST_BID]
        return _BIDS_FROM[self.bid if dealing else self.bid + 1]

    def apply(self, action: str) -> None:
        """Play `action` for the seat to move. It must be legal, which is not checked."""
        seat = self.turn
        if self.bidding:
            self._apply_bid(seat, action)
            return
        held = [*self.held[seat]]
        held.remove(action)
        self.held[seat] = tuple(held)
        self.trump = trump = self.trump or action[1]  # The first card played sets the trump suit.
        trick = self.trick + ((seat, action),)  # noqa: RUF005 (faster than unpacking)
        if len(trick) < self.players:
            self.trick = trick
            self.turn = (seat + 1) % self.players
        else:
            self.turn = trick_winner(trick, trump)
            self.winners += (self.turn,)
            self.tricks += (trick,)
            self.trick = ()

    def _apply_bid(self, seat: int, action: str) -> None:
        self.bids += ((seat, action),)
        if action == "pass":
            self._passed += (seat,)
        else:
            self.pitcher = seat
            self.bid = BIDS[action]
        if self.pitcher is not None and (
            self.bid == SMUDGE
            or len(self._passed) == self.players - 1
            or (seat == self.dealer and self.rules.get("bidding") == "once")
        ):
            self.bidding = False
            self.turn = self.pitcher
            return
        self.turn = (seat + 1) % self.players
        while self.turn in self._passed:
            self.turn = (self.turn + 1) % self.players

    def view(self, seat: int, hand_number: int = 0, balances: Sequence[int] = ()) -> View:
        """Return what `seat` knows of the hand, with tuples where a bot would get lists.

        A hand does not know the game around it, so `hand_number` and `balances` are copied into
        the view as they are given. The balances are zero if they are left out.
        """
        return {
            "phase": "bid" if self.bidding else "play",
            "seat": seat,
            "players": self.players,
            "dealer": self.dealer,
            "hand_number": hand_number,
            "hand": self.held[seat],
            "bids": self.bids,
            "pitcher": self.pitcher,
            "bid": self.bid,
            "trump": self.trump,
            "tricks": self.tricks,
            "trick": self.trick,
            "balances": balances or (0,) * self.players,
        }

    def record(self) -> HandRecord:
        """Return the finished hand with its points and payoffs, or raise ValueError until then."""
        pitcher, bid, trump = self.pitcher, self.bid, self.trump
        if pitcher is None or bid is None or trump is None or not self.is_terminal():
            raise ValueError("the hand is not over")
        pooled = self.rules.get("game_point") == "pooled"
        points = score_points(self.tricks, self.winners, trump, pooled)
        taken = list(points.values()).count(pitcher)
        if bid == SMUDGE:
            made = taken == len(points) and self.winners.count(pitcher) == HAND_SIZE
        else:
            made = taken >= bid
        stake = bid if made else -bid
        payoffs = [-stake] * self.players
        payoffs[pitcher] = stake * (self.players - 1)
        return {
            "dealer": self.dealer,
            "cards": self.dealt,
            "bids": self.bids,
            "plays": sum(self.tricks, ()),
            "pitcher": pitcher,
            "bid": bid,
            "trump": trump,
            "points": points,
            "made": made,
            "payoffs": payoffs,
        }

    def payoffs(self) -> Sequence[int]:
        """Return what each seat wins or loses on the finished hand."""
        return self.record()["payoffs"]

    def why_illegal(self, action: object) -> str:
        """Return the rule that `action` breaks, given that it is not one of the legal actions."""
        if not isinstance(action, str):
            return 'An action is a string, such as "pass", "3" or "TH".'
        if self.bidding:
            if action in BIDS:
                return "A bid must be higher than the last; only the dealer may match it."
            return 'The bidding is still on: a bid is "pass", "2", "3", "4" or "smudge".'
        if action not in ORDER:
            return 'A card is due: its rank and its suit in capitals, such as "TH" or "2C".'
        if action not in self.held[self.turn]:
            return "A player may play only a card from their own hand."
        _, first_card = self.trick[0]
        led = SUIT_NAMES[first_card[1]]
        return f"A player who holds the suit led ({led}) must follow or trump."


def next_dealer(record: HandRecord, rules: Mapping[str, Any]) -> int:
    """Return the seat that deals the hand after the one in `record`."""
    players = len(record["cards"])
    if rules.get("next_dealer") == "left":
        return (record["dealer"] + 1) % players
    return record["pitcher"] if record["made"] else (record["pitcher"] - 1) % players
