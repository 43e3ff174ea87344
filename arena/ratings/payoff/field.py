"""The opponents that payoffs are measured against, once the field has changed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from arena.ratings.arrays import Bools, Floats, Ints
from arena.ratings.payoff.seats import Seats
from arena.ratings.payoff.sparse import Parameters, SparseStrengths
from arena.ratings.skill.versions import Versions

UNMOVED = 1e-4
"""A figure that a model's `blind` change moves by less than this is determined."""


@dataclass(frozen=True, eq=False)
class Field:
    """Each version's average table: the members but its own bot, and house bots if too few."""

    members: Bools
    """By entrant."""
    own: Ints
    """By entrant: the member that is a version of the same bot, or -1."""
    share: Floats
    """By entrant: the share of its tables that each other member sits at."""
    house: Ints
    """By entrant: the house bots at its table."""
    empty: Floats
    """By entrant: how much of its place as a member goes to the forfeited seat."""

    def over_opponents(self, values: Floats) -> Floats:
        """By entrant: the sum of its opponents' values, at its average table."""
        everyone = values[..., self.members].sum(axis=-1, keepdims=True)
        total: Floats = self.share * (everyone - values[..., self.own] * (self.own >= 0))
        return total

    def payoffs(self, parameters: Parameters) -> Floats:
        """By entrant, above the model's level."""
        strengths, effects = parameters
        mixed = (1 - self.empty) * effects[..., :-2] + self.empty * effects[..., -2:-1]
        return strengths[..., :-2] + self.over_opponents(mixed) + self.house * effects[..., -1:]

    def determines(self, model: SparseStrengths) -> Bools:
        """By entrant: the matches link it to all of this field."""
        return abs(self.payoffs(model.blind)) < UNMOVED

    def distances(self, met: csr_array) -> Floats:
        """By entrant: how far its opponents so far are from this field, as a sum of squares.

        `met` is [entrants, players]: the share of the entrant's matches that the player sat at.
        """
        met = met[:, :-2]
        rivals = self.members.sum() - (self.own >= 0)
        overlap = self.share * (met @ self.members.astype(float))
        distances: Floats = met.power(2).sum(axis=1) - 2 * overlap + rivals * self.share**2
        return distances


def choose_field(
    seats: Seats,
    model: SparseStrengths,
    versions: Versions,
    unranked: Collection[int],
    empty: Floats,
) -> Field:
    """The current versions, or the nearest field to them that the matches so far can measure.

    Otherwise every figure would vanish each time that a version arrived.
    """
    current = sorted(set(versions.current) - set(unranked))
    lines = np.arange(seats.bots)
    for entrant, earlier in enumerate(versions.predecessors):
        if earlier is not None:
            lines[entrant] = lines[earlier]
    fields = [
        _field(seats, lines, members, empty, house)
        for members in _candidates(seats, model, lines, current, empty)
        for house in (True, False)
    ]
    return max(fields, key=lambda field: field.determines(model)[current].sum())


def _candidates(
    seats: Seats, model: SparseStrengths, lines: Ints, current: list[int], empty: Floats
) -> Iterator[list[int]]:
    """Sets of members, best first. An earlier version stands in for one that is not linked yet."""
    played = seats.by_bot(np.ones(1)) > 0
    # Players that matches link move together under the blind change.
    blind = np.where(empty == 1, model.blind.effects[-2], model.blind.effects[:-2])
    together = abs(blind[current, None] - blind) < UNMOVED
    usable = [played]
    if current:
        usable.append(played & together[together[:, current].sum(axis=1).argmax()])
    for entrants in usable:
        latest = {lines[entrant]: entrant for entrant in np.flatnonzero(entrants).tolist()}
        yield [
            now if entrants[now] else latest[lines[now]] for now in current if lines[now] in latest
        ]
    # In a game that is not constant-sum, one table says nothing of any other.
    yield [entrant for entrant in seats.who[-1].tolist() if entrant >= 0]


def _field(seats: Seats, lines: Ints, members: list[int], empty: Floats, house: bool) -> Field:
    """Without `house`, too few members fill the table themselves, each more than once."""
    of_line = np.full(seats.bots, -1)
    of_line[lines[members]] = members
    own = of_line[lines]
    rivals = len(members) - (own >= 0)
    places = seats.who.shape[1] - 1
    filled = np.minimum(rivals, places) if house else places * (rivals > 0)
    chosen = np.isin(np.arange(seats.bots), members)
    return Field(chosen, own, filled / np.maximum(1, rivals), places - filled, empty)
