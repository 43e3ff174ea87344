"""Who plays whom in each match of a round robin, and who sits where on each board.

A round is a *pattern*: a list of tables in which every pair meets. The pattern is written in
*labels*, the numbers from 0 up to the number of entrants, and depends only on how many entrants and
seats there are. Each round deals the labels out to the entrants afresh, by the seed.

A stored tournament is resumed from its seed alone, so no draw made here may ever change.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations
from math import comb, gcd
from typing import NamedTuple

from arena.games import Chance

Table = tuple[int, ...]
"""The entrant at each position of a match. In a pattern, it holds labels instead."""

_ALL_TABLES_UP_TO = 60
"""If no more than this many different tables can be formed, a round has every one of them."""
_SEARCH_EFFORT = 20_000
"""Roughly how many seats the search for a small covering fills, in all its tries."""


class Schedule:
    """An endless round robin. Each round is one pattern of tables, with the bots relabelled."""

    def __init__(self, entrants: int, seats: int, chance: Chance) -> None:
        if entrants < 1 or seats < 1:
            raise ValueError("a schedule needs at least one entrant and one seat")
        self.entrants = entrants
        self._seats = seats
        self._chance = chance
        self._pattern = _pattern(entrants, min(entrants, seats))
        self.round_size = len(self._pattern)
        plays = Counter(label for table in self._pattern for label in table)
        self._busiest_first = sorted(range(entrants), key=lambda label: -plays[label])
        self._seats_in_a_round = plays.total()
        self._latest_round: tuple[int, dict[int, int]] = (-1, {})
        """The round that was last asked for, and the entrant that has each label in it."""

    def table(self, match: int) -> Table:
        """The entrants of a match. Matches count from 0."""
        round_number, index = divmod(match, self.round_size)
        known_round, entrant_of = self._latest_round
        if known_round != round_number:
            entrant_of = self._deal_labels(round_number)
            self._latest_round = (round_number, entrant_of)
        return tuple(entrant_of[label] for label in self._pattern[index])

    def rounds_for(self, matches_each: int) -> int:
        """The fewest whole rounds that give every entrant that many matches."""
        return max(0, _divide_rounding_up(matches_each * self.entrants, self._seats_in_a_round))

    def seating(self, match: int, boards: int) -> tuple[Table, ...]:
        """For each board, the table's positions in clockwise order."""
        circles = _circles(self._seats)
        orders: list[Table] = []
        while len(orders) < boards:
            # Each whole set of circles is balanced, so one shuffle serves a whole set.
            chance = self._chance.fork("seating", match, len(orders))
            positions = chance.shuffled(range(self._seats))
            orders += [tuple(positions[label] for label in circle) for circle in circles]
        return tuple(orders[:boards])

    def _deal_labels(self, round_number: int) -> dict[int, int]:
        """The entrant that has each label in that round.

        Where a round's seats do not divide evenly among the entrants, the busiest labels have one
        match more than the rest. The entrants queue for those labels. Once all have had them
        equally often, a cycle is complete, and the queue is shuffled again.
        """
        extra = self._seats_in_a_round % self.entrants
        rounds_in_a_cycle = self.entrants // gcd(extra, self.entrants)
        cycle, turn = divmod(round_number, rounds_in_a_cycle)
        queue = self._chance.fork("queue", cycle).shuffled(range(self.entrants))
        start = turn * extra % self.entrants
        queue = queue[start:] + queue[:start]
        chance = self._chance.fork("round", round_number)
        entrants = chance.shuffled(queue[:extra]) + chance.shuffled(queue[extra:])
        return dict(zip(self._busiest_first, entrants, strict=True))


def _divide_rounding_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


@lru_cache(maxsize=8)
def _pattern(entrants: int, size: int) -> tuple[Table, ...]:
    """The tables of a round, each of `size` labels, in an order that keeps match counts close."""
    if size == 1:
        return tuple((label,) for label in range(entrants))
    if size == 2:
        return _all_pairs(entrants)
    if comb(entrants, size) <= _ALL_TABLES_UP_TO:
        return _all_tables(entrants, size)
    return _covering(entrants, size)


def _all_pairs(entrants: int) -> tuple[Table, ...]:
    """Every pair of labels, by the circle method.

    An odd number of labels stand in a circle. At each turn one of them is left over, and the rest
    pair off across the circle. With an even number of entrants, the last label stays outside the
    circle, and plays the one that is left over.
    """
    turning = entrants if entrants % 2 else entrants - 1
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
    """Every possible table. The next is always the one whose labels have played least."""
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
    """A short list of tables in which every pair meets, for when all tables would be too many.

    Nobody plays again until all have played. The list grows by a stretch of tables at a time, in
    which everyone plays about once. Each stretch is the best of many random tries.
    """
    # Not the tournament's seed: the length of a round should not be a matter of luck.
    chance = Chance("covering")
    tries = max(1, _SEARCH_EFFORT * (size - 1) // entrants**2)
    stretch = _divide_rounding_up(entrants, size)
    everyone = (1 << entrants) - 1
    all_others = tuple(everyone ^ (1 << label) for label in range(entrants))
    partial = _PartialCovering(newest=(), strangers=all_others, waiting=everyone)
    tables: list[Table] = []
    while any(partial.strangers):
        extended = (_extend(partial, stretch, size, chance) for _ in range(tries))
        partial = min(extended, key=_PartialCovering.shortfall)
        tables += partial.newest
    return tuple(tables)


class _PartialCovering(NamedTuple):
    """The first tables of a covering, which is a list of tables in which every pair meets.

    A set of labels is an integer, in which bit n stands for label n. That keeps the search quick
    even with hundreds of entrants.
    """

    newest: tuple[Table, ...]
    """The tables of the latest stretch."""
    strangers: tuple[int, ...]
    """For each label, the set of those that it has not met."""
    waiting: int
    """The set of those who have played one match fewer than the rest."""

    def shortfall(self) -> tuple[int, int]:
        """How far the covering is from complete. Between equals, fewer tables are better."""
        # Squared, because the label with most strangers left decides how long the round runs.
        return sum(labels.bit_count() ** 2 for labels in self.strangers), len(self.newest)


def _extend(partial: _PartialCovering, count: int, size: int, chance: Chance) -> _PartialCovering:
    """Add up to `count` tables, giving each seat to whoever is new to most of those seated."""
    strangers, waiting = list(partial.strangers), partial.waiting
    everyone = (1 << len(strangers)) - 1
    tables: list[Table] = []
    while len(tables) < count and any(strangers):
        table = []
        seated = 0
        # new_to[n] holds those who have yet to meet at least n of the seated.
        new_to = [everyone]
        for _ in range(size):
            waiting = waiting or everyone  # Once all have played, all are waiting again.
            free = waiting & ~seated
            # The free labels that are new to as many of the seated as possible.
            best = next(free & labels for labels in reversed(new_to) if free & labels)
            label = _first_label_from(best, chance.below(len(strangers)))
            table.append(label)
            seated |= 1 << label
            waiting ^= 1 << label
            # Now new to n of the seated: those who already were, and those who were one short
            # and are strangers to this label.
            new_to = [everyone] + [
                enough | (one_short & strangers[label])
                for enough, one_short in zip([*new_to[1:], 0], new_to, strict=True)
            ]
        for label in table:
            strangers[label] &= ~seated
        tables.append(tuple(table))
    return _PartialCovering(tuple(tables), tuple(strangers), waiting)


def _first_label_from(labels: int, start: int) -> int:
    """The lowest label of a set that is at least `start`, or else the lowest of all."""
    candidates = (labels >> start << start) or labels
    lowest_bit = candidates & -candidates
    return lowest_bit.bit_length() - 1


def _circles(seats: int) -> list[Table]:
    """Orders round a table, among which each label sits left of each other equally often.

    This is Walecki's construction. The last label stays put. The others follow the zigzag 0, 1, -1,
    2, -2 and so on, which is turned one step further for each circle. Every circle also comes in
    its mirror image.
    """
    turning = seats - 1
    zigzag = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(turning)]
    circles: list[Table] = []
    for turn in range(turning // 2 if seats % 2 else turning):
        circle = (*((label + turn) % turning for label in zigzag), turning)
        circles += [circle, circle[::-1]]
    return circles or [(0,)]
