"""A gauntlet's plan: in each round, every candidate plays the same boards against one field."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

from arena.games import Chance
from arena.model.limits import Limits
from arena.scheduling.plan import Plan
from arena.scheduling.schedule import Table

_ROUNDS_OF_A_LENGTH = 3


def scale(number: int, growth: int) -> int:
    """How many times as long as round 0's the matches of a round are: 1, 5, 5, 6, 6, 6, 7...

    Longer ones spend less on starting the bots. They grow slowly, since a verdict comes only at
    the end of one, and is less sure when a few of them hold most of the boards.
    """
    return min(growth, 5 + number // _ROUNDS_OF_A_LENGTH) if number else 1


@dataclass(frozen=True)
class Terms:
    """What a gauntlet is to find out. Its entrants are the candidates, a baseline and the field."""

    candidates: int
    margin: float
    baseline: bool = False
    head_to_head: bool = False
    """The baseline is the whole field, and has no matches of its own."""
    best: bool = False
    min_boards: int = 0
    growth: int | None = None
    """How many times as long as the first matches the later ones may be. Round 0 decides it."""
    in_process: bool = False

    @property
    def round_size(self) -> int:
        """The entrants that have a match of their own in each round."""
        return self.candidates + (self.baseline and not self.head_to_head)


@dataclass(frozen=True, kw_only=True)
class GauntletPlan(Plan):
    """Match k is in round k // round_size, with the entrant k % round_size at position 0.

    The matches of a candidate that has dropped out are never played, so the numbers have gaps.
    """

    kind = "gauntlet"
    versions_share_a_log = False

    terms: Terms

    @property
    def in_process(self) -> bool:
        return self.terms.in_process

    @property
    def rivals(self) -> range:
        """The entrants that make up the field."""
        return range(self.terms.round_size, len(self.entrants))

    def table(self, match: int) -> Table:
        number, entrant = divmod(match, self.terms.round_size)
        rivals = Chance(self.seed).fork("field", number).shuffled(self.rivals)
        return (entrant, *islice(cycle(rivals), self.game.players - 1))

    def _scale(self, match: int) -> int:
        return scale(match // self.terms.round_size, self.terms.growth or 1)

    def seatings(self, match: int) -> tuple[Table, ...]:
        boards = range(self.boards * self._scale(match))
        return tuple(self._seating(self.chance(match, board)) for board in boards)

    def _seating(self, board: Chance) -> Table:
        seats = range(self.game.players)
        order = board.fork("order").shuffled(seats)
        if len(self.rivals) > 1:
            return tuple(order)
        # Copies of one bot sit in order. The games are the same, and the batches are larger,
        # because the turn passes from one copy to the same next copy in all of them.
        return tuple((seat - order.index(0)) % len(seats) for seat in seats)

    def limits_of(self, match: int) -> Limits:
        """A longer leg has as much bank and start time for each game as a short one."""
        it, scale = self.limits, self._scale(match)
        return replace(it, bank=it.bank * scale, start_time=it.start_time * scale)

    def chance(self, match: int, board: int) -> Chance:
        """A seed gives the same boards in the same order, however the matches grow."""
        number, growth = match // self.terms.round_size, self.terms.growth or 1
        growing = min(number, _ROUNDS_OF_A_LENGTH * growth)
        before = sum(scale(each, growth) for each in range(growing)) + (number - growing) * growth
        return super().chance(before + board // self.boards, board % self.boards)
