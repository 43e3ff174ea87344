"""Schedules a round robin: the matches that its goal still lacks, in order."""

import logging
from collections.abc import Iterator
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
    """Match k follows from the seed and k, so resuming is playing each k that has no result."""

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

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        self._in_play -= 1
        self._ratings.rate_some()

    def planned(self) -> int:
        return self._goal.planned

    def _all_pairings(self) -> Iterator[Pairing | Pause]:
        stored, plan = self._stored, self._plan
        match = stored.skills.rated()
        have = {line.match for line in stored.scorelines(match)}
        for void, _ in stored.voids():
            yield self._pair(void)
        while True:
            if match == self._goal.planned and self._length.keeps_adding:
                size = plan.schedule.round_size
                self._set_goal(replace(self._goal, planned=(match // size + 1) * size))
            if self._goal.margin is not None and self._repeats():
                _log.warning("The run stops unsettled: more of the same games would tell nothing.")
                self._set_goal(Goal(max(match, max(have, default=0) + 1)))
            if match < self._goal.planned:
                if match not in have:
                    yield self._pair(match)
                match += 1
            elif self._in_play:
                load_statistics()  # While a core is idle, and not after the last match.
                yield Pause.WAIT
            elif self._goal.margin is None:
                return
            elif self._may_stop(self._goal.margin):
                self._set_goal(Goal(self._goal.planned))
            else:
                self._set_goal(self._goal.next_stage(plan.schedule))

    def _pair(self, match: int) -> Pairing:
        self._in_play += 1
        return Pairing(match, self._plan.table(match))

    def _set_goal(self, goal: Goal) -> None:
        self._stored.set_goal(goal)
        self._goal = goal

    def _repeats(self) -> bool:
        """Only once a whole round is played, so that every pair of bots has met."""
        stored, plan = self._stored, self._plan
        had_a_round = stored.skills.rated() >= plan.schedule.round_size
        return had_a_round and repetition.repeats(plan.game, *stored.game_counts())

    def _may_stop(self, margin: float) -> bool:
        """Asked at the end of each stage of `--until-settled`."""
        if self._ratings.is_settled(margin, self._rank_by):
            _log.info("The leaderboard is settled, within a margin of %g.", margin)
        elif self._goal.planned == self._goal.ceiling:
            _log.warning("The last match allowed is played, and not all is settled.")
        else:
            return False
        return True
