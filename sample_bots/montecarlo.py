"""Guesses the hidden cards many times, plays each guess out, and takes the action that pays best.

The guesses and the play-outs both assume that everyone plays roughly as Steady does. For speed,
a card here is one bit of an integer, and a set of cards is the sum of their bits.
"""

import math
import time
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random

from arena.games.racehorse import BIDS, DECK, GAME_VALUE, RANK, Hand, sample_hand
from protocol import Start, Turn, run
from sample_bots import steady
from sample_bots.steady import Steady

SHARE = 0.5  # of the move time
CLEAR = 1.0  # standard errors by which an action must beat Steady's
HOPELESS = 2.5  # standard errors behind the best, at which an action gets no more play-outs
# Dollars added for pitching. A pitcher who makes the bid deals next, which is the best seat, and
# this bot plays the cards better than its play-outs do.
PITCHING_EDGE = 2.0
# How far to trust the model of the other players.
BID_DOUBT = 1 / 3  # a hand is e times less likely for each such step that its count is off
ODD_CARD = 0.1  # the likelihood of a card that Steady would not have played

BIT = {card: 1 << (13 * "CDHS".index(card[1]) + RANK[card] - 2) for card in DECK}
NAME = {bit: card for card, bit in BIT.items()}
GAME = {bit: GAME_VALUE[card] for card, bit in BIT.items()}
LOW = {bit: steady.LOW.get(RANK[card], 0) for card, bit in BIT.items()}
CLUBS = (1 << 13) - 1
SUIT = {bit: CLUBS << 13 * "CDHS".index(card[1]) for card, bit in BIT.items()}
JACKS = sum(bit for card, bit in BIT.items() if card[0] == "J")
TOP_THREE = sum(bit for card, bit in BIT.items() if card[0] in "AKQ")
SUIT_COUNT = [0.0]  # Steady's count, by the 13 bits of a suit
for _rank in "23456789TJQKA":
    _worth = steady.TRUMP_COUNT.get(_rank, steady.SMALL_TRUMP)
    SUIT_COUNT += [others + _worth for others in SUIT_COUNT]

Judge = Callable[[list[int], Iterable[str]], list[float]]
"""From the cards of every seat and some actions, to what each of those actions pays."""


class MonteCarlo(Steady):
    def start(self, start: Start) -> None:
        super().start(start)
        self.rules = start.rules

    def act(self, turn: Turn) -> str:
        # CPU time, which is what the arena charges: a busy machine does not cut the search short.
        deadline = time.process_time() + SHARE * turn.move_ms / 1000
        usual = super().act(turn)
        hand = sample_hand(turn.view, self.rng, self.rules)
        guess = Guess(hand, self.caution, self.rng)
        for _ in range(10):  # to forget the first deal, which took no account of the bidding
            if time.process_time() < deadline:
                guess.revise()
        judge = self.bid_judge(hand) if hand.bidding else self.card_judge(hand, guess.position)

        # All the actions meet the same guesses, so most of the luck cancels between them.
        results: dict[str, list[float]] = {action: [] for action in (usual, *turn.legal)}
        guesses, review = 0, 32
        while len(results) > 1 and time.process_time() < deadline:
            guess.revise()
            for past, payoff in zip(results.values(), judge(guess.held, results), strict=True):
                past.append(payoff)
            guesses += 1
            if guesses == review:
                results = contenders(results)
                review += review // 2
        best = leader(results)
        return usual if usual in results and lead(results[best], results[usual]) <= CLEAR else best

    def bid_judge(self, hand: Hand) -> Judge:
        me = hand.current_player()

        def judge(held: list[int], bids: Iterable[str]) -> list[float]:
            strengths = [appraise(cards)[0] - self.caution for cards in held]
            taken: dict[int, int] = {}  # by pitcher: the play does not depend on the bid
            payoffs = []
            for bid in bids:
                auction = hand.copy()
                auction.apply(bid)
                while auction.bidding:
                    legal = tuple(auction.legal_actions())
                    strength = strengths[auction.current_player()]
                    auction.apply(legal[bisect(thresholds(legal), strength)])
                pitcher = auction.current_player()
                if pitcher not in taken:
                    taken[pitcher] = Position.opening(auction).play_out(held.copy())
                edge = PITCHING_EDGE if pitcher == me else 0
                payoffs.append(payment(auction, taken[pitcher], me) + edge)
            return payoffs

        return judge

    def card_judge(self, hand: Hand, now: "Position") -> Judge:
        me = hand.current_player()

        def judge(held: list[int], cards: Iterable[str]) -> list[float]:
            payoffs: list[float] = []
            for card in cards:
                position, rest = now.copy(), held.copy()
                rest[me] ^= BIT[card]
                position.play(BIT[card])
                payoffs.append(payment(hand, position.play_out(rest), me))
            return payoffs

        return judge


def payment(hand: Hand, taken: int, seat: int) -> int:
    assert hand.bid is not None
    stake = hand.bid if taken >= hand.bid else -hand.bid
    return stake * (hand.players - 1) if seat == hand.pitcher else -stake


def leader(results: dict[str, list[float]]) -> str:
    return max(results, key=lambda action: sum(results[action]))


def lead(these: Sequence[float], those: Sequence[float]) -> float:
    """By about how many standard errors one action's results are ahead of another's."""
    spread = math.dist(these, those)
    return (sum(these) - sum(those)) / spread if spread else 0.0


def contenders(results: dict[str, list[float]]) -> dict[str, list[float]]:
    """Drops the actions that are far behind, or that have long been no different from the best."""
    best = results[leader(results)]
    return {
        action: past
        for action, past in results.items()
        if past is best or (lead(best, past) < HOPELESS and (len(past) < 200 or past != best))
    }


class Guess:
    """A deal that wanders among the possible ones, and lingers where it explains what was done.

    This is the Metropolis method. Dealing afresh would waste most deals, since few give the
    pitcher a hand worth the bid.
    """

    def __init__(self, hand: Hand, caution: float, rng: Random) -> None:
        self.rng = rng
        self.held = [sum(BIT[card] for card in cards) for cards in hand.held]
        self.dealt = [sum(BIT[card] for card in cards) for cards in hand.dealt]
        self.undealt = sum(NAME) - sum(self.dealt)
        others = [seat for seat in range(hand.players) if seat != hand.current_player()]
        hidden = self.undealt + sum(self.held[seat] for seat in others)
        self.unseen = [card for card in NAME if card & hidden]
        # The pitcher's cards matter most, and are the hardest to hit upon.
        self.visits = [seat for seat in others for _ in range(5 if seat == hand.pitcher else 2)]

        self.weakest = [-math.inf] * hand.players
        self.strongest = [math.inf] * hand.players
        auction = Hand(hand.dealt, hand.dealer, hand.rules)
        for seat, bid in hand.bids:
            legal = tuple(auction.legal_actions())
            limits = (-math.inf, *thresholds(legal), math.inf)
            self.weakest[seat] = max(self.weakest[seat], limits[legal.index(bid)] + caution)
            self.strongest[seat] = min(self.strongest[seat], limits[legal.index(bid) + 1] + caution)
            auction.apply(bid)

        self.voids = [0] * hand.players
        self.choices: list[list[tuple[Position, int]]] = [[] for _ in range(hand.players)]
        self.position = position = Position.opening(auction)
        for trick in (*hand.tricks, hand.trick):
            for seat, card in trick:
                self.choices[seat].append((position.copy(), BIT[card]))
                if not BIT[card] & (position.led | position.trump):
                    self.voids[seat] |= position.led
                position.play(BIT[card])
        self.weights = [self.likelihood(seat, cards) for seat, cards in enumerate(self.dealt)]

    def likelihood(self, seat: int, dealt: int, floor: float = 0.0) -> float:
        """How well these six cards explain what the seat did. Gives up once it is below `floor`."""
        strength = appraise(dealt)[0]
        off = max(0.0, self.weakest[seat] - strength, strength - self.strongest[seat])
        weight = math.exp(-off / BID_DOUBT)
        for position, card in self.choices[seat]:
            if weight < floor:
                break
            if position.choose(dealt & ~position.played) != card:
                weight *= ODD_CARD
        return weight

    def revise(self) -> None:
        """Offer each other seat to trade about half of its cards for undealt ones."""
        random, unseen, count = self.rng.random, self.unseen, len(self.unseen)
        for seat in self.visits:
            old = self.held[seat]
            size, free = old.bit_count(), (old | self.undealt) & ~self.voids[seat]
            new = old & self.rng.getrandbits(52)
            while new.bit_count() < size:
                new |= unseen[int(random() * count)] & free
            if new != old:
                traded, floor = old ^ new, random() * self.weights[seat]
                weight = self.likelihood(seat, self.dealt[seat] ^ traded, floor)
                if weight >= floor:
                    self.held[seat], self.weights[seat] = new, weight
                    self.dealt[seat] ^= traded
                    self.undealt ^= traded


@dataclass(slots=True)
class Position:
    """What everyone can see of the play, with the rules and Steady's choices in terms of bits."""

    players: int
    pooled: bool
    pitcher: int
    turn: int
    winner: int  # of the trick, so far
    waiting: int  # seats yet to play to the trick
    game: list[int]  # each seat's count toward Game
    trump: int = 0  # a suit is the set of its 13 cards
    played: int = 0
    captured: int = 0  # by the pitcher
    trick: int = 0
    led: int = 0
    best: int = 0
    pot: int = 0  # the trick's count toward Game
    after_pitcher: bool = False

    @staticmethod
    def opening(auction: Hand) -> "Position":
        players, pitcher = auction.players, auction.current_player()
        pooled = auction.rules.get("game_point") == "pooled"
        return Position(players, pooled, pitcher, pitcher, pitcher, players, [0] * players)

    def copy(self) -> "Position":
        # Spelt out because dataclasses.replace is too slow for every play-out.
        return Position(
            self.players, self.pooled, self.pitcher, self.turn, self.winner, self.waiting,
            self.game.copy(), self.trump, self.played, self.captured, self.trick, self.led,
            self.best, self.pot, self.after_pitcher,
        )  # fmt: skip

    def play(self, card: int) -> None:
        turn = self.turn
        self.played |= card
        self.trick |= card
        self.pot += GAME[card]
        self.waiting -= 1
        if not self.led:
            self.led, self.best = SUIT[card], card
            self.trump = self.trump or self.led
        elif card > self.best if card & SUIT[self.best] else card & self.trump:
            self.best, self.winner = card, turn
        if self.waiting:
            self.turn = (turn + 1) % self.players
            if turn == self.pitcher:
                self.after_pitcher = True
        else:
            self.turn = self.winner
            self.game[self.winner] += self.pot
            if self.winner == self.pitcher:
                self.captured |= self.trick
            self.trick = self.led = self.pot = 0
            self.waiting, self.after_pitcher = self.players, False

    def choose(self, hand: int) -> int:
        """Steady.pitch and Steady.play, branch for branch."""
        trump = self.trump
        if not trump:
            trumps = hand & appraise(hand)[1]
            if trumps & TOP_THREE:
                return 1 << trumps.bit_length() - 1
            return cheapest(trumps, trumps & -trumps)
        legal = hand & (self.led | trump) if hand & self.led else hand
        if not legal & (legal - 1):
            return legal
        seen = (self.played | hand) & trump
        low = seen & -seen
        pitching = self.turn == self.pitcher

        if not self.led:
            top = (hand & trump).bit_length()
            if pitching and top and ((trump ^ seen) >> top).bit_count() <= 1:
                return 1 << top - 1
            return cheapest(legal, low)

        best, after_pitcher = self.best, self.after_pitcher
        fellow_winning = not pitching and self.winner != self.pitcher
        if fellow_winning and (after_pitcher or (best & trump and trump ^ seen < best)):
            return richest(legal, low)

        if pitching or after_pitcher:
            above = SUIT[best] & -(best << 1)
            winners = legal & (above if best & trump else above | trump)
            if winners:
                card = richest(winners, low)
                if not card & trump:
                    return card
                trick, pot = self.trick, self.pot
                if after_pitcher or self.waiting == 1:
                    trick, pot = trick | card, pot + GAME[card]
                pot += steady.JACK * bool(trick & trump & JACKS) + LOW[low] * bool(trick & low)
                if pot >= (steady.PITCHER_TRUMPS_FOR if pitching else steady.DEFENDER_TRUMPS_FOR):
                    return card
        return cheapest(legal, low)

    def play_out(self, held: list[int]) -> int:
        """The highest bid that the pitcher would make. It uses up `held` and this position."""
        while hand := held[self.turn]:
            card = self.choose(hand) if hand & (hand - 1) else hand
            held[self.turn] = hand ^ card
            self.play(card)
        if self.captured == self.played and self.played & self.trump & JACKS:
            return BIDS["smudge"]
        trumps = self.played & self.trump
        high, low, jack = 1 << trumps.bit_length() - 1, trumps & -trumps, trumps & JACKS
        own = self.game.pop(self.pitcher)
        game = own > (sum(self.game) if self.pooled else max(self.game))
        return game + sum(bool(self.captured & card) for card in (high, low, jack))


def appraise(hand: int) -> tuple[float, int]:
    """Steady's count of the best suit, without the side cards' small share; and that suit."""
    best, trump = 0.0, 0
    for shift in (0, 13, 26, 39):
        count = SUIT_COUNT[hand >> shift & CLUBS]
        if count > best:
            best, trump = count, CLUBS << shift
    return best, trump


@cache
def thresholds(legal: tuple[str, ...]) -> list[float]:
    """The count that Steady needs for each legal action after the first."""
    return [(steady.TO_BID if bid == legal[1] else steady.TO_JUMP)[bid] for bid in legal[1:]]


@lru_cache(maxsize=4096)
def cheapest(cards: int, low: int) -> int:
    return next(filter(cards.__and__, preference(low, 1)))


@lru_cache(maxsize=4096)
def richest(cards: int, low: int) -> int:
    return next(filter(cards.__and__, preference(low, -1)))


@cache
def preference(low: int, sign: int) -> list[int]:
    """The deck in Steady's order, when `low` is the lowest trump seen."""
    values = steady.Values(NAME[low][1], [NAME[low]])
    return sorted(NAME, key=lambda bit: sign * values.prize(NAME[bit]) + values.power(NAME[bit]))


if __name__ == "__main__":
    run(MonteCarlo, batch=True)
