"""All that viewers, `arena replay` and exports may ask of one stored game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any

from arena.model.match import Played, Scoreline
from arena.model.rows import GameRecord
from arena.model.steps import PageOfSteps, Step
from arena.store.tournament import StoredTournament


class Replay(ABC):
    """One stored game. There is a subclass for each way in which games are stored.

    A subclass writes `record`, `first_step` and `walk`. It need not tidy or bound its steps, nor
    tell of faults or of the result.
    """

    has_default_actions = True
    """Whether an action is played for a bot that errs. If not, the game goes on without one."""
    opening = 0
    """How many of the first moves were drawn at random."""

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

    def own_text(self) -> str | None:
        """The game's own account of itself for `arena replay`, or None to list its moves."""
        return None

    def steps(self, keep: Collection[int] = ()) -> list[Step]:
        """The game move by move. A long one is cut short: see `PageOfSteps` for how, and `keep`."""
        page = PageOfSteps(keep)
        self.walk(take=page.add, wants=page.wants)
        return page.steps

    def row(self) -> GameRecord:
        return GameRecord(
            match=self.line.match + 1,
            leg=self.played.leg + 1,
            board=self.played.board + 1,
            bots=self.names,
            payoffs=self.played.payoffs,
            record=self.record(),
            opening=self.opening,
            forfeited=self.played.forfeited,
        )
