"""A gauntlet's plan: in each round, every candidate plays the same boards against one field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from arena.games import Chance
from arena.model.limits import Limits
from arena.scheduling.plan import Plan
from arena.scheduling.schedule import Table

_SCALE_OF_ROUND_1 = 5
_ROUNDS_OF_A_LENGTH = 3
"""How many rounds are played at one scale before it grows by 1."""


def scale(round_number: int, growth: int) -> int:
    """How many times as long as round 0's a round's matches are: 1, 5, 5, 6, 6, 6, 7 and so on.

    `growth` is the limit. Longer matches spend less of their time on starting the bots. They grow
    slowly, since a verdict comes only at the end of one, and is less sure when a few of them hold
    most of the boards.
    """
    if round_number == 0:
        return 1
    return min(growth, _SCALE_OF_ROUND_1 + round_number // _ROUNDS_OF_A_LENGTH)


@dataclass(frozen=True)
class Terms:
    """What a gauntlet is to find out.

    Its entrants are numbered in this order: the candidates, any baseline, and the field. The names
    of these fields are stored in the database, so they never change.
    """

    candidates: int
    """How many there are."""
    margin: float
    """A difference in payoff smaller than this counts as equal."""
    baseline: bool = False
    """Whether each candidate is compared with a baseline, and not with the leader."""
    head_to_head: bool = False
    """The baseline is the whole field, and has no matches of its own."""
    best: bool = False
    """Whether only the best is wanted, so that a candidate drops out once it is surely behind."""
    min_boards: int = 0
    """The boards that a candidate plays before a verdict may end its part."""
    growth: int | None = None
    """How many times as long as the first matches the later ones may be. Round 0 decides it."""
    in_process: bool = False
    twins: Sequence[Sequence[int]] = ()
    """The groups of candidates, and perhaps the baseline, that are the same program."""
    pace: float | None = None
    """The seconds that a round as long as round 0 takes, as last measured."""
    shortened: Sequence[Sequence[int]] = ()
    """The number and the scale of each round that was kept short because time was running out."""

    def scale(self, round_number: int) -> int:
        """How many times as long as round 0's that round's matches are."""
        for number, short_scale in self.shortened:
            if number == round_number:
                return short_scale
        return scale(round_number, self.growth or 1)

    def blocks_before(self, round_number: int) -> int:
        """The sum of the scales of all earlier rounds."""
        growth = self.growth or 1
        # Only the early rounds need adding up one by one. All later ones are full-grown.
        early_rounds = min(round_number, _ROUNDS_OF_A_LENGTH * growth)
        blocks = sum(scale(early, growth) for early in range(early_rounds))
        blocks += (round_number - early_rounds) * growth
        for number, short_scale in self.shortened:
            if number < round_number:
                blocks -= scale(number, growth) - short_scale
        return blocks

    def with_scale(self, round_number: int, most: int) -> "Terms":
        """These terms, with that round at a scale of at most `most`, and no later one shortened."""
        shortened = [entry for entry in self.shortened if entry[0] < round_number]
        if most < scale(round_number, self.growth or 1):
            shortened.append([round_number, most])
        return replace(self, shortened=shortened)

    @property
    def round_size(self) -> int:
        """How many entrants have a match of their own in each round."""
        if self.baseline and not self.head_to_head:
            return self.candidates + 1
        return self.candidates


@dataclass(frozen=True, kw_only=True)
class GauntletPlan(Plan):
    """Match k is in round k // round_size, with the entrant k % round_size at position 0.

    The matches of a candidate that has dropped out are never played, so the numbers have gaps.
    """

    kind = "gauntlet"
    logs_follow_renames = False

    terms: Terms

    @property
    def in_process(self) -> bool:
        return self.terms.in_process

    @property
    def rivals(self) -> range:
        """The entrants that make up the field."""
        return range(self.terms.round_size, len(self.entrants))

    def table(self, match: int) -> Table:
        """The entrant at each position. Every match of a round has the same opponents."""
        round_number, entrant = divmod(match, self.terms.round_size)
        rivals = Chance(self.seed).fork("field", round_number).shuffled(self.rivals)
        return (entrant, *islice(cycle(rivals), self.table_size - 1))

    def _scale(self, match: int) -> int:
        return self.terms.scale(match // self.terms.round_size)

    def seatings(self, match: int) -> tuple[Table, ...]:
        boards = range(self.boards * self._scale(match))
        return tuple(self._seating(self.chance(match, board)) for board in boards)

    def _seating(self, board: Chance) -> Table:
        seats = range(self.table_size)
        order = board.fork("order").shuffled(seats)
        if len(self.rivals) > 1:
            return tuple(order)
        # Copies of one bot sit in order. The games are the same, and the batches are larger,
        # because the turn passes from one copy to the same next copy in all of them.
        return tuple((seat - order.index(0)) % len(seats) for seat in seats)

    def limits_of(self, match: int) -> Limits:
        """The limits, scaled so that a long leg has as much bank and start time for each game."""
        limits, factor = self.limits, self._scale(match)
        return replace(limits, bank=limits.bank * factor, start_time=limits.start_time * factor)

    def chance(self, match: int, board: int) -> Chance:
        """The source of everything that is random on that board. A round's matches share it.

        Boards are dealt in blocks as long as a match of round 0, and a longer match takes several
        blocks. So a seed gives the same boards in the same order, however the matches grow.
        """
        blocks_before = self.terms.blocks_before(match // self.terms.round_size)
        block, index = divmod(board, self.boards)
        return super().chance(blocks_before + block, index)
