"""Who takes a trick, and who scores the four points."""

from collections.abc import Sequence

from arena.games.racehorse.cards import GAME_VALUE, RANK
from arena.games.racehorse.shapes import Move, Points


def trick_winner(trick: Sequence[Move], trump: str) -> int:
    """The seat that takes the trick, or that is taking it so far."""
    winner, best = trick[0]
    for seat, card in trick:
        if RANK[card] > RANK[best] if card[1] == best[1] else card[1] == trump:
            winner, best = seat, card
    return winner


def score_points(
    tricks: Sequence[Sequence[Move]], winners: Sequence[int], trump: str, pooled: bool
) -> Points:
    counts = [0] * len(tricks[0])
    trumps = []
    jack = None
    for trick, winner in zip(tricks, winners, strict=True):
        for holder, card in trick:
            counts[winner] += GAME_VALUE[card]
            if card[1] == trump:
                trumps.append((RANK[card], holder, winner))
                if card[0] == "J":
                    jack = winner
    if pooled:
        pitcher = tricks[0][0][0]
        game = pitcher if 2 * counts[pitcher] > sum(counts) else None
    else:
        most = max(counts)
        game = counts.index(most) if counts.count(most) == 1 else None
    return {"high": max(trumps)[1], "low": min(trumps)[2], "jack": jack, "game": game}
