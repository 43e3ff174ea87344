"""The opponents that payoffs are measured against."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, Ints
from arena.ratings.payoff.equations import EMPTY_SEAT, ENTRANTS, HOUSE_BOT, PlayerValues
from arena.ratings.payoff.fit import Fit
from arena.ratings.payoff.forfeits import empty_seat_share
from arena.ratings.skill.versions import Versions

_NO_MEMBER = -1


@dataclass(frozen=True, eq=False)
class Field:
    """Each entrant's average table. Every array is by entrant.

    An entrant's rivals are all the members of the field but the one, if any, that is itself or
    another version of its bot. Each rival sits at an equal share of its tables.
    """

    is_member: Bools
    own_member: Ints
    """The member that is a version of the same bot, or _NO_MEMBER."""
    rival_share: Floats
    """The share of the entrant's tables that each of its rivals sits at."""
    house_bots: Ints
    """How many house bots its tables have."""
    empty_share: Floats
    """The share of its tables at which, as someone's rival, it counts as the empty seat."""

    @property
    def rival_counts(self) -> Ints:
        return _count_rivals(self.is_member, self.own_member)

    def sum_over_rivals(self, values: Floats) -> Floats:
        """The sum of its rivals' values at each entrant's average table, along the last axis."""
        of_members = values[..., self.is_member].sum(axis=-1, keepdims=True)
        of_own = np.where(self.own_member == _NO_MEMBER, 0, values[..., self.own_member])
        total: Floats = self.rival_share * (of_members - of_own)
        return total

    def payoffs(self, values: PlayerValues) -> Floats:
        """What each entrant scores at its average table, above the model's level.

        This is linear in `values`. So, given changes to them, it returns the changes in payoff.
        """
        strengths, effects = values
        when_playing = (1 - self.empty_share) * effects[..., ENTRANTS]
        when_empty = self.empty_share * effects[..., EMPTY_SEAT, None]
        from_rivals = self.sum_over_rivals(when_playing + when_empty)
        from_house = self.house_bots * effects[..., HOUSE_BOT, None]
        return strengths[..., ENTRANTS] + from_rivals + from_house

    def is_determined(self, fit: Fit) -> Bools:
        """True for each entrant that the matches link to the whole of this field."""
        return fit.is_determined(self.payoffs(fit.invisible))


def whole_field(fit: Fit) -> Field:
    """The field of a round robin: every entrant that has played."""
    scores = fit.scores
    has_played = scores.match_counts > 0
    own_member = np.where(has_played, np.arange(scores.bots), _NO_MEMBER)
    rivals = _count_rivals(has_played, own_member)
    return Field(
        is_member=has_played,
        own_member=own_member,
        rival_share=(scores.entrants_per_table - 1) / np.maximum(1, rivals),
        house_bots=np.full(scores.bots, scores.positions - scores.entrants_per_table),
        empty_share=empty_seat_share(fit),
    )


def current_field(fit: Fit, versions: Versions | None, unranked: Collection[int]) -> Field:
    """The current versions, or the nearest field to them that the matches so far can measure.

    If it were always the current versions, every payoff would vanish whenever a new one arrived.
    Without `versions`, every entrant is current. Unranked ones are left out in either case.
    """
    entrants = range(fit.scores.bots)
    versions = versions or Versions(predecessors=[None] * len(entrants), current=entrants)
    current = sorted(set(versions.current) - set(unranked))
    # By entrant: the first version of its bot, which serves as a number for the bot.
    first_versions = np.array(entrants)
    for entrant, predecessor in enumerate(versions.predecessors):
        if predecessor is not None:
            first_versions[entrant] = first_versions[predecessor]

    empty_share = empty_seat_share(fit)
    fields = [
        _field_of(members, first_versions, empty_share, fit.scores.positions, with_house_bots)
        for members in _possible_members(fit, current, first_versions, empty_share)
        for with_house_bots in (True, False)
    ]
    # Of those that give the most current versions a payoff, `max` returns the first.
    return max(fields, key=lambda field: field.is_determined(fit)[current].sum())


def _possible_members(
    fit: Fit, current: list[int], first_versions: Ints, empty_share: Floats
) -> Iterator[list[int]]:
    """Lists of entrants that could serve as the field, the nearest to the current one first."""
    has_played = fit.scores.match_counts > 0
    yield _with_stand_ins(current, first_versions, usable=has_played)
    if current:
        linked = _largest_linked_group(fit, current, empty_share)
        yield _with_stand_ins(current, first_versions, usable=has_played & linked)
    # The latest table alone. Unless the game is constant-sum, one table says nothing of another.
    yield [entrant for entrant in fit.scores.tables[-1].tolist() if entrant != HOUSE]


def _with_stand_ins(current: list[int], first_versions: Ints, usable: Bools) -> list[int]:
    """The current versions, with its bot's latest usable version for any that is not usable.

    A bot with no usable version is left out.
    """
    latest = {first_versions[entrant]: entrant for entrant in np.flatnonzero(usable).tolist()}
    members = []
    for entrant in current:
        if usable[entrant]:
            members.append(entrant)
        elif first_versions[entrant] in latest:
            members.append(latest[first_versions[entrant]])
    return members


def _largest_linked_group(fit: Fit, current: list[int], empty_share: Floats) -> Bools:
    """By entrant: True if it is in the linked group that has the most current versions.

    Two entrants are linked if the matches determine the difference between their effects.
    """
    effects = fit.invisible.effects
    moves = np.where(empty_share == 1, effects[:, EMPTY_SEAT, None], effects[:, ENTRANTS])
    linked = fit.is_determined(moves[:, current, None] - moves[:, None, :])  # [current, entrants]
    group: Bools = linked[linked[:, current].sum(axis=1).argmax()]
    return group


def _field_of(
    members: list[int],
    first_versions: Ints,
    empty_share: Floats,
    positions: int,
    with_house_bots: bool,
) -> Field:
    """The field with those members.

    If they are too few for a table, it is filled with house bots, or else by seating each member
    more than once.
    """
    entrants = len(first_versions)
    member_by_bot = np.full(entrants, _NO_MEMBER)
    member_by_bot[first_versions[members]] = members
    own_member = member_by_bot[first_versions]
    is_member = np.isin(np.arange(entrants), members)
    rivals = _count_rivals(is_member, own_member)
    opponents = positions - 1
    seated = np.minimum(rivals, opponents) if with_house_bots else np.where(rivals, opponents, 0)
    return Field(
        is_member=is_member,
        own_member=own_member,
        rival_share=seated / np.maximum(1, rivals),
        house_bots=opponents - seated,
        empty_share=empty_share,
    )


def _count_rivals(is_member: Bools, own_member: Ints) -> Ints:
    members = int(is_member.sum())
    return np.where(own_member == _NO_MEMBER, members, members - 1)
