"""TrueSkill ratings, updated once for each board."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from math import erfc, fsum, isclose, sqrt
from statistics import NormalDist

from arena.model.entrants import HOUSE

with warnings.catch_warnings():
    # Its docstrings hold invalid escapes, which Python reports as it compiles them.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import trueskill

TIE = 1e-9
"""Scores this close, absolutely or relatively, differ only by the order they were summed in."""


@dataclass(frozen=True)
class Skill:
    """What is known of a bot's strength: TrueSkill's mean and standard deviation."""

    mu: float
    sigma: float

    @property
    def rating(self) -> float:
        """A cautious figure to rank by: the bot is almost surely at least this strong."""
        return self.mu - 3 * self.sigma


PRIOR = Skill(25.0, 25.0 / 3)
"""The skill of a bot that has not played."""
BETA = PRIOR.sigma / 2
"""The standard deviation of a bot's performance on one board: TrueSkill's default."""
DRAW_PROBABILITY = 0.01
"""At 0 a tie would make sigma grow. Much higher, and the order of tied bots would matter."""
_MOST_SIGMA_GROWTH = 1.001
"""No result can make sigma grow. If it grows by more than this, the arithmetic has failed."""
_LEAST_SCALE = 1e-6

_TRUESKILL = trueskill.TrueSkill(
    mu=PRIOR.mu,
    sigma=PRIOR.sigma,
    beta=BETA,
    tau=0,  # A bot version never changes.
    draw_probability=DRAW_PROBABILITY,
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
    forfeits = [forfeited[position] for position in positions]
    if len(positions) > 1 and not all(forfeits):
        for board in boards:
            ranks = ranks_on_board([board[position] for position in positions], forfeits)
            rated = rate_board(rated, ranks, whole_field=len(positions) == len(skills))
    return {int(table[position]): skill for position, skill in zip(positions, rated, strict=True)}


def ranks_on_board(scores: Sequence[float], forfeited: Sequence[bool]) -> list[int]:
    """Each bot's rank on one board, from 0 for the best. Those that forfeited share the last."""
    ranks = [len(scores) if gave_up else 0 for gave_up in forfeited]
    playing = [index for index, gave_up in enumerate(forfeited) if not gave_up]
    for above, below in pairwise(sorted(playing, key=lambda index: -scores[index])):
        tied = isclose(scores[above], scores[below], rel_tol=TIE, abs_tol=TIE)
        ranks[below] = ranks[above] if tied else ranks[above] + 1
    return ranks


def rate_board(skills: Sequence[Skill], ranks: Sequence[int], whole_field: bool) -> list[Skill]:
    """The skills after one board. `whole_field` says that no entrant sat it out."""
    all_tied = not any(ranks)
    if all_tied and not whole_field and len({skill.mu for skill in skills}) == 1:
        # A tie among equals only shrinks sigma, which would lift them over those who sat out.
        return list(skills)
    # TrueSkill treats tied bots differently by their order in the list. So the list is sorted,
    # and tied bots with the same skill each get the mean of their updates.
    entries = list(zip(ranks, skills, strict=True))
    ordered = sorted(entries, key=lambda entry: (entry[0], -entry[1].mu, entry[1].sigma))
    updates = defaultdict(list)
    for entry, update in zip(ordered, _trueskill_update(ordered), strict=True):
        updates[entry].append(update)
    return [_mean(updates[entry]) for entry in entries]


def _trueskill_update(entries: Sequence[tuple[int, Skill]]) -> list[Skill]:
    """The package's new skills for bots with these ranks and skills.

    An upset or a tie across a huge gap is too unlikely for floating point: the package fails, or
    makes sigma grow. Such a board is rated as if the gaps were narrower, or else not at all.
    """
    ranks, skills = zip(*entries, strict=True)
    scale = 1.0
    while scale >= _LEAST_SCALE:
        teams = [(trueskill.Rating(skill.mu * scale, skill.sigma),) for skill in skills]
        with suppress(FloatingPointError, ValueError, ZeroDivisionError):
            rated = [rating for (rating,) in _TRUESKILL.rate(teams, ranks)]
            changes = list(zip(skills, rated, strict=True))
            if all(new.sigma < _MOST_SIGMA_GROWTH * old.sigma for old, new in changes):
                return [Skill(old.mu + new.mu - old.mu * scale, new.sigma) for old, new in changes]
        scale /= 2
    return list(skills)


def _mean(skills: Sequence[Skill]) -> Skill:
    return Skill(
        fsum(skill.mu for skill in skills) / len(skills),
        fsum(skill.sigma for skill in skills) / len(skills),
    )
