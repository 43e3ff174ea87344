"""Head-to-head records: how each pair of bots did on the boards that they shared."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from arena.ratings.sheet import HOUSE, Sheet
from arena.ratings.skill import TIE


@dataclass(frozen=True)
class Meeting:
    bot: int
    opponent: int
    boards: int
    wins: int
    ties: int
    losses: int
    difference: float | None
    """The bot's mean score minus the opponent's, on the boards where neither forfeited."""


def versus(sheet: Sheet) -> list[Meeting]:
    """A Meeting for each ordered pair that has met. A forfeit loses the board; two tie it."""
    if not sheet.scores.size:
        return []
    _, boards, seats = sheet.scores.shape
    tables = sheet.tables.astype(np.int64)
    shared, wins, clean, lead = np.zeros((4, sheet.bots, sheet.bots))
    for mine, theirs in permutations(range(seats), 2):
        met = (tables[:, mine] != HOUSE) & (tables[:, theirs] != HOUSE)
        pair = (tables[met, mine], tables[met, theirs])
        ours, others = sheet.scores[met, :, mine], sheet.scores[met, :, theirs]
        playing = ~sheet.forfeited[met, mine]
        both = playing & ~sheet.forfeited[met, theirs]
        ahead = ours - others > TIE * np.maximum(1, np.maximum(abs(ours), abs(others)))
        np.add.at(shared, pair, boards)
        np.add.at(wins, pair, np.where(both, ahead.sum(axis=1), playing * boards))
        np.add.at(clean, pair, both * boards)
        np.add.at(lead, pair, np.where(both, (ours - others).sum(axis=1), 0))
    return [
        Meeting(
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
