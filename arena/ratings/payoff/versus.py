"""Head-to-head records: how each pair of bots did on the boards that they shared."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints, ScoreArrays, add_up
from arena.ratings.payoff.money import BOARDS_TO_TRUST_NO_VARIANCE
from arena.ratings.sequential import ALPHA
from arena.ratings.skill.updates import TIE


@dataclass(frozen=True)
class HeadToHead:
    """One bot's record against another. A figure with too little data behind it is None."""

    bot: int
    opponent: int
    boards: int
    wins: int
    ties: int
    losses: int
    difference: float | None
    """The bot's mean score minus the opponent's. None until both have finished a match."""
    low: float | None = None
    high: float | None = None
    """With `low`, the difference's 95% interval."""
    forfeits: int = 0
    """The matches with this opponent that the bot forfeited."""


def versus(arrays: ScoreArrays, current: Collection[int] | None = None) -> list[HeadToHead]:
    """A HeadToHead for each ordered pair that has met. A forfeit loses the board; two tie it.

    With `current`, only the pairs of those entrants.
    """
    if current is not None:
        arrays = arrays.disqualify(set(range(arrays.bots)) - set(current))
    if not arrays.scores.size:
        return []
    boards = arrays.scores.shape[1]
    meetings = _Meetings(arrays)
    quits, mirror = meetings.quits, meetings.mirror
    finished = ~quits & ~meetings.other_quits
    shared = meetings.total(np.ones(1)) * boards
    wins = meetings.total(np.where(finished, meetings.ahead, ~quits * boards))
    forfeits = meetings.total(quits)

    counted = ~(quits & meetings.other_quits)
    lead, radius = meetings.interval(counted)
    _, plain_radius = meetings.interval(finished)
    # Forfeits add to the spread, which must not raise the top of the quitter's interval.
    plain_radius *= meetings.total(finished) / np.maximum(1, meetings.total(counted))
    up = np.where(forfeits > forfeits[mirror], np.fmin(radius, plain_radius), radius)
    up[np.isnan(plain_radius)] = np.nan
    lead[meetings.total(finished) == 0] = np.nan

    counts = [*divmod(meetings.pairs, arrays.bots), shared, wins]
    counts += [shared - wins - wins[mirror], wins[mirror]]
    figures = np.column_stack([lead, lead - up[mirror], lead + up])
    return [
        HeadToHead(*record, *known, forfeited)  # type: ignore[call-arg]
        for record, known, forfeited in zip(
            np.column_stack(counts).astype(int).tolist(),
            np.where(np.isnan(figures), np.array(None), figures).tolist(),
            forfeits.astype(int).tolist(),
            strict=True,
        )
    ]


class _Meetings:
    """Arrays with an entry for each match and ordered pair of entrants in it."""

    def __init__(self, arrays: ScoreArrays) -> None:
        tables = arrays.ranked_tables().astype(np.int64)
        seats = np.array(list(permutations(range(tables.shape[1]), 2)), int).reshape(-1, 2)
        match, couple = np.nonzero((tables != HOUSE)[:, seats].all(axis=2))
        mine, theirs = seats[couple].T
        keys = tables[match, mine] * arrays.bots + tables[match, theirs]
        pairs, self._pair = np.unique(keys, return_inverse=True)
        self.pairs: Ints = pairs
        """Each pair that has met, as bot * bots + opponent."""
        bot, opponent = divmod(pairs, arrays.bots)
        self.mirror: Ints = np.searchsorted(pairs, opponent * arrays.bots + bot)
        """By pair: where the same two are the other way round."""
        self.quits: Bools = arrays.forfeited[match, mine]
        self.other_quits: Bools = arrays.forfeited[match, theirs]

        ours, others = arrays.scores[match, :, mine], arrays.scores[match, :, theirs]
        leads = (ours - others).astype(np.float64)
        tolerance = TIE * np.maximum(1, np.maximum(abs(ours), abs(others)))
        self.ahead: Ints = (leads > tolerance).sum(axis=1)
        # On a forfeited board the quitter has the table's lowest score, or its worst lead over
        # this opponent if that is lower. Leaving the board out would reward it.
        worst = np.zeros(len(pairs))
        np.minimum.at(worst, self._pair, leads.min(axis=1))
        lowest = arrays.scores.min(axis=2)
        lost, won = self.quits, self.other_quits
        leads[lost] = np.minimum(lowest[match[lost]] - others[lost], worst[self._pair[lost], None])
        leads[won] = np.maximum(
            ours[won] - lowest[match[won]], -worst[self.mirror[self._pair[won]], None]
        )
        self._boards = leads.shape[1]
        self._means: Floats = leads.mean(axis=1)
        self._squares: Floats = leads.var(axis=1) * self._boards

    def total(self, values: Floats | Bools) -> Floats:
        """By pair."""
        return add_up(self._pair, values, len(self.pairs))

    def interval(self, counted: Bools) -> tuple[Floats, Floats]:
        """By pair: the mean lead in those matches, and its 95% radius, or NaN if there is none."""
        matches = self.total(counted)
        boards = matches * self._boards
        mean = self.total(self._means * counted) / np.maximum(1, matches)
        between = self.total((self._means - mean[self._pair]) ** 2 * counted) * self._boards
        by_board = (between + self.total(self._squares * counted)) / np.maximum(1, boards - 1)
        # The boards of a match are alike if the others at the table matter to the lead.
        variance = np.maximum(by_board, between / np.maximum(1, matches - 1))
        varies = variance > (TIE * np.maximum(1, abs(mean))) ** 2
        share = np.divide(by_board, variance, out=np.ones(len(mean)), where=varies)
        # Satterthwaite's degrees of freedom, for the boards' share and the matches' excess.
        freedom = 1 / (share / np.maximum(1, boards - 1) + (1 - share) / np.maximum(1, matches - 1))
        radius = stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance / np.maximum(1, boards))
        enough = boards >= np.where(varies, 3, BOARDS_TO_TRUST_NO_VARIANCE)
        return mean, np.where(enough, radius, np.nan)
