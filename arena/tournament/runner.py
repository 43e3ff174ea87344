"""Plays a tournament's missing matches, and stores and rates each as it ends."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from arena.model.faults import gist
from arena.model.match import MatchResult, MatchSpec
from arena.pools.pool import Failure, Outcome, Pool, feed
from arena.ratings.skill import rate_match
from arena.scheduling.length import Goal, Length
from arena.store.tournament import StoredTournament

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    games_done: int
    games_planned: int
    matches_done: int
    matches_planned: int
    seconds_left: float | None


class Runner:
    def __init__(
        self, stored: StoredTournament, length: Length, show: Callable[[Progress], None]
    ) -> None:
        self._stored = stored
        self._tournament = stored.tournament
        self._length = length
        self._show = show
        self._games_a_match = self._tournament.boards * self._tournament.game.players
        self._done = stored.counts().done
        self._goal = stored.goal()
        self._rated, self._skills = stored.checkpoint()
        self._warned: set[str] = set()
        self._pace: tuple[float, int] | None = None

    def run(self, pool: Pool) -> None:
        schedule = self._tournament.schedule
        self._rate()
        while True:
            for match, outcome in feed(pool, self._specs(), self._length.deadline, self._pulse):
                self._store(match, outcome)
            goal = self._goal
            if goal.margin is None or self._done < goal.planned:
                return
            if self._is_settled(goal.margin):
                _log.info("The leaderboard is settled, within a margin of %g.", goal.margin)
            elif goal.planned == goal.ceiling:
                _log.warning("The last match allowed is played, and not all is settled.")
            else:
                self._set_goal(goal.next_stage(schedule))
                continue
            self._set_goal(Goal(goal.planned))
            return

    def _specs(self) -> Iterator[tuple[int, MatchSpec]]:
        match = self._rated
        stored = {line.match for line in self._stored.scorelines(match)}
        while match < self._goal.planned or self._length.keeps_adding:
            if match == self._goal.planned:
                size = self._tournament.schedule.round_size
                self._set_goal(replace(self._goal, planned=(match // size + 1) * size))
            if match not in stored:
                yield match, self._tournament.spec(match)
            match += 1

    def _set_goal(self, goal: Goal) -> None:
        self._stored.set_goal(goal)
        self._goal = goal

    def _store(self, match: int, outcome: Outcome) -> None:
        table = self._tournament.table(match)
        if isinstance(outcome, Failure):
            _log.warning("Match %d is void, and not rated: %s", match + 1, outcome.reason)
            self._done += self._stored.add_void(match, table, outcome.reason)
        else:
            self._warn_of_forfeits(match, self._tournament.names(table), outcome)
            self._done += self._stored.add_match(match, table, outcome)
        if match == self._rated:
            self._rate()

    def _rate(self) -> None:
        """Fold matches into the ratings in order, as far as the first that is missing."""
        steps = []
        for line in self._stored.scorelines(self._rated):
            if line.match != self._rated:
                break
            changes = rate_match(self._skills, line.table, line.forfeited, line.scores)
            for entrant, skill in changes.items():
                self._skills[entrant] = skill
            steps.append((line.match, changes))
            self._rated += 1
        self._stored.add_ratings(steps)

    def _is_settled(self, margin: float) -> bool:
        from arena.ratings.standings import settled

        return settled(self._stored.arrays(), self._skills, margin)

    def _warn_of_forfeits(self, match: int, names: tuple[str, ...], result: MatchResult) -> None:
        for fault in result.faults:
            if fault.forfeit:
                name, reason = names[fault.position], gist(fault.kind, fault.detail)
                self._warn_once(
                    name,
                    f"{name} forfeited match {match + 1} ({fault.kind}): {reason}\n"
                    "  For this and any later faults, see: arena faults",
                )
        if result.forfeited().count(False) < 2:
            self._warn_once("", f"Match {match + 1} had fewer than two working bots.")

    def _warn_once(self, subject: str, text: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            _log.warning("%s", text)

    def _pulse(self, games_in_play: int) -> None:
        now, deadline = time.time(), self._length.deadline
        games = self._done * self._games_a_match + games_in_play
        planned = self._goal.planned * self._games_a_match
        self._pace = began, games_then = self._pace or (now, games)
        left = None
        if games > games_then and not self._length.keeps_adding:
            left = (planned - games) * (now - began) / (games - games_then)
        if deadline is not None:
            left = max(0.0, deadline - now if left is None else min(left, deadline - now))
        self._show(Progress(games, planned, self._done, self._goal.planned, left))
