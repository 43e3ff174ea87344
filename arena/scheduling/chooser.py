"""Chooses who plays next in a rolling tournament, whose field changes as it runs.

A version is provisional until it has played PROVISIONAL_UNDER matches. While any is, tables are
built around the provisional ones, so that their authors soon see a rank. Otherwise tables come from
a round robin of the current versions.

A bot's first version always goes first. Its later ones pay for that from the bot's credit: a table
at which the bot goes first costs one, and any other table earns one back. So an author who keeps
uploading gets at most about twice a fair share of the tables.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from arena.games import Chance
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.scheduling.schedule import Schedule, Table

_LONGEST_RUSH = 2 * PROVISIONAL_UNDER
"""How many tables new arrivals may dominate before the round robin gets every other table.

They dominate a table when they have half its seats or more. Without this limit, authors who keep
submitting could stop the rest from ever meeting each other.
"""
_FULL_CREDIT = PROVISIONAL_UNDER
"""Enough for one version to go first until it is no longer provisional."""
_MOST_DEBT = 2
"""A version may borrow for its first match, so that its author soon sees it play."""


class Arrival(NamedTuple):
    """What the chooser needs to know of a version when it first sees it."""

    bot: int
    """The first entrant that was a version of the same bot."""
    matches: int = 0
    """Matches that count for it already, as when its author has gone back to earlier code."""


@dataclass
class _History:
    """What the chooser remembers of a current version."""

    bot: int
    late: bool
    """Whether it arrived after the chooser was made. Only such a version counts toward a rush."""
    matches: int = 0
    last: int = -1
    """The number of its bot's latest match."""
    met: Counter[int] = field(default_factory=Counter)
    """Its meetings with each bot, whatever the version, counted while it is provisional."""

    @property
    def provisional(self) -> bool:
        return self.matches < PROVISIONAL_UNDER


class Chooser:
    """Seats provisional versions first, and otherwise follows a round robin of the current ones.

    To resume, make a new one from the latest pairings, in order.
    """

    def __init__(
        self,
        seats: int,
        chance: Chance,
        current: Collection[int],
        pairings: Iterable[Table] = (),
        first_match: int = 0,
        arrival: Callable[[int], Arrival] = Arrival,
    ) -> None:
        """`first_match` is the number of the first pairing. `arrival` describes an entrant.

        By default, each entrant is a bot of its own, and has not played.
        """
        self._seats = seats
        self._chance = chance
        self._arrival = arrival
        self._credits: dict[int, int] = {}
        """By bot, for those whose credit is not full."""
        arrivals = {entrant: arrival(entrant) for entrant in sorted(current)}
        self._histories = {
            entrant: _History(arrivals[entrant].bot, late=False) for entrant in arrivals
        }
        self._match = first_match
        """The number of the next match."""
        for table in pairings:
            self._count(table)
        for entrant, history in self._histories.items():
            history.matches = max(history.matches, arrivals[entrant].matches)
        self._round_robin_match = self._match
        """The round robin's next match. It stands still while provisional versions are seated."""
        self._rush = 0
        """Goes up with each table that new arrivals dominate, and down with each round robin's."""
        self._schedule: Schedule | None = None

    def next_table(self, current: Collection[int], held_back: Set[int] = frozenset()) -> Table:
        """Choose the next match's entrants from `current`, and count them as having played it.

        Those `held_back` are not chosen: a table of the round robin that has one is replaced by
        another. If there are fewer entrants than seats, the table has them all, and is short.
        """
        if not current:
            raise ValueError("a table needs at least one entrant")
        histories = self._follow(current)
        chance = self._chance.fork("table", self._match)
        free = [entrant for entrant in histories if entrant not in held_back]
        going_first = {entrant for entrant in free if self._may_go_first(entrant)}
        if going_first and self._rush < _LONGEST_RUSH:
            table = self._around_newest(chance.shuffled(free), going_first)
            seated = [histories[entrant] for entrant in table]
            arrivals = sum(1 for history in seated if history.late and history.provisional)
            if 2 * arrivals >= len(table):
                self._rush += 1
        else:
            table, going_first = self._round_robin(), set()
            if not held_back.isdisjoint(table):
                table = self._around_newest(chance.shuffled(free), going_first)
            self._rush = max(0, self._rush - 1)
        self._settle_credits(table, going_first)
        self._count(table)
        return tuple(chance.shuffled(table))

    def void(self, table: Table) -> None:
        """Take back a match that had no result, so that it is not counted for its entrants."""
        for entrant in self._histories.keys() & table:
            self._histories[entrant].matches = max(0, self._histories[entrant].matches - 1)

    def matches_lacking(self, current: Collection[int]) -> int:
        """The matches that the provisional ones among `current` still need, summed over them."""
        histories = self._follow(current).values()
        return sum(max(0, PROVISIONAL_UNDER - history.matches) for history in histories)

    def _follow(self, current: Collection[int]) -> dict[int, _History]:
        """Add the versions that have joined, forget those that have left, and return them all."""
        for entrant in set(current) - self._histories.keys():
            bot, matches = self._arrival(entrant)
            # It has waited only as long as its predecessor, so that uploading jumps no queue.
            last = max((old.last for old in self._histories.values() if old.bot == bot), default=-1)
            self._histories[entrant] = _History(bot, late=True, matches=matches, last=last)
        self._histories = {entrant: self._histories[entrant] for entrant in sorted(current)}
        return self._histories

    def _may_go_first(self, entrant: int) -> bool:
        history = self._histories[entrant]
        if not history.provisional:
            return False
        credit = self._credits.get(history.bot, _FULL_CREDIT)
        return credit > (-_MOST_DEBT if history.matches == 0 else 0)

    def _settle_credits(self, table: Table, went_first: Collection[int]) -> None:
        """Charge the bots that went first at this table, and pay the others."""
        for entrant in table:
            bot = self._histories[entrant].bot
            credit = self._credits.pop(bot, _FULL_CREDIT)
            is_first_version = entrant == bot
            if entrant not in went_first:
                credit += 1
            elif not is_first_version:
                credit -= 1
            if credit < _FULL_CREDIT:
                self._credits[bot] = credit

    def _round_robin(self) -> Table:
        """The next table of a round robin among the current versions."""
        entrants = list(self._histories)
        if self._schedule is None or self._schedule.entrants != len(entrants):
            self._schedule = Schedule(len(entrants), self._seats, self._chance.fork("schedule"))
        indexes = self._schedule.table(self._round_robin_match)
        self._round_robin_match += 1
        return tuple(entrants[index] for index in indexes)

    def _around_newest(self, waiting: list[int], going_first: Collection[int]) -> Table:
        """Build a table from the version with the fewest matches, and opponents new to it.

        Seats are filled one at a time. `waiting` is shuffled, and its order breaks ties.
        """
        histories = self._histories
        # Provisional versions may share tables, but not so often that they meet nobody else. In a
        # round robin, a version would meet any one opponent in `usual_share` of its matches. It
        # may do so twice as often, but no more than halfway from that to always.
        usual_share = (self._seats - 1) / max(1, len(waiting) - 1)
        highest_share = min(2 * usual_share, (1 + usual_share) / 2)
        matches_to_seat_all = ceil(len(waiting) / self._seats)
        table: list[int] = []
        # These two are by bot, and about meetings with the provisional versions seated so far.
        meetings: dict[int, int] = {}
        met_too_often: set[int] = set()

        def priority(entrant: int) -> tuple[bool, int, int, int]:
            """The lowest gets the next seat. Each item only breaks ties in those before it."""
            history = histories[entrant]
            return (
                history.bot in met_too_often,
                history.matches if entrant in going_first else PROVISIONAL_UNDER,
                meetings.get(history.bot, 0),
                # Whoever has waited longest. It is rounded, since by the exact match the bots of
                # one table would all come round together again.
                history.last // matches_to_seat_all,
            )

        while waiting and len(table) < self._seats:
            chosen = min(waiting, key=priority)
            table.append(chosen)
            waiting.remove(chosen)
            seated = histories[chosen]
            if seated.provisional:
                for opponent, times in seated.met.items():
                    meetings[opponent] = meetings.get(opponent, 0) + times
                    if times > highest_share * seated.matches:
                        met_too_often.add(opponent)
        return tuple(table)

    def _count(self, table: Table) -> None:
        """Note that this table plays the next match."""
        seated = [self._histories[entrant] for entrant in self._histories.keys() & table]
        for history in seated:
            if history.provisional:
                history.met.update(other.bot for other in seated)
            history.matches += 1
            history.last = self._match
        self._match += 1
