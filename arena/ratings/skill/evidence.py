"""TrueSkill ratings that do not depend on the order of the matches.

One pass through the boards rates each against what was known of the bots at the time. Here every
board is rated again and again, against what all the other boards say, until the ratings stop
moving. That is expectation propagation, as in TrueSkill Through Time. A pass treats all boards at
once, so their order plays no part even if the passes run out first.
"""

from abc import ABC, abstractmethod

import numpy as np

from arena.ratings.arrays import Floats, add_up
from arena.ratings.skill.outcomes import Outcomes
from arena.ratings.skill.updates import BETA, PRIOR, Skill

PRIOR_PRECISION = PRIOR.sigma**-2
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


class Evidence(ABC):
    """What each outcome says of each of its entrants, and the skills that follow from them all.

    Think of an outcome as springs between its entrants. It has a "pull" on each one's mu, which is
    the slope of its log-likelihood. And it adds "precision" (1 / variance) to each one's skill.
    The skills are right when every mu is where the pulls on it, the prior's included, cancel.

    Arrays are [outcomes, positions] unless they are by entrant. An outcome with few entrants has
    unused positions, where the pull and the precision are 0.

    A subclass says how outcomes are rated, and how the equations for the mus are solved.
    """

    def __init__(self, outcomes: Outcomes, entrants: int, field_size: int) -> None:
        """`field_size` is how many entrants a board must have for none to have sat it out."""
        self.mu: Floats = np.full(entrants, PRIOR.mu)
        """By entrant."""
        self.sigma: Floats = np.full(entrants, PRIOR.sigma)
        """By entrant."""
        self._entrants = outcomes.entrants
        self._ranks = outcomes.ranks
        self._used = outcomes.used
        self._counts = outcomes.counts
        self._has_whole_field = outcomes.used.sum(axis=1) == field_size
        self._precision: Floats = np.zeros(self._entrants.shape)
        self._pull: Floats = np.zeros(self._entrants.shape)
        self._step = 1.0
        self._last_change: Floats = np.zeros(entrants)

    @abstractmethod
    def _rate_outcomes(self, mus: Floats, sigmas: Floats) -> tuple[Floats, Floats]:
        """The mus and sigmas after one TrueSkill update for each outcome, each by itself."""

    @abstractmethod
    def _solve(self, net_pull: Floats, stiffness: Floats) -> Floats:
        """By entrant: how far to move each mu, so that the prior's pull cancels the outcomes'.

        `net_pull` is by entrant. `stiffness` is that of `_stiffness`, times the outcomes' counts.
        """

    def converge(self, most_passes: int) -> list[Skill]:
        """Every entrant's skill, once the ratings stop moving or the passes are spent."""
        for _ in range(most_passes):
            mu, sigma = self.mu, self.sigma
            self._rate_again()
            rating_moves = abs(self.mu - mu) + 3 * abs(self.sigma - sigma)
            if rating_moves.max() < _STILL:
                break
        return list(map(Skill, self.mu.tolist(), self.sigma.tolist()))

    def _rate_again(self) -> None:
        """One pass: rate each outcome from the skills without it, then combine the results."""
        # Take each outcome's own evidence out of its entrants' skills.
        precision_without = np.maximum(
            (self.sigma**-2)[self._entrants] - self._precision, PRIOR_PRECISION
        )
        mu_without = (self.mu[self._entrants] - self._pull / precision_without).round(_MU_DIGITS)

        # Rate it. What that changes is the outcome's new evidence.
        mu_with, sigma_with = self._rate_outcomes(mu_without, precision_without**-0.5)
        self._move_precision(np.maximum(sigma_with**-2 - precision_without, 0) * self._used)
        pull = (mu_with - mu_without) * precision_without

        # Add up the evidence of all outcomes.
        shrinkage = (1 + self._sum_by_entrant(self._precision) / PRIOR_PRECISION) ** -0.5
        self.sigma = PRIOR.sigma * shrinkage.round(_SIGMA_DIGITS)
        stiffness = self._stiffness(mu_with, variances=1 / precision_without)
        self._balance_pulls(pull, measured_at=mu_with, stiffness=stiffness)

    def _move_precision(self, target: Floats) -> None:
        """Move the outcomes' precisions toward `target`.

        One-sided results make the passes swing to and fro. Then they go only part of the way.
        """
        change = self._sum_by_entrant(target - self._precision) * self.sigma**2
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
        # The pulls as they are at the present mus.
        pull = pull + np.einsum("opq,oq->op", stiffness, measured_at - self.mu[self._entrants])
        shift = self._solve(self._sum_by_entrant(pull), stiffness * self._counts[:, None])
        self.mu = (self.mu + shift).round(_MU_DIGITS)
        self._pull = pull - np.einsum("opq,oq->op", stiffness, shift[self._entrants])

    def _stiffness(self, mus: Floats, variances: Floats) -> Floats:
        """[outcomes, positions, positions]: roughly how far one's pull falls as another's mu rises.

        It only sets the size of the steps. Where they end is up to TrueSkill's update.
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
