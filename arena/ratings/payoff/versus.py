"""Head-to-head records: how each pair of bots did on the boards that they shared."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints, ScoreArrays, add_up
from arena.ratings.payoff.uncertainty import BOARDS_TO_TRUST_NO_VARIANCE, LEAST_BOARDS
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
    """A HeadToHead for each ordered pair that has met, or only for the pairs among `current`.

    A bot that forfeits loses all the match's boards. If both forfeit, they tie.
    """
    if current is not None:
        arrays = arrays.disqualify(set(range(arrays.bots)) - set(current))
    if not arrays.scores.size:
        return []
    encounters = _Encounters(arrays)
    reverse = encounters.reverse
    boards = encounters.sum_by_pair(np.ones(1)) * encounters.boards
    wins = encounters.sum_by_pair(encounters.boards_won)
    losses = wins[reverse]
    forfeits = encounters.sum_by_pair(encounters.bot_forfeited)
    lead, reach_up = _leads(encounters, forfeits)

    # In the order of HeadToHead's fields.
    columns = [
        encounters.bots.tolist(),
        encounters.opponents.tolist(),
        _as_counts(boards),
        _as_counts(wins),
        _as_counts(boards - wins - losses),
        _as_counts(losses),
        _none_for_nan(lead),
        _none_for_nan(lead - reach_up[reverse]),
        _none_for_nan(lead + reach_up),
        _as_counts(forfeits),
    ]
    return [HeadToHead(*row) for row in zip(*columns, strict=True)]


def _as_counts(values: Floats) -> list[int]:
    counts: list[int] = values.astype(int).tolist()
    return counts


def _none_for_nan(values: Floats) -> list[float | None]:
    figures: list[float | None] = np.where(np.isnan(values), np.array(None), values).tolist()
    return figures


def _leads(encounters: "_Encounters", forfeits: Floats) -> tuple[Floats, Floats]:
    """By pair: the mean lead, and how far its interval reaches above it. NaN means unknown.

    The interval reaches as far below as that of the reversed pair reaches above.
    """
    both_finished = ~encounters.bot_forfeited & ~encounters.opponent_forfeited
    either_finished = ~encounters.bot_forfeited | ~encounters.opponent_forfeited
    finished_matches = encounters.sum_by_pair(both_finished)
    lead, radius = encounters.mean_and_radius(either_finished)
    lead[finished_matches == 0] = np.nan

    # Forfeits add to the spread, which must not raise the top of the quitter's interval. So its
    # top allows only for the luck of the finished matches, in proportion to their share.
    _, luck_radius = encounters.mean_and_radius(both_finished)
    luck_radius *= finished_matches / np.maximum(1, encounters.sum_by_pair(either_finished))
    forfeited_more = forfeits > forfeits[encounters.reverse]
    reach_up = np.where(forfeited_more, np.fmin(radius, luck_radius), radius)
    reach_up[np.isnan(luck_radius)] = np.nan
    if encounters.played_out is not None:
        reach_up = np.where(
            np.isnan(reach_up), np.nan, np.fmin(reach_up, encounters.steady_radius())
        )
    return lead, reach_up


class _Encounters:
    """Arrays with an entry for each encounter: a match, and an ordered pair of entrants in it.

    Arrays "by pair" have an entry for each ordered pair that has met.
    """

    def __init__(self, arrays: ScoreArrays) -> None:
        tables = arrays.ranked_tables().astype(np.int64)
        position_pairs = np.array(list(permutations(range(tables.shape[1]), 2)), int).reshape(-1, 2)
        both_ranked = (tables != HOUSE)[:, position_pairs].all(axis=2)
        match, position_pair = np.nonzero(both_ranked)
        own_position, other_position = position_pairs[position_pair].T

        keys = tables[match, own_position] * arrays.bots + tables[match, other_position]
        pair_keys, self._pair_indexes = np.unique(keys, return_inverse=True)
        self.bots: Ints = pair_keys // arrays.bots
        """By pair: its first entrant."""
        self.opponents: Ints = pair_keys % arrays.bots
        """By pair: its second entrant."""
        self.reverse: Ints = np.searchsorted(pair_keys, self.opponents * arrays.bots + self.bots)
        """By pair: the index of the same two the other way round."""

        self.boards: int = arrays.scores.shape[1]
        """In each match."""
        self.bot_forfeited: Bools = arrays.forfeited[match, own_position]
        self.opponent_forfeited: Bools = arrays.forfeited[match, other_position]
        own_scores = arrays.scores[match, :, own_position]
        other_scores = arrays.scores[match, :, other_position]
        leads = (own_scores - other_scores).astype(np.float64)

        tolerance = TIE * np.maximum(1, np.maximum(abs(own_scores), abs(other_scores)))
        self.boards_won = (leads > tolerance).sum(axis=1)
        self.boards_won[self.opponent_forfeited] = self.boards
        self.boards_won[self.bot_forfeited] = 0

        # On a forfeited board the quitter has the table's lowest score, or its worst lead over
        # this opponent if that is lower. Leaving the board out would reward it.
        worst_lead = np.zeros(len(pair_keys))
        np.minimum.at(worst_lead, self._pair_indexes, leads.min(axis=1))
        best_lead = -worst_lead[self.reverse]
        lowest = arrays.scores.min(axis=2)
        lost = self.bot_forfeited
        leads[lost] = np.minimum(
            lowest[match[lost]] - other_scores[lost], worst_lead[self._pair_indexes[lost], None]
        )
        won = self.opponent_forfeited
        leads[won] = np.maximum(
            own_scores[won] - lowest[match[won]], best_lead[self._pair_indexes[won], None]
        )
        self._mean_leads: Floats = leads.mean(axis=1)
        self._squares_within: Floats = leads.var(axis=1) * self.boards
        self._leads = leads
        self.played_out: Bools | None = None
        """[encounters, boards]: False where the bot forfeited a game singly. None if none did."""
        if arrays.forfeited_games is not None:
            self.played_out = ~arrays.forfeited_games[match, :, own_position]

    def steady_radius(self) -> Floats:
        """By pair: the radius without the spread of the games that the bot forfeited, or NaN.

        See `steadying` for why. Here their boards count as the bot's mean lead on its others.
        """
        assert self.played_out is not None
        boards = self.sum_by_pair(self.played_out.sum(axis=1))
        total = self.sum_by_pair((self._leads * self.played_out).sum(axis=1))
        means = (total / np.maximum(1, boards))[self._pair_indexes, None]
        leads = np.where(self.played_out, self._leads, means)
        steady = copy(self)
        steady._mean_leads = leads.mean(axis=1)
        steady._squares_within = leads.var(axis=1) * self.boards
        _, radius = steady.mean_and_radius(np.ones(len(leads), bool))
        has_forfeited = self.sum_by_pair((~self.played_out).sum(axis=1)) > 0
        return np.where(has_forfeited & (boards >= LEAST_BOARDS), radius, np.nan)

    def sum_by_pair(self, values: Floats | Bools) -> Floats:
        """Each pair's sum of `values`, which are by encounter."""
        return add_up(self._pair_indexes, values, len(self.bots))

    def mean_and_radius(self, counted: Bools) -> tuple[Floats, Floats]:
        """By pair: the mean lead in those encounters, and its 95% radius or else NaN."""
        matches = self.sum_by_pair(counted)
        boards = matches * self.boards
        mean = self.sum_by_pair(self._mean_leads * counted) / np.maximum(1, matches)
        deviations = self._mean_leads - mean[self._pair_indexes]
        squares_between = self.sum_by_pair(deviations**2 * counted) * self.boards
        squares_within = self.sum_by_pair(self._squares_within * counted)

        # Two estimates of a board's variance. The one by match is larger if the boards of a match
        # are alike, as they are when the others at the table matter to the lead.
        board_freedom = np.maximum(1, boards - 1)
        match_freedom = np.maximum(1, matches - 1)
        by_board = (squares_between + squares_within) / board_freedom
        by_match = squares_between / match_freedom
        variance = np.maximum(by_board, by_match)
        varies = variance > (TIE * np.maximum(1, abs(mean))) ** 2

        # Satterthwaite's degrees of freedom, for the boards' share and the matches' excess.
        share = np.divide(by_board, variance, out=np.ones(len(mean)), where=varies)
        freedom = 1 / (share / board_freedom + (1 - share) / match_freedom)
        radius = stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance / np.maximum(1, boards))
        enough = boards >= np.where(varies, LEAST_BOARDS, BOARDS_TO_TRUST_NO_VARIANCE)
        return mean, np.where(enough, radius, np.nan)
