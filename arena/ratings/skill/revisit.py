"""TrueSkill ratings that do not depend on the order of the matches.

One pass through the boards rates each against what was known of the bots at the time. Here every
board is rated again and again, against what all the other boards say, until the ratings stop
moving. That is expectation propagation, as in TrueSkill Through Time. A pass treats all boards at
once, so their order plays no part even if the passes run out first.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Floats, Ints, ScoreArrays, add_up
from arena.ratings.skill.updates import BETA, PRIOR, Skill, places_on, rate_board
from arena.ratings.skill.versions import LOWEST_START, WINDOW, rated_predecessor

MOST_OUTCOMES = 100_000
"""With more distinct boards than this, one pass is close enough, and is only centred."""
_UPDATES_A_BOARD = 3
_LEAST_UPDATES = 20_000
_MOST_UPDATES = 2 * MOST_OUTCOMES
_MOST_PASSES = 40
_STILL = 0.01
"""The passes end once no rating moves by this much."""
_SWING = 0.5
"""A pass that undoes this share of the one before is a swing."""
_DIGITS = 6
"""Figures are rounded to these, so that bots with the same results stay exactly equal."""
_PRIOR_PRECISION = PRIOR.sigma**-2

Outcome = tuple[tuple[int, int], ...]
"""How a board ended: the place and the number of each entrant, best first."""


def revisit(arrays: ScoreArrays, folded: Sequence[Skill]) -> list[Skill]:
    """Every entrant's skill, given all the matches. `folded` is the result of `rate_match`."""
    outcomes = _count_outcomes(arrays)
    if len(outcomes) > MOST_OUTCOMES:
        drift = sum(skill.mu for skill in folded) / len(folded) - PRIOR.mu
        return [Skill(skill.mu - drift, skill.sigma) for skill in folded]
    # The first pass costs next to nothing, because every bot starts from the same skill.
    ranked = [bot for bot in range(arrays.bots) if bot not in arrays.unranked]
    return _converge(outcomes, [PRIOR] * arrays.bots, dict.fromkeys(ranked))


def revisit_rolling(
    arrays: ScoreArrays, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> list[Skill]:
    """The skills, with those versions rated again whose matches are all in the latest WINDOW.

    Older versions keep their skills, and so hold the scale still.
    """
    older = np.union1d(arrays.tables[:-WINDOW], [HOUSE, *arrays.unranked])
    recent = arrays.select(slice(-WINDOW, None))
    fresh = ~np.isin(recent.tables, older)
    revisited = {
        version: rated_predecessor(version, skills, predecessors)
        for version in np.unique(recent.tables[fresh]).tolist()
    }
    return _converge(
        _count_outcomes(recent.select(np.flatnonzero(fresh.any(axis=1)))), skills, revisited
    )


def _converge(
    outcomes: Counter[Outcome], start: Sequence[Skill], revisited: Mapping[int, int | None]
) -> list[Skill]:
    """Only the keys of `revisited` change. Each has the bot on whose mu its prior is centred."""
    if not outcomes:
        return list(start)
    updates = min(_MOST_UPDATES, max(_LEAST_UPDATES, _UPDATES_A_BOARD * outcomes.total()))
    evidence = _Evidence(outcomes, start, revisited)
    for _ in range(1 + min(_MOST_PASSES, updates // len(outcomes))):
        mu, sigma = evidence.mu, evidence.sigma
        evidence.rate_again()
        if max(abs(evidence.mu - mu) + 3 * abs(evidence.sigma - sigma)) < _STILL:
            break
    return list(map(Skill, evidence.mu.tolist(), evidence.sigma.tolist()))


def _count_outcomes(arrays: ScoreArrays) -> Counter[Outcome]:
    """Boards that ended alike are rated once, and counted as often as they occurred."""
    outcomes: Counter[Outcome] = Counter()
    for table, forfeited, boards in zip(
        arrays.ranked_tables(), arrays.forfeited, arrays.scores, strict=True
    ):
        ranked = table != HOUSE
        bots, out = table[ranked].tolist(), forfeited[ranked].tolist()
        if len(bots) > 1 and not all(out):
            for scores in boards[:, ranked].tolist():
                outcomes[tuple(sorted(zip(places_on(scores, out), bots, strict=True)))] += 1
    return outcomes


class _Evidence:
    """What each outcome says of each of its bots, and the skills that follow from them all.

    An outcome adds `precision` (1 / variance) to a bot's skill, and has a `pull` on its mu: the
    slope of the outcome's log-likelihood. Both are [outcomes, seats], and 0 at an unused seat.
    """

    def __init__(
        self,
        outcomes: Counter[Outcome],
        start: Sequence[Skill],
        revisited: Mapping[int, int | None],
    ) -> None:
        self._outcomes = sorted(outcomes)
        self._counts = np.array([[outcomes[outcome]] for outcome in self._outcomes])
        seats = max(map(len, outcomes))
        padded = np.array([o + ((0, HOUSE),) * (seats - len(o)) for o in self._outcomes])
        self._places: Ints = padded[:, :, 0]
        self._used = padded[:, :, 1] != HOUSE
        self._who: Ints = np.maximum(padded[:, :, 1], 0)
        self._revisited = revisited
        self._moves = np.isin(np.arange(len(start)), list(revisited))
        self._field = len(np.union1d(list(revisited), self._who[self._used]))
        self._precision: Floats = np.zeros(self._who.shape)
        self._pull: Floats = np.zeros(self._who.shape)
        self._step = 1.0
        self._last_change: Floats = np.zeros(len(start))
        self._rate_board = lru_cache(maxsize=1000)(rate_board)
        self.mu: Floats = np.array([skill.mu for skill in start], float)
        self.sigma: Floats = np.array([skill.sigma for skill in start], float)

    def rate_again(self) -> None:
        """One pass: rate each outcome from the skills without it, then combine the results."""
        moves = self._moves[self._who]
        others = np.maximum(self.sigma[self._who] ** -2 - self._precision * moves, _PRIOR_PRECISION)
        before = (self.mu[self._who] - self._pull * moves / others).round(_DIGITS)
        after, sigma = self._rate(before, others**-0.5)
        self._move_precision(np.maximum(sigma**-2 - others, 0) * self._used)
        share = (1 + self._by_bot(self._precision) / _PRIOR_PRECISION) ** -0.5
        self.sigma = np.where(self._moves, PRIOR.sigma * share.round(_DIGITS + 3), self.sigma)
        self._balance((after - before) * others, after, self._stiffness(after, moves / others))

    def _rate(self, mus: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
        mus, sigmas = mus.copy(), sigmas.copy()
        for outcome, mu, sigma in zip(self._outcomes, mus, sigmas, strict=True):
            size = len(outcome)
            skills = tuple(map(Skill, mu[:size].tolist(), sigma[:size].tolist()))
            places = tuple(place for place, _ in outcome)
            rated = self._rate_board(skills, places, size == self._field)
            mu[:size], sigma[:size] = [s.mu for s in rated], [s.sigma for s in rated]
        return mus, sigmas

    def _move_precision(self, target: Floats) -> None:
        """Go only part of the way once the passes swing to and fro, as one-sided results do."""
        change = self._by_bot(target - self._precision) * self.sigma**2 * self._moves
        last = self._last_change
        swings = change @ last < -_SWING * (last @ last)
        self._step = self._step / 2 if swings else min(1, self._step * 1.1)
        if self._precision.any():  # The first pass always goes too far, and is no swing.
            self._last_change = change
        self._precision += self._step * (target - self._precision)

    def _balance(self, pull: Floats, at: Floats, stiffness: Floats) -> None:
        """Move every mu to where the pulls on it cancel the prior's: a step of Newton's method.

        `pull` was measured with the mus `at`. Moving each bot on its own would take hundreds of
        passes in a field with a strict order.
        """
        size = len(self._revisited)
        # Each bot that moves has a row. The others share the last, which is then cut off.
        rows = np.where(self._moves, self._moves.cumsum() - 1, size)
        seats = rows[self._who]
        pairs = seats[:, :, None] * (size + 1) + seats[:, None, :]
        matrix = add_up(pairs, stiffness * self._counts[:, None], size + 1, size + 1)
        pull = pull + np.einsum("ost,ot->os", stiffness, at - self.mu[self._who])
        total = self._by_bot(pull)
        for bot, earlier in self._revisited.items():
            centre = PRIOR.mu if earlier is None else max(self.mu[earlier], LOWEST_START)
            total[bot] += _PRIOR_PRECISION * (centre - self.mu[bot])
            matrix[rows[bot], rows[bot]] += _PRIOR_PRECISION
            if earlier is not None and centre > LOWEST_START:
                matrix[rows[bot], rows[earlier]] -= _PRIOR_PRECISION
        shift = np.append(np.linalg.solve(matrix[:size, :size], total[self._moves]), 0)
        self.mu = np.where(self._moves, (self.mu + shift[rows]).round(_DIGITS), self.mu)
        self._pull = pull - np.einsum("ost,ot->os", stiffness, shift[seats])

    def _stiffness(self, mus: Floats, variances: Floats) -> Floats:
        """[outcomes, seats, seats]: roughly how far one seat's pull falls as another's mu rises.

        It only sets the size of the steps. Where they end is up to the `trueskill` package.
        """
        seats = mus.shape[1]
        # A bot's precision is shared among its rivals, less those that it was expected to beat.
        order = np.sign(self._places[:, None, :] - self._places[:, :, None])
        expected = np.maximum(0, order * (mus[:, :, None] - mus[:, None, :]))
        spread = 2 * BETA**2 + variances[:, :, None] + variances[:, None, :]
        rivals = self._used[:, :, None] * self._used[:, None, :] * (1 - np.eye(seats))
        links = (np.exp(-(expected**2) / (2 * spread)) + 1e-30) * rivals
        links /= np.maximum(links.sum(axis=2, keepdims=True), 1e-300)
        # Doubt about the rivals lowered the precision, but does not soften the pull.
        doubt = np.einsum("ost,ot->os", links**2, variances)
        own = self._precision / np.maximum(1 - self._precision * doubt, 0.1)
        links *= own[:, :, None]
        links = (links + links.transpose(0, 2, 1)) / 2
        stiffness: Floats = links.sum(axis=2)[:, :, None] * np.eye(seats) - links
        return stiffness

    def _by_bot(self, values: Floats) -> Floats:
        return add_up(self._who, values * self._counts, len(self.mu))
