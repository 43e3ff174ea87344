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

_UNCHANGED = 0.5
"""The chance, before it has played, that a version is as strong as its predecessor."""
_CHANGE = PRIOR.sigma / 2
"""The standard deviation of the change in mu, if there is one."""


@dataclass(frozen=True)
class Versions:
    """The entrants of a rolling tournament, which are numbered in order of arrival."""

    predecessors: Sequence[int | None]
    """By entrant: the earlier version of the same bot that it followed."""
    current: Collection[int]
    """Those that are still at the tables."""


def is_due(matches: int) -> bool:
    """Whether to revisit the ratings once this many matches are rated."""
    return matches in (10, 20, 40, 80, 160) or (matches > 0 and matches % (WINDOW // 2) == 0)


def rated_predecessor(
    entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]
) -> int | None:
    """The latest earlier version that has been rated."""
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
            start[entrant] = _start(entrant, skills, predecessors)
    return rate_match(start, table, forfeited, boards)


def shown_skills(
    skills: Sequence[Skill], predecessors: Sequence[int | None], matches: Sequence[int]
) -> list[Skill]:
    """The skills to show and rank by, from the stored ones and each entrant's count of matches.

    A version's record is joined to its predecessor's as far as the two agree. So a copy keeps the
    rank that it had, and resubmitting is no way to be rid of bad luck or to try for good.
    """
    joined: list[Skill] = []
    played: list[int] = []
    for entrant, (skill, earlier) in enumerate(zip(skills, predecessors, strict=True)):
        played.append(matches[entrant] + (0 if earlier is None else played[earlier]))
        if earlier is None or joined[earlier] == PRIOR:
            joined.append(skill)
        elif skill == PRIOR:
            joined.append(joined[earlier])
        else:
            joined.append(_join(skill, _start(entrant, skills, predecessors), joined[earlier]))
    # Only a bot that is new altogether is held back by its own sigma.
    return [
        Skill(skill.mu, max(RATING_SIGMA, skill.sigma if count < PROVISIONAL_UNDER else 0))
        for skill, count in zip(joined, played, strict=True)
    ]


def _start(entrant: int, skills: Sequence[Skill], predecessors: Sequence[int | None]) -> Skill:
    earlier = rated_predecessor(entrant, skills, predecessors)
    return PRIOR if earlier is None else Skill(max(skills[earlier].mu, LOWEST_START), PRIOR.sigma)


def _join(own: Skill, start: Skill, before: Skill) -> Skill:
    """Bayes's rule, over whether the version is unchanged, changed, or nothing like the last.

    `own` was rated from the prior `start`, which each case replaces with a prior of its own.
    """
    precision = max(0, own.sigma**-2 - start.sigma**-2)
    if precision == 0:
        return before
    says = own.mu + (own.mu - start.mu) * start.sigma**-2 / precision
    cases = [
        (_UNCHANGED, before.mu, before.sigma**2),
        (0.9 * (1 - _UNCHANGED), before.mu, before.sigma**2 + _CHANGE**2),
        (0.1 * (1 - _UNCHANGED), start.mu, (2 * start.sigma) ** 2),
    ]
    weights, mus, variances = [], [], []
    for chance, mu, variance in cases:
        spread = variance + 1 / precision
        weights.append(chance * exp(-((says - mu) ** 2) / (2 * spread)) / sqrt(spread))
        mus.append(mu + (says - mu) * variance / spread)
        variances.append(variance / precision / spread)
    if not (total := sum(weights)):
        return own
    mean = sum(weight * mu for weight, mu in zip(weights, mus, strict=True)) / total
    scatter = sum(
        w * (v + (mu - mean) ** 2) for w, mu, v in zip(weights, mus, variances, strict=True)
    )
    return Skill(mean, sqrt(scatter / total))
