"""Who plays whom in each match, and who sits where on each board.

A stored tournament is resumed from its seed alone, so no draw made here may ever change.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations
from math import comb, gcd
from typing import NamedTuple

from arena.games import Chance

Table = tuple[int, ...]

ALL_TABLES_UP_TO = 60
_SEARCH_EFFORT = 20_000
"""Roughly how many seats the search for a small covering fills, in all its tries."""


class Schedule:
    """An endless round robin. Each round is one pattern of tables, with the bots relabelled."""

    def __init__(self, entrants: int, seats: int, chance: Chance) -> None:
        if entrants < 1 or seats < 1:
            raise ValueError("a schedule needs at least one entrant and one seat")
        self._entrants = entrants
        self._seats = seats
        self._chance = chance
        self._pattern = _pattern(entrants, min(entrants, seats))
        self.round_size = len(self._pattern)
        plays = Counter(label for table in self._pattern for label in table)
        self._busiest_first = sorted(range(entrants), key=lambda label: -plays[label])
        self._round_seats = plays.total()
        self._relabelled: tuple[int, dict[int, int]] = (-1, {})

    def table(self, match: int) -> Table:
        """The entrants of a match, which counts from 0."""
        number, place = divmod(match, self.round_size)
        known, bots = self._relabelled
        if known != number:
            bots = self._relabel(number)
            self._relabelled = (number, bots)
        return tuple(bots[label] for label in self._pattern[place])

    def rounds_for(self, matches_each: int) -> int:
        """The fewest whole rounds that give every entrant that many matches."""
        return max(0, -(-matches_each * self._entrants // self._round_seats))

    def seating(self, match: int, boards: int) -> tuple[Table, ...]:
        """For each board, the table's positions in clockwise order."""
        circles = _circles(self._seats)
        orders: list[Table] = []
        while len(orders) < boards:
            positions = self._chance.fork("seating", match, len(orders)).shuffled(
                range(self._seats)
            )
            orders += [tuple(positions[label] for label in circle) for circle in circles]
        return tuple(orders[:boards])

    def _relabel(self, number: int) -> dict[int, int]:
        # Where a round's seats do not divide evenly, the extra matches go to the bots in turn.
        extra = self._round_seats % self._entrants
        cycle, turn = divmod(number, self._entrants // gcd(extra, self._entrants))
        queue = self._chance.fork("queue", cycle).shuffled(range(self._entrants))
        start = turn * extra % self._entrants
        queue = queue[start:] + queue[:start]
        chance = self._chance.fork("round", number)
        bots = chance.shuffled(queue[:extra]) + chance.shuffled(queue[extra:])
        return dict(zip(self._busiest_first, bots, strict=True))


@lru_cache(maxsize=8)
def _pattern(entrants: int, size: int) -> tuple[Table, ...]:
    """The tables of a round, in an order that keeps the match counts close."""
    if size == 1:
        return tuple((label,) for label in range(entrants))
    if size == 2:
        return _all_pairs(entrants)
    if comb(entrants, size) <= ALL_TABLES_UP_TO:
        return _all_tables(entrants, size)
    return _covering(entrants, size)


def _all_pairs(entrants: int) -> tuple[Table, ...]:
    """The circle method: one label stays put while the others turn."""
    turning = entrants - 1 + entrants % 2
    pairs: list[Table] = []
    for turn in range(turning):
        if turning < entrants:
            pairs.append((turn, turning))
        pairs += [
            ((turn + step) % turning, (turn - step) % turning)
            for step in range(1, turning // 2 + 1)
        ]
    return tuple(pairs)


def _all_tables(entrants: int, size: int) -> tuple[Table, ...]:
    """Every table, each time the one whose bots have played least."""
    left = list(combinations(range(entrants), size))
    plays = [0] * entrants
    tables = []
    while left:
        table = min(left, key=lambda table: sum(plays[label] ** 2 for label in table))
        left.remove(table)
        tables.append(table)
        for label in table:
            plays[label] += 1
    return tuple(tables)


def _covering(entrants: int, size: int) -> tuple[Table, ...]:
    """Tables in which every pair meets, and nobody plays again until all have played."""
    # Not the tournament's seed: the length of a round should not be a matter of luck.
    chance = Chance("covering")
    tries = max(1, _SEARCH_EFFORT * (size - 1) // entrants**2)
    stretch = -(-entrants // size)
    everyone = (1 << entrants) - 1
    draft = _Draft((), tuple(everyone ^ (1 << label) for label in range(entrants)), everyone)
    tables: list[Table] = []
    while any(draft.strangers):
        drafts = (_extend(draft, stretch, size, chance) for _ in range(tries))
        draft = min(drafts, key=_Draft.shortfall)
        tables += draft.newest
    return tuple(tables)


class _Draft(NamedTuple):
    """A covering in the making. Sets of labels are bits, so a seat costs little in any field."""

    newest: tuple[Table, ...]
    strangers: tuple[int, ...]
    """For each label, those it has not met."""
    waiting: int
    """Those who have played a match less than the rest."""

    def shortfall(self) -> tuple[int, int]:
        # Squared, because the label with most strangers left decides how long the round runs.
        return sum(labels.bit_count() ** 2 for labels in self.strangers), len(self.newest)


def _extend(draft: _Draft, count: int, size: int, chance: Chance) -> _Draft:
    """Add up to `count` tables, giving each seat to whoever is new to most of those seated."""
    strangers, waiting = list(draft.strangers), draft.waiting
    everyone = (1 << len(strangers)) - 1
    tables: list[Table] = []
    while len(tables) < count and any(strangers):
        table = []
        seated = 0
        # new_to[n] holds those who have yet to meet at least n of the seated.
        new_to = [everyone]
        for _ in range(size):
            waiting = waiting or everyone
            free = waiting & ~seated
            best = next(free & labels for labels in reversed(new_to) if free & labels)
            label = _member(best, chance.below(len(strangers)))
            table.append(label)
            seated |= 1 << label
            waiting ^= 1 << label
            new_to = [everyone] + [
                enough | (one_short & strangers[label])
                for enough, one_short in zip([*new_to[1:], 0], new_to, strict=True)
            ]
        for label in table:
            strangers[label] &= ~seated
        tables.append(tuple(table))
    return _Draft(tuple(tables), tuple(strangers), waiting)


def _member(labels: int, start: int) -> int:
    """The first label of a set from `start` on, wrapping round."""
    labels = (labels >> start << start) or labels
    return (labels & -labels).bit_length() - 1


def _circles(seats: int) -> list[Table]:
    """Walecki's zigzags and their mirror images: each sits left of each other equally often."""
    turning = seats - 1
    zigzag = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(turning)]
    circles: list[Table] = []
    for turn in range(turning // 2 if seats % 2 else turning):
        circle = (*((label + turn) % turning for label in zigzag), turning)
        circles += [circle, circle[::-1]]
    return circles or [(0,)]
