"""Head-to-head records: how each pair of bots did on the boards that they shared."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from arena.ratings.arrays import HOUSE, ScoreArrays
from arena.ratings.skill import TIE


@dataclass(frozen=True)
class HeadToHead:
    bot: int
    opponent: int
    boards: int
    wins: int
    ties: int
    losses: int
    difference: float | None
    """The bot's mean score minus the opponent's, on the boards where neither forfeited."""


def versus(arrays: ScoreArrays) -> list[HeadToHead]:
    """A HeadToHead for each ordered pair that has met. A forfeit loses the board; two tie it."""
    if not arrays.scores.size:
        return []
    _, boards, seats = arrays.scores.shape
    tables = arrays.tables.astype(np.int64)
    shared, wins, clean, lead = np.zeros((4, arrays.bots, arrays.bots))
    for mine, theirs in permutations(range(seats), 2):
        met = (tables[:, mine] != HOUSE) & (tables[:, theirs] != HOUSE)
        pair = (tables[met, mine], tables[met, theirs])
        ours, others = arrays.scores[met, :, mine], arrays.scores[met, :, theirs]
        playing = ~arrays.forfeited[met, mine]
        both = playing & ~arrays.forfeited[met, theirs]
        ahead = ours - others > TIE * np.maximum(1, np.maximum(abs(ours), abs(others)))
        np.add.at(shared, pair, boards)
        np.add.at(wins, pair, np.where(both, ahead.sum(axis=1), playing * boards))
        np.add.at(clean, pair, both * boards)
        np.add.at(lead, pair, np.where(both, (ours - others).sum(axis=1), 0))
    return [
        HeadToHead(
            bot=a,
            opponent=b,
            boards=int(shared[a, b]),
            wins=int(wins[a, b]),
            ties=int(shared[a, b] - wins[a, b] - wins[b, a]),
            losses=int(wins[b, a]),
            difference=float(lead[a, b] / clean[a, b]) if clean[a, b] else None,
        )
        for a, b in np.argwhere(shared).tolist()
    ]
