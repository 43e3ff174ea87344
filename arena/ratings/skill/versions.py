"""A rolling tournament's entrants, and how a new version's rating follows from the last one's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import exp, sqrt

from arena.ratings.skill.updates import PRIOR, Skill

PROVISIONAL_UNDER = 10
"""A version is provisional until it has played this many matches."""
RATING_SIGMA = 1.0
"""The sigma that every rating subtracts, so that playing more does not by itself raise a rank."""
LOWEST_START = PRIOR.mu - PRIOR.sigma
"""The lowest mu to start from. A version that always crashed says little of the next."""

_LOOK_BACK = 30
"""How many of a bot's earlier versions a new one is compared with."""
_UNCHANGED = 0.5
"""The chance, before it has played, that a version is exactly as strong as an earlier one.

The latest has half of that chance, and any before it share the other half."""
_UNRELATED = 0.1
"""If it is new, the chance that it is nothing like its predecessor, as after a rewrite or a bug."""
_CHANGE = PRIOR.sigma / 2
"""The standard deviation of any other change in mu."""


@dataclass(frozen=True)
class Versions:
    """The entrants of a rolling tournament, which are numbered in order of arrival."""

    predecessors: Sequence[int | None]
    """By entrant: the earlier version of the same bot that it followed."""
    current: Collection[int]
    """Those that are still at the tables."""


def _rated_predecessor(
    entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> int | None:
    """The latest earlier version of the entrant's bot that has been rated, if there is one."""
    earlier = predecessors[entrant]
    while earlier is not None and skills[earlier] == PRIOR:
        earlier = predecessors[earlier]
    return earlier


def shown_skills(
    skills: Sequence[Skill],
    predecessors: Sequence[int | None],
    matches: Sequence[int],
    look_back: int = _LOOK_BACK,
) -> list[Skill]:
    """The skills to show and rank by, from each version's own skill and its count of matches.

    What a version's matches say is joined to what its bot's earlier versions showed, as far as
    they agree. So a copy keeps the rank that it had, even with a bad version in between, and
    resubmitting is no way to be rid of bad luck or to try for good.
    """
    joined: list[Skill] = []
    bot_matches: list[int] = []  # By entrant: its own matches and those of all earlier versions.
    recent: list[list[Skill]] = []  # By entrant: its bot's latest joined skills, up to its own.
    for entrant, (skill, earlier) in enumerate(zip(skills, predecessors, strict=True)):
        bot_matches.append(matches[entrant] + (0 if earlier is None else bot_matches[earlier]))
        before = [] if earlier is None else recent[earlier]
        if skill == PRIOR:
            joined.append(before[-1] if before else PRIOR)
            recent.append(before)
            continue
        start = starting_skill(entrant, skills, predecessors)
        joined.append(_join(own=skill, start=start, earlier=before) if before else skill)
        recent.append([*before, joined[-1]][-look_back:])

    shown = []
    for skill, count in zip(joined, bot_matches, strict=True):
        # Only a bot that is new altogether is held back by its own sigma.
        sigma = max(RATING_SIGMA, skill.sigma) if count < PROVISIONAL_UNDER else RATING_SIGMA
        shown.append(Skill(skill.mu, sigma))
    return shown


def starting_skill(
    entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> Skill:
    """The prior that a version is rated from: its predecessor's mu, with a new bot's sigma."""
    earlier = _rated_predecessor(entrant, skills, predecessors)
    return PRIOR if earlier is None else Skill(max(skills[earlier].mu, LOWEST_START), PRIOR.sigma)


def _join(own: Skill, start: Skill, earlier: Sequence[Skill]) -> Skill:
    """A version's skill, given its own matches and the skills of its bot's earlier versions.

    `own` was rated from the prior `start`. Taking that prior out leaves what the version's matches
    say by themselves. Bayes's rule then weighs several cases, each with a prior of its own: that
    the version is one of the earlier ones again, that it is the last one changed, or that it is
    nothing like them. The result has the mean and the variance of their mixture.
    """
    *older, last = earlier
    # Precision is 1 / variance. What the matches say is a normal curve about `observed`.
    precision = max(0, own.sigma**-2 - start.sigma**-2)
    if precision == 0:
        return last
    observed = own.mu + (own.mu - start.mu) * start.sigma**-2 / precision
    # Each case has its chance, and the mean and variance of its prior.
    cases = [
        (_UNCHANGED / 2 if older else _UNCHANGED, last.mu, last.sigma**2),
        *((_UNCHANGED / 2 / len(older), skill.mu, skill.sigma**2) for skill in older),
        ((1 - _UNRELATED) * (1 - _UNCHANGED), last.mu, last.sigma**2 + _CHANGE**2),
        (_UNRELATED * (1 - _UNCHANGED), start.mu, (2 * start.sigma) ** 2),
    ]
    weights, means, variances = [], [], []
    for chance, prior_mean, prior_variance in cases:
        surprise = observed - prior_mean
        surprise_variance = prior_variance + 1 / precision
        weights.append(
            chance * exp(-(surprise**2) / (2 * surprise_variance)) / sqrt(surprise_variance)
        )
        means.append(prior_mean + surprise * prior_variance / surprise_variance)
        variances.append(prior_variance / precision / surprise_variance)
    total_weight = sum(weights)
    if total_weight == 0:  # Its matches are so far from every case that only they can be believed.
        return own
    mu = sum(weight * mean for weight, mean in zip(weights, means, strict=True)) / total_weight
    squares = sum(
        weight * (variance + (mean - mu) ** 2)
        for weight, mean, variance in zip(weights, means, variances, strict=True)
    )
    return Skill(mu, sqrt(squares / total_weight))
