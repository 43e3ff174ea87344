"""Who takes a trick, and who scores the four points."""

from collections.abc import Sequence

from arena.games.racehorse.cards import GAME_VALUE, RANK
from arena.games.racehorse.shapes import Move, Points


def trick_winner(trick: Sequence[Move], trump: str) -> int:
    """Return the seat that takes the trick, or that is taking it so far."""
    winner, best = trick[0]
    for seat, card in trick:
        if card[1] == best[1]:
            if RANK[card] > RANK[best]:
                winner, best = seat, card
        elif card[1] == trump:
            winner, best = seat, card
    return winner


def score_points(
    tricks: Sequence[Sequence[Move]], winners: Sequence[int], trump: str, pooled: bool
) -> Points:
    """Return the seat that scores each point. `winners` has the seat that took each trick.

    With `pooled`, Game goes to the pitcher for more than half of the count, or else to nobody.
    """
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
        pitcher, _ = tricks[0][0]  # The pitcher leads to the first trick.
        game = pitcher if 2 * counts[pitcher] > sum(counts) else None
    else:
        most = max(counts)
        game = counts.index(most) if counts.count(most) == 1 else None
    _, holder_of_highest, _ = max(trumps)
    _, _, winner_of_lowest = min(trumps)
    return {"high": holder_of_highest, "low": winner_of_lowest, "jack": jack, "game": game}
