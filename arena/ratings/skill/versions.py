"""A rolling tournament's entrants, and how a new version's rating follows from the last one's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import exp, sqrt

from arena.model.entrants import HOUSE
from arena.ratings.skill.updates import PRIOR, Skill, rate_match

PROVISIONAL_UNDER = 10
"""A version is provisional until it has played this many matches."""
RATING_SIGMA = 1.0
"""The sigma that every rating subtracts, so that playing more does not by itself raise a rank."""
LOWEST_START = PRIOR.mu - PRIOR.sigma
"""The lowest mu to start from. A version that always crashed says little of the next."""
WINDOW = 500
"""The latest matches, which are all that a revisit rates again."""

_EARLY_REVISITS = (10, 20, 40, 80, 160)
"""Counts of matches. The first ratings are the roughest, so they are revisited sooner."""
_UNCHANGED = 0.5
"""The chance, before it has played, that a version is as strong as its predecessor."""
_UNRELATED = 0.1
"""If it is not, the chance that it is nothing like its predecessor, as after a rewrite or a bug."""
_CHANGE = PRIOR.sigma / 2
"""The standard deviation of any other change in mu."""


@dataclass(frozen=True)
class Versions:
    """The entrants of a rolling tournament, which are numbered in order of arrival."""

    predecessors: Sequence[int | None]
    """By entrant: the earlier version of the same bot that it followed."""
    current: Collection[int]
    """Those that are still at the tables."""


def is_due(matches: int) -> bool:
    """True if the ratings should be revisited once this many matches are rated."""
    # Twice in each window, so that every match falls in some revisit.
    return matches in _EARLY_REVISITS or (matches > 0 and matches % (WINDOW // 2) == 0)


def rated_predecessor(
    entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> int | None:
    """The latest earlier version of the entrant's bot that has been rated, if there is one."""
    earlier = predecessors[entrant]
    while earlier is not None and skills[earlier] == PRIOR:
        earlier = predecessors[earlier]
    return earlier


def rate_rolling_match(
    skills: Sequence[Skill],
    predecessors: Sequence[int | None],
    table: Sequence[int],
    forfeited: Sequence[bool],
    boards: Sequence[Sequence[float]],
) -> dict[int, Skill]:
    """As `rate_match`, but a version not yet rated starts from its predecessor's mu."""
    start = list(skills)
    for entrant in table:
        if entrant != HOUSE and skills[entrant] == PRIOR:
            start[entrant] = _starting_skill(entrant, skills, predecessors)
    return rate_match(start, table, forfeited, boards)


def shown_skills(
    skills: Sequence[Skill], predecessors: Sequence[int | None], matches: Sequence[int]
) -> list[Skill]:
    """The skills to show and rank by, from the stored ones and each entrant's count of matches.

    A version's record is joined to its predecessor's as far as the two agree. So a copy keeps the
    rank that it had, and resubmitting is no way to be rid of bad luck or to try for good.
    """
    joined: list[Skill] = []
    bot_matches: list[int] = []  # By entrant: its own matches and those of all earlier versions.
    for entrant, (skill, earlier) in enumerate(zip(skills, predecessors, strict=True)):
        bot_matches.append(matches[entrant] + (0 if earlier is None else bot_matches[earlier]))
        if earlier is None or joined[earlier] == PRIOR:
            joined.append(skill)
        elif skill == PRIOR:
            joined.append(joined[earlier])
        else:
            start = _starting_skill(entrant, skills, predecessors)
            joined.append(_join(own=skill, start=start, before=joined[earlier]))

    shown = []
    for skill, count in zip(joined, bot_matches, strict=True):
        # Only a bot that is new altogether is held back by its own sigma.
        sigma = max(RATING_SIGMA, skill.sigma) if count < PROVISIONAL_UNDER else RATING_SIGMA
        shown.append(Skill(skill.mu, sigma))
    return shown


def _starting_skill(
    entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> Skill:
    """The prior that a version is rated from: its predecessor's mu, with a new bot's sigma."""
    earlier = rated_predecessor(entrant, skills, predecessors)
    return PRIOR if earlier is None else Skill(max(skills[earlier].mu, LOWEST_START), PRIOR.sigma)


def _join(own: Skill, start: Skill, before: Skill) -> Skill:
    """A version's skill, given both its own record and its predecessor's skill, `before`.

    `own` was rated from the prior `start`. Taking that prior out leaves what the version's matches
    say by themselves. Bayes's rule then weighs three cases, each with a prior of its own: that the
    version is unchanged, changed, or nothing like the last. The result has the mean and the
    variance of their mixture.
    """
    # Precision is 1 / variance. What the matches say is a normal curve about `observed`.
    precision = max(0, own.sigma**-2 - start.sigma**-2)
    if precision == 0:
        return before
    observed = own.mu + (own.mu - start.mu) * start.sigma**-2 / precision
    # Each case has its chance, and the mean and variance of its prior.
    cases = [
        (_UNCHANGED, before.mu, before.sigma**2),
        ((1 - _UNRELATED) * (1 - _UNCHANGED), before.mu, before.sigma**2 + _CHANGE**2),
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
    if total_weight == 0:  # The record is so far from every case that only it can be believed.
        return own
    mu = sum(weight * mean for weight, mean in zip(weights, means, strict=True)) / total_weight
    squares = sum(
        weight * (variance + (mean - mu) ** 2)
        for weight, mean, variance in zip(weights, means, variances, strict=True)
    )
    return Skill(mu, sqrt(squares / total_weight))
