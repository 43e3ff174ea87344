"""TrueSkill ratings, updated once for each board."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import erfc, fsum, isclose, sqrt
from statistics import NormalDist

with warnings.catch_warnings():
    # Its docstrings hold invalid escapes, which Python reports as it compiles them.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import trueskill

HOUSE = -1
"""Stands for a house bot wherever an entrant's index would."""
TIE = 1e-9
"""Scores this close, absolutely or relatively, differ only by the order they were summed in."""


@dataclass(frozen=True)
class Skill:
    mu: float
    sigma: float

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma


PRIOR = Skill(25.0, 25.0 / 3)

_TRUESKILL = trueskill.TrueSkill(
    mu=PRIOR.mu,
    sigma=PRIOR.sigma,
    tau=0,  # A bot version never changes.
    draw_probability=0.01,  # At 0 a tie makes sigma grow; much higher, and list order matters.
    # The package's own cdf has seven digits, too few for the narrow band that is a tie.
    backend=(lambda x: erfc(-x / sqrt(2)) / 2, NormalDist().pdf, NormalDist().inv_cdf),
)


def rate_match(
    skills: Sequence[Skill],
    table: Sequence[int],
    forfeited: Sequence[bool],
    boards: Sequence[Sequence[float]],
) -> dict[int, Skill]:
    """The new skills of the table's entrants. `boards[b][position]` is a score."""
    positions = [position for position, bot in enumerate(table) if bot != HOUSE]
    rated = [skills[table[position]] for position in positions]
    out = [forfeited[position] for position in positions]
    if len(positions) > 1 and not all(out):
        for board in boards:
            places = _places([board[position] for position in positions], out)
            level = not any(places) and len({skill.mu for skill in rated}) == 1
            # A tie among equals only shrinks sigma, which would lift them over those who sat out.
            if not level or len(positions) == len(skills):
                rated = _rate_board(rated, places)
    return {int(table[position]): skill for position, skill in zip(positions, rated, strict=True)}


def _places(scores: Sequence[float], forfeited: Sequence[bool]) -> list[int]:
    places = [len(scores) if out else 0 for out in forfeited]
    playing = [index for index, out in enumerate(forfeited) if not out]
    for above, below in pairwise(sorted(playing, key=lambda index: -scores[index])):
        tied = isclose(scores[above], scores[below], rel_tol=TIE, abs_tol=TIE)
        places[below] = places[above] + (not tied)
    return places


def _rate_board(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    # TrueSkill treats tied players by their order in the list. So that order must not be the
    # table's, and those whom nothing tells apart share their updates.
    entries = list(zip(places, skills, strict=True))
    ordered = sorted(entries, key=lambda entry: (entry[0], -entry[1].mu, entry[1].sigma))
    updates = defaultdict(list)
    for entry, update in zip(ordered, _update(ordered), strict=True):
        updates[entry].append(update)
    return [_mean(updates[entry]) for entry in entries]


def _update(entries: Sequence[tuple[int, Skill]]) -> list[Skill]:
    places = [place for place, _ in entries]
    mus = [skill.mu for _, skill in entries]
    while True:
        teams = [
            (trueskill.Rating(mu, skill.sigma),)
            for mu, (_, skill) in zip(mus, entries, strict=True)
        ]
        try:
            rated = _TRUESKILL.rate(teams, places)
        except FloatingPointError:
            if max(mus) - min(mus) < 1:
                raise
            # The result's probability underflowed: rate it as if the gaps were narrower.
            mus = [mu / 2 for mu in mus]
        else:
            return [
                Skill(skill.mu + new.mu - mu, new.sigma)
                for (_, skill), mu, (new,) in zip(entries, mus, rated, strict=True)
            ]


def _mean(skills: Sequence[Skill]) -> Skill:
    return Skill(
        fsum(skill.mu for skill in skills) / len(skills),
        fsum(skill.sigma for skill in skills) / len(skills),
    )
