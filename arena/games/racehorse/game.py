"""Racehorse behind the Game and State interfaces: a fixed number of hands."""

from collections.abc import Mapping, Sequence
from operator import add
from typing import Any, Self

from arena.games.base import Action, Game, State
from arena.games.chance import Chance, shuffled_deck
from arena.games.options import Option
from arena.games.racehorse import display, figures
from arena.games.racehorse.cards import DECK, HAND_SIZE, SMUDGE
from arena.games.racehorse.hand import Hand, next_dealer
from arena.games.racehorse.shapes import HandRecord, View

_TRIAL_HANDS = 10


class RacehorseState(State):
    """A game of Racehorse in progress. `hand` is the Hand being played, or the last one."""

    def __init__(self, players: int, rules: Mapping[str, Any], chance: Chance) -> None:
        self._players = players
        self._rules = rules
        self._chance = chance
        self._events: tuple[dict[str, Any], ...] = ()
        """One event for each finished hand, so their number is also that of the current hand."""
        self._balances = (0,) * players
        self._over = False
        self.hand = self._deal(chance.fork("dealer").below(players))

    def _deal(self, dealer: int) -> Hand:
        # A seat's cards do not depend on who deals, so every rotation of a board has the same ones.
        deck = shuffled_deck(self._chance, DECK, "hand", len(self._events))
        cards = [deck[seat * HAND_SIZE : (seat + 1) * HAND_SIZE] for seat in range(self._players)]
        return Hand(cards, dealer, self._rules)

    def current_player(self) -> int:
        return self.hand.turn

    def legal_actions(self) -> Sequence[str]:
        return self.hand.legal_actions()

    def apply(self, action: Action) -> None:
        hand = self.hand
        hand.apply(action)
        if len(hand.tricks) < HAND_SIZE:
            return
        record = hand.record()
        self._events += ({"type": "hand", "record": record},)
        self._balances = tuple(map(add, self._balances, record["payoffs"]))
        self._over = len(self._events) == self._rules["hands"]
        if not self._over:
            self.hand = self._deal(next_dealer(record, self._rules))

    def is_terminal(self) -> bool:
        return self._over

    def view(self, seat: int) -> View:
        return self.hand.view(seat, len(self._events), self._balances)

    def payoffs(self) -> Sequence[int]:
        return self._balances

    def events(self) -> Sequence[Mapping[str, Any]]:
        return self._events

    def record(self) -> list[HandRecord]:
        return [event["record"] for event in self._events]

    def position(self) -> str:
        return f"hand {len(self._events) + 1}"

    def why_illegal(self, action: Action) -> str:
        return self.hand.why_illegal(action)

    def copy(self) -> Self:
        # Only the hand changes in place. The twin can share everything else.
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.hand = self.hand.copy()
        return twin


class Racehorse(Game):
    """The card game Racehorse. docs/racehorse.md has its rules, and the options for `rules`."""

    name = "racehorse"
    summary = "Pitch played for stakes"
    description = """\
Each hand, everyone is dealt six cards and bids for the right to pitch. The pitcher's first card
makes trump. A player who holds the suit led must follow it or trump. The six tricks hold up to four
points: holding the highest trump (High), and capturing the lowest trump (Low), the jack of trumps
(Jack) and the most card value (Game: ten 10, ace 4, king 3, queen 2, jack 1). A pitcher who
takes as many points as the bid wins that sum from each other player, and otherwise pays it to each.
A smudge is worth 5, and needs all four points and all six tricks. The payoff is the total won.

An action is a bid ("pass", "2", "3", "4", "smudge") or a card, such as "TH" or "2C". The view has:
  phase                  "bid" or "play"
  seat, players, dealer  seats count from 0, and turns pass to the next seat up
  hand_number, balances  hands count from 0; the payoffs so far, by seat
  hand                   your cards, lowest first
  bids, trick, tricks    [seat, action] pairs: the bids, this trick, and each earlier trick
  pitcher, bid, trump    the high bidder, their bid and the trump suit, each null until known
Each finished hand is an event, {type: "hand", record}, which shows all its cards."""
    min_players = 5
    max_players = 8
    unit = "hand"
    house_bot = "sample:steady"
    options = (
        Option("hands", 20, "hands in a game", minimum=1, maximum=1000),
        Option(
            "bidding", "continuous", "once: a single round of bids", choices=("continuous", "once")
        ),
        Option(
            "game_point",
            "single",
            "pooled: for Game, the pitcher must beat the opponents' sum",
            choices=("single", "pooled"),
        ),
        Option(
            "next_dealer",
            "pitcher",
            "left: the deal always passes left",
            choices=("pitcher", "left"),
        ),
    )

    def new_state(self, chance: Chance) -> RacehorseState:
        return RacehorseState(self.players, self.rules, chance)

    def units(self) -> int:
        return int(self.rules["hands"])

    def lowest_payoff(self) -> int:
        return -SMUDGE * (self.players - 1) * self.units()  # Set at the highest bid in every hand.

    def trial_rules(self) -> Mapping[str, Any]:
        return {**self.rules, "hands": min(self.units(), _TRIAL_HANDS)}

    def why_not(self, players: int) -> str:
        if players > self.max_players:
            return f"{players} players would need {players * HAND_SIZE} cards, and a deck has 52."
        return "With fewer it is ordinary Pitch. House bots fill the seats that entrants do not."

    def tally(self, state: State) -> Sequence[Mapping[str, float]]:
        return figures.tally(state.record(), self.players)

    def figures(self, totals: Mapping[str, float]) -> Mapping[str, float | None]:
        return figures.summarise(totals)

    def show_game(self, state: State, names: Sequence[str]) -> str:
        return display.show_game(state.record(), names)

    def show_view(self, view: Mapping[str, Any], names: Sequence[str]) -> str:
        return display.show_view(view, names)

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        return display.show_hand(event["record"], names)

    def read_action(self, typed: str) -> str:
        return display.read_action(typed)
