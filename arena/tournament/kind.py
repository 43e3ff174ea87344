"""What a kind of tournament must say: its lengths, who plays next, its end and its ranking."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import ClassVar

from arena.gateway.ledger import LeagueLedger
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
    """What a command supplies in order to play a tournament once. None of it is stored."""

    pool: Pool
    """The workers that play the matches."""
    length: Length
    show: Callable[[Progress], None]
    """Called a few times a second with the run's progress."""
    rank_by: RankBy
    """The order of the leaderboard that `--until-settled` waits for."""
    verify: Callable[[Entrant], None]
    """Raises DamagedCopyError for a bot that cannot be played."""
    ledger: LeagueLedger | None = None
    """The league's count of tokens, if it has a gateway."""


class Kind(ABC):
    """A kind of tournament. It holds no state: its methods are given the stored tournament.

    To resume a tournament, the API calls `check_length`, `prepare_to_resume` and `play`, in that
    order. For a new one it stores a plan in place of the second step.
    """

    is_rated: ClassVar[bool]
    """Whether it has ratings and a leaderboard.

    A kind that is not rated gives verdicts instead. It may run while a rated tournament does, and
    commands read it only when they are given its number.
    """
    follows_league: ClassVar[bool] = False
    """Whether the league's new versions join it while it runs, and replace the old ones."""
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
        """Whether the tournament has played all that its stored goal asks for."""
        return stored.goal().is_met(stored.counts().done)

    @abstractmethod
    def ratings(self, stored: StoredTournament) -> Ratings:
        """The ratings of its entrants. Raises InputError if the kind is not rated."""

    @abstractmethod
    def meetings(self, stored: StoredTournament) -> list[Meeting]:
        """Each bot's record against each opponent that it has met."""


class RatedKind(Kind):
    """A kind that has a leaderboard. These are the kinds that `arena run` starts."""

    is_rated = True
    plan_type: ClassVar[type[Plan]]
    """The class of a new tournament's plan."""

    @abstractmethod
    def first_goal(self, plan: Plan, length: Length) -> Goal:
        """The goal with which a new tournament is stored."""

    @abstractmethod
    def scheduler(self, stored: StoredTournament, run: Run) -> Scheduler:
        """Make the scheduler that chooses this run's matches."""

    @abstractmethod
    def describe_field(self, stored: StoredTournament) -> str:
        """The end of the line that announces a run, such as "6 bots, 6 matches a round"."""

    @abstractmethod
    def warn_if_left_behind(self, stored: StoredTournament) -> None:
        """Warn that `stored` could be resumed, if it could. A new tournament is about to start."""

    def play(self, stored: StoredTournament, run: Run) -> None:
        """Play the scheduler's matches, and then work out the final ratings.

        After Ctrl-C, the final ratings are worked out only if that is quick.
        """
        scheduler = self.scheduler(stored, run)
        ratings = self.ratings(stored)
        _log.info(
            "Tournament %d: %s at tables of %d%s, %s.",
            stored.number,
            stored.plan.game.name,
            stored.plan.game.players,
            _describe_partners(stored.plan),
            self.describe_field(stored),
        )
        try:
            # The workers end first. They are not needed for the ratings, which may take a while.
            with ratings.kept_fresh(), closing(run.pool):
                Runner(stored, scheduler, run.length, run.show, ledger=run.ledger).run(run.pool)
        except KeyboardInterrupt:
            if ratings.is_quick_to_conclude():
                ratings.conclude()
            raise
        ratings.conclude()

    def meetings(self, stored: StoredTournament) -> list[Meeting]:
        return self.ratings(stored).meetings()


def _describe_partners(plan: Plan) -> str:
    """Words for the line that announces a run. There are none for a game without sides."""
    if not plan.game.sides:
        return ""
    return " with mixed partners" if plan.mixes_partners else " with one bot to a side"
