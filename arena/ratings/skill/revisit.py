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
from arena.ratings.skill.updates import BETA, PRIOR, Skill, ranks_on_board, rate_board
from arena.ratings.skill.versions import LOWEST_START, WINDOW, rated_predecessor

MOST_OUTCOMES = 100_000
"""With more distinct boards than this, one pass is close enough, and is only centred."""
# A revisit's budget, in TrueSkill updates: so many for each board, but within these limits.
_UPDATES_A_BOARD = 3
_LEAST_UPDATES = 20_000
_MOST_UPDATES = 2 * MOST_OUTCOMES
_MOST_PASSES = 40
_STILL = 0.01
"""The passes end once no rating moves by this much."""
_SWING = 0.5
"""A pass that undoes this share of the one before is a swing, and halves the step."""
_STEP_RECOVERY = 1.1
"""After any other pass, the step grows by this factor."""
_MU_DIGITS = 6
"""Figures are rounded, so that bots with the same results stay exactly equal."""
_SIGMA_DIGITS = 9
_LEAST_LINK = 1e-30
"""Keeps two rivals linked, however sure the result between them was."""
_MOST_STIFFENING = 10
_PRIOR_PRECISION = PRIOR.sigma**-2

Outcome = tuple[tuple[int, int], ...]
"""How a board ended: the rank and the number of each entrant, best first."""


def revisit(arrays: ScoreArrays, folded: Sequence[Skill]) -> list[Skill]:
    """Every entrant's skill, given all the matches. `folded` is the result of `rate_match`."""
    outcomes = _count_outcomes(arrays)
    if len(outcomes) > MOST_OUTCOMES:
        drift = sum(skill.mu for skill in folded) / len(folded) - PRIOR.mu
        return [Skill(skill.mu - drift, skill.sigma) for skill in folded]
    ranked = [bot for bot in range(arrays.bots) if bot not in arrays.unranked]
    return _converge(outcomes, start=[PRIOR] * arrays.bots, revisited=dict.fromkeys(ranked))


def revisit_rolling(
    arrays: ScoreArrays, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> list[Skill]:
    """The skills, with those versions rated again whose matches are all in the latest WINDOW.

    Older versions keep their skills, and so hold the scale still.
    """
    held_still = np.union1d(arrays.tables[:-WINDOW], [HOUSE, *arrays.unranked])
    recent = arrays.select(slice(-WINDOW, None))
    is_new = ~np.isin(recent.tables, held_still)
    revisited = {
        version: rated_predecessor(version, skills, predecessors)
        for version in np.unique(recent.tables[is_new]).tolist()
    }
    with_new_versions = recent.select(np.flatnonzero(is_new.any(axis=1)))
    return _converge(_count_outcomes(with_new_versions), start=skills, revisited=revisited)


def _converge(
    outcomes: Counter[Outcome], start: Sequence[Skill], revisited: Mapping[int, int | None]
) -> list[Skill]:
    """The skills after passes over the outcomes, until they stop moving or the budget is spent.

    Only the entrants that are keys of `revisited` change. Its values are their predecessors, on
    whose mu their priors are centred, or None for the usual prior.
    """
    if not outcomes:
        return list(start)
    budget = min(_MOST_UPDATES, max(_LEAST_UPDATES, _UPDATES_A_BOARD * outcomes.total()))
    # The first pass is not counted. Where all start from the same skill, it costs next to nothing.
    passes = 1 + min(_MOST_PASSES, budget // len(outcomes))
    evidence = _Evidence(outcomes, start, revisited)
    for _ in range(passes):
        mu, sigma = evidence.mu, evidence.sigma
        evidence.rate_again()
        rating_moves = abs(evidence.mu - mu) + 3 * abs(evidence.sigma - sigma)
        if rating_moves.max() < _STILL:
            break
    return list(map(Skill, evidence.mu.tolist(), evidence.sigma.tolist()))


def _count_outcomes(arrays: ScoreArrays) -> Counter[Outcome]:
    """How many boards ended in each way. Those that ended alike need to be rated only once."""
    outcomes: Counter[Outcome] = Counter()
    for table, forfeited, boards in zip(
        arrays.ranked_tables(), arrays.forfeited, arrays.scores, strict=True
    ):
        ranked = table != HOUSE
        entrants = table[ranked].tolist()
        forfeits = forfeited[ranked].tolist()
        if len(entrants) > 1 and not all(forfeits):
            for scores in boards[:, ranked].tolist():
                ranks = ranks_on_board(scores, forfeits)
                outcomes[tuple(sorted(zip(ranks, entrants, strict=True)))] += 1
    return outcomes


class _Evidence:
    """What each outcome says of each of its entrants, and the skills that follow from them all.

    Think of an outcome as springs between its entrants. It has a "pull" on each one's mu, which is
    the slope of its log-likelihood. And it adds "precision" (1 / variance) to each one's skill.
    The skills are right when every mu is where the pulls on it, the prior's included, cancel.

    Arrays are [outcomes, positions] unless they are by entrant. An outcome with few entrants has
    unused positions, where the pull and the precision are 0.
    """

    def __init__(
        self,
        outcomes: Counter[Outcome],
        start: Sequence[Skill],
        revisited: Mapping[int, int | None],
    ) -> None:
        self.mu: Floats = np.array([skill.mu for skill in start], float)
        """By entrant."""
        self.sigma: Floats = np.array([skill.sigma for skill in start], float)
        """By entrant."""
        self._revisited = revisited
        self._is_revisited = np.isin(np.arange(len(start)), list(revisited))

        self._outcomes = sorted(outcomes)
        self._counts = np.array([[outcomes[outcome]] for outcome in self._outcomes])
        positions = max(map(len, outcomes))
        unused = ((0, HOUSE),)
        padded = np.array(
            [outcome + unused * (positions - len(outcome)) for outcome in self._outcomes]
        )
        self._ranks: Ints = padded[:, :, 0]
        self._used = padded[:, :, 1] != HOUSE
        self._entrants: Ints = np.maximum(padded[:, :, 1], 0)
        self._field_size = len(np.union1d(list(revisited), self._entrants[self._used]))

        self._precision: Floats = np.zeros(self._entrants.shape)
        self._pull: Floats = np.zeros(self._entrants.shape)
        self._step = 1.0
        self._last_change: Floats = np.zeros(len(start))
        self._rate_board = lru_cache(maxsize=1000)(rate_board)

    def rate_again(self) -> None:
        """One pass: rate each outcome from the skills without it, then combine the results."""
        # Take each outcome's own evidence out of its entrants' skills.
        revisited = self._is_revisited[self._entrants]
        precision_without = np.maximum(
            self.sigma[self._entrants] ** -2 - self._precision * revisited, _PRIOR_PRECISION
        )
        mu_without = self.mu[self._entrants] - self._pull * revisited / precision_without
        mu_without = mu_without.round(_MU_DIGITS)

        # Rate it. What that changes is the outcome's new evidence.
        mu_with, sigma_with = self._rate_outcomes(mu_without, precision_without**-0.5)
        self._move_precision(np.maximum(sigma_with**-2 - precision_without, 0) * self._used)
        pull = (mu_with - mu_without) * precision_without

        # Add up the evidence of all outcomes.
        shrinkage = (1 + self._sum_by_entrant(self._precision) / _PRIOR_PRECISION) ** -0.5
        sigma = PRIOR.sigma * shrinkage.round(_SIGMA_DIGITS)
        self.sigma = np.where(self._is_revisited, sigma, self.sigma)
        stiffness = self._stiffness(mu_with, variances=revisited / precision_without)
        self._balance_pulls(pull, measured_at=mu_with, stiffness=stiffness)

    def _rate_outcomes(self, mus: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
        """The mus and sigmas after one TrueSkill update for each outcome, each by itself."""
        mus, sigmas = mus.copy(), sigmas.copy()
        for outcome, mu, sigma in zip(self._outcomes, mus, sigmas, strict=True):
            size = len(outcome)
            skills = tuple(map(Skill, mu[:size].tolist(), sigma[:size].tolist()))
            ranks = tuple(rank for rank, _ in outcome)
            whole_field = size == self._field_size
            rated = self._rate_board(skills, ranks, whole_field)
            mu[:size] = [skill.mu for skill in rated]
            sigma[:size] = [skill.sigma for skill in rated]
        return mus, sigmas

    def _move_precision(self, target: Floats) -> None:
        """Move the outcomes' precisions toward `target`.

        One-sided results make the passes swing to and fro. Then they go only part of the way.
        """
        change = self._sum_by_entrant(target - self._precision) * self.sigma**2 * self._is_revisited
        last = self._last_change
        swings = change @ last < -_SWING * (last @ last)
        self._step = self._step / 2 if swings else min(1, self._step * _STEP_RECOVERY)
        if self._precision.any():  # The first pass always goes too far, and is no swing.
            self._last_change = change
        self._precision += self._step * (target - self._precision)

    def _balance_pulls(self, pull: Floats, measured_at: Floats, stiffness: Floats) -> None:
        """Move every mu to where the pulls on it cancel the prior's: a step of Newton's method.

        `measured_at` has the mus at which `pull` holds. All entrants move at once, because moving
        each by itself would take hundreds of passes in a field with a strict order.
        """
        # Each revisited entrant has a row of the equations. The others share one more row, which
        # is left out of the solution.
        size = len(self._revisited)
        row_by_entrant = np.where(self._is_revisited, self._is_revisited.cumsum() - 1, size)
        rows = row_by_entrant[self._entrants]
        cells = rows[:, :, None] * (size + 1) + rows[:, None, :]
        matrix = add_up(cells, stiffness * self._counts[:, None], size + 1, size + 1)
        # The pulls as they are at the present mus.
        pull = pull + np.einsum("opq,oq->op", stiffness, measured_at - self.mu[self._entrants])
        net_pull = self._sum_by_entrant(pull)

        # The prior is one more spring. It may be tied to a predecessor that is moving too.
        for entrant, earlier in self._revisited.items():
            row = row_by_entrant[entrant]
            centre = PRIOR.mu if earlier is None else max(self.mu[earlier], LOWEST_START)
            net_pull[entrant] += _PRIOR_PRECISION * (centre - self.mu[entrant])
            matrix[row, row] += _PRIOR_PRECISION
            if earlier is not None and centre > LOWEST_START:
                matrix[row, row_by_entrant[earlier]] -= _PRIOR_PRECISION

        shift = np.append(np.linalg.solve(matrix[:size, :size], net_pull[self._is_revisited]), 0)
        moved = (self.mu + shift[row_by_entrant]).round(_MU_DIGITS)
        self.mu = np.where(self._is_revisited, moved, self.mu)
        self._pull = pull - np.einsum("opq,oq->op", stiffness, shift[rows])

    def _stiffness(self, mus: Floats, variances: Floats) -> Floats:
        """[outcomes, positions, positions]: roughly how far one's pull falls as another's mu rises.

        It only sets the size of the steps. Where they end is up to the `trueskill` package.
        """
        positions = mus.shape[1]
        # An entrant's precision is shared among its links to its rivals. A link is the weaker,
        # the more the result between the two was expected.
        finished_ahead = np.sign(self._ranks[:, None, :] - self._ranks[:, :, None])
        expected_by = np.maximum(0, finished_ahead * (mus[:, :, None] - mus[:, None, :]))
        gap_variances = 2 * BETA**2 + variances[:, :, None] + variances[:, None, :]
        are_rivals = (
            self._used[:, :, None] & self._used[:, None, :] & ~np.eye(positions, dtype=bool)
        )
        links = (np.exp(-(expected_by**2) / (2 * gap_variances)) + _LEAST_LINK) * are_rivals
        links /= np.maximum(links.sum(axis=2, keepdims=True), _LEAST_LINK)
        # Doubt about the rivals lowered the precision, but does not soften the pull. So undo that.
        doubt = np.einsum("opq,oq->op", links**2, variances)
        own = self._precision / np.maximum(1 - self._precision * doubt, 1 / _MOST_STIFFENING)
        links *= own[:, :, None]
        links = (links + links.transpose(0, 2, 1)) / 2
        stiffness: Floats = links.sum(axis=2)[:, :, None] * np.eye(positions) - links
        return stiffness

    def _sum_by_entrant(self, values: Floats) -> Floats:
        """Each entrant's sum of `values`, with an outcome counted as often as it occurred."""
        return add_up(self._entrants, values * self._counts, len(self.mu))
