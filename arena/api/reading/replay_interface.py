"""All that viewers, `arena replay` and exports may ask of one stored game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

from arena.model.match import Played, Scoreline
from arena.model.rows import GameRecord
from arena.model.steps import Asked, PageOfSteps, Step
from arena.store.tournament import StoredTournament


class Replay(ABC):
    """One stored game. There is a subclass for each way in which games are stored.

    A subclass writes `record`, `first_step`, `walk` and `find_asked`. It need not tidy or bound
    its steps, nor tell of faults or of the result.
    """

    has_default_actions = True
    """Whether an action is played for a bot that errs. If not, the game goes on without one."""
    moves_belong_to_step_before = False
    """Whether the game numbers a move by the position in which it is made, as Kaggle's do.

    If so, a fault in the first move is at step 0. Otherwise it is at step 1, which it leads to.
    """

    def __init__(self, stored: StoredTournament, line: Scoreline, played: Played) -> None:
        self.stored = stored
        self.line = line
        self.played = played
        by_position = stored.plan.names(line.table)
        self.names = tuple(by_position[position] for position in played.positions)
        """By seat."""

    @abstractmethod
    def record(self) -> Any:
        """The game as plain data, for exports."""

    @abstractmethod
    def first_step(self) -> Step:
        """The position before any move, as a step with no seats."""

    @abstractmethod
    def walk(self, take: Callable[[Step], None], wants: Callable[[int, bool], bool]) -> None:
        """Pass `take` each step in order, but only those for which `wants(move, is_last)`."""

    @abstractmethod
    def find_asked(self) -> Sequence[Asked]:
        """Each turn at which a seat had a choice, in order. The opening's are left out."""

    @cached_property
    def asked(self) -> Sequence[Asked]:
        """What `find_asked` gives, which may take seconds."""
        return self.find_asked()

    @cached_property
    def outline(self) -> Sequence[Step]:
        """Every step. A subclass may save time by leaving their positions and pictures out."""
        steps: list[Step] = []
        self.walk(take=steps.append, wants=lambda move, is_last: True)
        return steps

    def opening_moves(self) -> int:
        """How many of the first moves were drawn at random."""
        return 0

    def own_text(self, names: Sequence[str]) -> str | None:
        """The game's own account of itself for `arena replay`, or None to list its moves."""
        return None

    def episode(self) -> Any:
        """The game as plain data for Kaggle's viewer, or None if it has no such viewer."""
        return None

    def steps(self, keep: Collection[int] = ()) -> list[Step]:
        """The game move by move. A long one is cut short: see `PageOfSteps` for how, and `keep`."""
        page = PageOfSteps(keep)
        self.walk(take=page.add, wants=page.wants)
        return page.steps

    def row(self) -> GameRecord:
        by_seat = self.stored.calls.totals_in(self.line.match, self.played)
        if not any(seat.calls for seat in by_seat):
            by_seat = []
        return GameRecord(
            match=self.line.match + 1,
            leg=self.played.leg + 1,
            board=self.played.board + 1,
            bots=self.names,
            payoffs=self.played.payoffs,
            record=self.record(),
            opening=self.opening_moves(),
            forfeited=self.played.forfeited,
            calls=tuple(seat.calls for seat in by_seat),
            input_tokens=tuple(seat.input_tokens for seat in by_seat),
            output_tokens=tuple(seat.output_tokens for seat in by_seat),
        )
