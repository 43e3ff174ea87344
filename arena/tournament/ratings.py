"""What a rated kind of tournament must say of its ratings."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from arena.model.rows import Leaderboard, Meeting, RankBy, Standing
from arena.ratings.order import RankedEntrant
from arena.store.entrants import Totals
from arena.store.tournament import StoredTournament

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays


class Ratings(ABC):
    """The ratings of one stored tournament. Each rated kind has a subclass.

    Each method reads what it needs from the store, so a run and another command may both take part.
    """

    def __init__(self, stored: StoredTournament) -> None:
        self.stored = stored

    @abstractmethod
    def leaderboard(self, rank_by: RankBy, all_versions: bool) -> Leaderboard:
        """The leaderboard, without the bots' authors. Call it inside a transaction."""

    @abstractmethod
    def meetings(self) -> list[Meeting]:
        """Each current entrant's record against each other that it has met."""

    @abstractmethod
    def mark_out_of_date(self) -> None:
        """Mark the ratings as out of date, in the transaction that changes who is ranked."""

    @abstractmethod
    def conclude(self) -> None:
        """Work out and store the ratings that follow from all that is stored now."""

    def is_quick_to_conclude(self) -> bool:
        """Whether `conclude` would take only a few seconds."""
        return True

    def is_updating(self) -> bool:
        """Whether the leaderboard shows older figures, until new ones have been worked out."""
        return False

    def kept_fresh(self) -> AbstractContextManager[None]:
        """While this is open, the ratings follow the results without being asked to."""
        return nullcontext()

    def _standing(
        self, ranked: RankedEntrant, totals: Totals, provisional: bool = False, current: bool = True
    ) -> Standing:
        """A row of the leaderboard."""
        plan = self.stored.plan
        return Standing(
            rank=ranked.rank,
            bot=plan.name(ranked.entrant),
            version=plan.entrants[ranked.entrant].version,
            rating=ranked.skill.rating,
            mu=ranked.skill.mu,
            sigma=ranked.skill.sigma,
            payoff=ranked.payoff,
            payoff_low=ranked.payoff_low,
            payoff_high=ranked.payoff_high,
            rank_low=ranked.rank_low,
            rank_high=ranked.rank_high,
            boards=totals.matches * plan.boards,
            faults=totals.faults,
            forfeits=totals.forfeits,
            no_interval=ranked.no_interval,
            matches=totals.matches,
            provisional=provisional,
            current=current,
            **totals.of_calls.as_row(),
        )

    def _names_of(self, pair: tuple[int, int] | None) -> tuple[str, str] | None:
        name = self.stored.plan.name
        return (name(pair[0]), name(pair[1])) if pair else None

    def _meetings_in(
        self, arrays: "ScoreArrays", current: Collection[int] | None = None
    ) -> list[Meeting]:
        """The meetings in those matches: of all ranked entrants, or only of the `current` ones."""
        from arena.ratings.payoff.versus import versus  # NumPy is slow to import.

        name = self.stored.plan.name
        meetings = []
        for head_to_head in versus(arrays, current):
            figures = asdict(head_to_head)
            figures.update(bot=name(head_to_head.bot), opponent=name(head_to_head.opponent))
            meetings.append(Meeting(**figures))
        return meetings


@cache
def load_statistics() -> None:
    """Import NumPy and SciPy before they are needed.

    It is done in a thread, because Ctrl-C could otherwise leave them half imported.
    """
    thread = threading.Thread(target=import_module, args=["arena.ratings.standings"])
    thread.start()
    thread.join()
