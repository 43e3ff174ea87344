"""What a kind of tournament must say: its lengths, who plays next, its end and its ranking."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from arena.model.entrants import Entrant
from arena.model.rows import Meeting, Progress, RankBy
from arena.pools.pool import Pool
from arena.scheduling.length import Goal, Length
from arena.scheduling.plan import Plan
from arena.scheduling.scheduler import Scheduler
from arena.store.tournament import StoredTournament
from arena.tournament.ratings import Ratings
from arena.tournament.runner import Runner

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What one command brings to a tournament that it plays."""

    pool: Pool
    length: Length
    show: Callable[[Progress], None]
    rank_by: RankBy
    verify: Callable[[Entrant], None]
    """Raises DamagedCopyError for a bot that cannot be played."""


class Kind(ABC):
    """A kind of tournament. It holds no state: its methods are given the stored tournament."""

    is_rated: ClassVar[bool]
    """Whether it has a leaderboard. One that has none gives verdicts, and may run beside one
    that has. Commands read it only when they are given its number."""
    follows_league: ClassVar[bool] = False
    """Whether new versions join it while it runs, in place of the old ones."""
    has_planned_end: ClassVar[bool] = False
    """Whether it knows beforehand how many matches it is to play."""

    @abstractmethod
    def check_length(self, length: Length) -> None:
        """Raise InputError for a length that this kind does not take."""

    def prepare_to_resume(self, stored: StoredTournament, length: Length) -> Length:
        """Get ready to play on, with the run lock held. Returns the length to play for."""
        return length

    @abstractmethod
    def play(self, stored: StoredTournament, run: Run) -> None:
        """Play for the run's length, with the run lock held."""

    def is_finished(self, stored: StoredTournament) -> bool:
        return stored.goal().is_met(stored.counts().done)

    @abstractmethod
    def ratings(self, stored: StoredTournament) -> Ratings:
        """What ranks its entrants. Raises InputError unless it `is_rated`."""

    @abstractmethod
    def meetings(self, stored: StoredTournament) -> list[Meeting]:
        """Each bot's record against each opponent that it has met."""


class RatedKind(Kind):
    """What the kinds that `arena run` starts have in common: they end with a leaderboard."""

    is_rated = True
    plan_type: ClassVar[type[Plan]]

    @abstractmethod
    def first_goal(self, plan: Plan, length: Length) -> Goal:
        """The goal with which a new tournament is stored."""

    @abstractmethod
    def scheduler(self, stored: StoredTournament, run: Run) -> Scheduler:
        """What says who plays next."""

    @abstractmethod
    def describe_field(self, stored: StoredTournament) -> str:
        """A few words for the line that announces a run."""

    @abstractmethod
    def warn_of_new_tournament(self, stored: StoredTournament) -> None:
        """A run is about to start another tournament. Say so, if this one could be played on."""

    def play(self, stored: StoredTournament, run: Run) -> None:
        scheduler, ratings = self.scheduler(stored, run), self.ratings(stored)
        _log.info(
            "Tournament %d: %s at tables of %d, %s.",
            stored.number,
            stored.plan.game.name,
            stored.plan.game.players,
            self.describe_field(stored),
        )
        try:
            Runner(stored, scheduler, run.length, run.show).run(run.pool)
        except KeyboardInterrupt:
            run.pool.close()
            if ratings.is_quick_to_conclude():
                ratings.conclude()
            raise
        run.pool.close()
        ratings.conclude()

    def meetings(self, stored: StoredTournament) -> list[Meeting]:
        return self.ratings(stored).meetings()
