"""The cards and the bids. A card is its rank and its suit: "AS", "TH", "2C"."""

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
HAND_SIZE = 6

DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
"""The 52 cards, in the order in which hands are sorted."""
ORDER = {card: index for index, card in enumerate(DECK)}
"""Each card's index in DECK."""
RANK = {card: RANKS.index(card[0]) + 2 for card in DECK}
"""Each card's rank, from 2 for a deuce to 14 for an ace."""
GAME_VALUE = {card: {"A": 4, "K": 3, "Q": 2, "J": 1, "T": 10}.get(card[0], 0) for card in DECK}
"""What each card counts toward the point for Game."""

BIDS = {"2": 2, "3": 3, "4": 4, "smudge": 5}
"""Each bid's number: what the pitcher wins from, or pays to, each opponent."""
SMUDGE = BIDS["smudge"]
