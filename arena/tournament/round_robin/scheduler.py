"""Schedules a round robin: the matches that its goal still lacks, in order."""

import logging
from collections.abc import Iterator, Set
from dataclasses import replace

from arena.model.match import MatchResult
from arena.model.pause import Pause
from arena.model.rows import RankBy
from arena.scheduling.length import Goal, Length
from arena.scheduling.round_robin import RoundRobinPlan
from arena.scheduling.scheduler import Pairing
from arena.store.tournament import StoredTournament
from arena.tournament import repetition
from arena.tournament.ratings import load_statistics
from arena.tournament.round_robin.ratings import RoundRobinRatings

_log = logging.getLogger(__name__)


class RoundRobinScheduler:
    """Gives the matches in order of their numbers, and moves the goal on when the length asks.

    Match k follows from the seed and k, so resuming is playing each k that has no result.
    """

    def __init__(
        self, stored: StoredTournament, length: Length, rank_by: RankBy = "rating"
    ) -> None:
        self._stored = stored
        self._plan = stored.plan_as(RoundRobinPlan)
        self._ratings = RoundRobinRatings(stored)
        self._length = length
        self._rank_by = rank_by
        self._goal = stored.goal()
        self._in_play = 0
        self._pairings = self._all_pairings()

    def next(self) -> Pairing | Pause:
        return next(self._pairings, Pause.DONE)

    def hold_back(self, entrants: Set[int]) -> None:
        """Do nothing. The schedule fixes every table."""

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        self._in_play -= 1
        self._ratings.rate_some()

    def planned(self) -> int:
        return self._goal.planned

    def _all_pairings(self) -> Iterator[Pairing | Pause]:
        """Yield the void matches again, and then each match that is missing, up to the goal."""
        stored = self._stored
        schedule = self._plan.schedule
        match = stored.skills.rated()  # Every match before this one is stored.
        already_stored = {line.match for line in stored.scorelines(match)}
        for void, _ in stored.voids():
            yield self._pair(void)
        while True:
            if match == self._goal.planned and self._length.keeps_adding:
                end_of_round = (match // schedule.round_size + 1) * schedule.round_size
                self._set_goal(replace(self._goal, planned=end_of_round))
            if self._goal.margin is not None and self._repeats():
                _log.warning("The run stops unsettled: more of the same games would tell nothing.")
                # End with the last match that was begun, but fill any gaps before it.
                self._set_goal(Goal(planned=max(match, max(already_stored, default=0) + 1)))
            if match < self._goal.planned:
                if match not in already_stored:
                    yield self._pair(match)
                match += 1
            elif self._in_play:
                # A core is idle now, so do the slow imports that the final ratings will need.
                load_statistics()
                yield Pause.WAIT
            elif self._goal.margin is None:
                return
            elif self._may_stop(self._goal.margin):
                self._set_goal(Goal(planned=self._goal.planned))  # With no margin, it is met.
            else:
                self._set_goal(self._goal.next_stage(schedule))

    def _pair(self, match: int) -> Pairing:
        self._in_play += 1
        return Pairing(match, self._plan.table(match))

    def _set_goal(self, goal: Goal) -> None:
        self._stored.set_goal(goal)
        self._goal = goal

    def _repeats(self) -> bool:
        """Whether most games repeat earlier ones. False until every pair has met, in one round."""
        had_a_round = self._stored.skills.rated() >= self._plan.schedule.round_size
        return had_a_round and repetition.repeats(self._plan.game, *self._stored.game_counts())

    def _may_stop(self, margin: float) -> bool:
        """Whether `--until-settled` ends with the stage just played. If so, it says why."""
        if self._ratings.is_settled(margin, self._rank_by):
            _log.info("The leaderboard is settled, within a margin of %g.", margin)
        elif self._goal.planned == self._goal.ceiling:
            _log.warning("The run reached its limit before the leaderboard was settled.")
        else:
            return False
        return True
