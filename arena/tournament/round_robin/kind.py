"""The round robin as a kind of tournament."""

import logging

from arena.scheduling.length import Goal, Length
from arena.scheduling.plan import Plan
from arena.scheduling.round_robin import RoundRobinPlan
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.text import count
from arena.tournament.kind import RatedKind, Run
from arena.tournament.round_robin.ratings import RoundRobinRatings
from arena.tournament.round_robin.scheduler import RoundRobinScheduler

_log = logging.getLogger(__name__)
_CHANGES_LISTED = 5


class RoundRobin(RatedKind):
    """Plays a fixed field for a number of matches or rounds, for a time, or until it is settled."""

    plan_type = RoundRobinPlan
    has_planned_end = True

    def check_length(self, length: Length) -> None:
        """Refuse nothing: a round robin takes every length."""

    def first_goal(self, plan: Plan, length: Length) -> Goal:
        assert isinstance(plan, RoundRobinPlan)
        return length.extend(Goal(), plan.schedule)

    def prepare_to_resume(self, stored: StoredTournament, length: Length) -> Length:
        """Add the length to the stored goal, and say if there is nothing left to play."""
        goal = length.extend(stored.goal(), stored.plan_as(RoundRobinPlan).schedule)
        stored.set_goal(goal)
        _warn_of_changes_in_the_league(stored)
        counts = stored.counts()
        if goal.is_met(counts.done - counts.void) and not length.keeps_adding:
            _log.info("It is finished already. To extend it, give a length: --rounds 1")
        return length

    def scheduler(self, stored: StoredTournament, run: Run) -> RoundRobinScheduler:
        return RoundRobinScheduler(stored, run.length, run.rank_by)

    def ratings(self, stored: StoredTournament) -> RoundRobinRatings:
        return RoundRobinRatings(stored)

    def describe_field(self, stored: StoredTournament) -> str:
        plan = stored.plan_as(RoundRobinPlan)
        bots = count(len(plan.entrants), "bot")
        matches = count(plan.schedule.round_size, "match")
        return f"{bots}, {matches} a round"

    def warn_if_left_behind(self, stored: StoredTournament) -> None:
        if self.is_finished(stored):
            return
        done = stored.counts().done
        _log.warning(
            "Tournament %d is unfinished (%d of %d matches), and this run starts a new one."
            " To finish that one: arena resume --tournament %d",
            stored.number,
            done,
            max(stored.goal().planned, done),
            stored.number,
        )


def _warn_of_changes_in_the_league(stored: StoredTournament) -> None:
    """Say how the league now differs from the field that the tournament keeps."""
    names = {entrant.name for entrant in stored.plan.entrants}
    changes = []
    for bot in Roster(stored.database).newest():
        if bot.name in names and not bot.active:
            changes.append(f"{bot.name} is {'disqualified' if bot.disqualified else 'retired'}")
        elif bot.active and bot.submitted_at > stored.started_at:
            changes.append(f"{bot.name}@{bot.version} is new")
    if not changes:
        return
    listed = ", ".join(changes[:_CHANGES_LISTED])
    if len(changes) > _CHANGES_LISTED:
        listed += f", and {len(changes) - _CHANGES_LISTED} more"
    _log.warning(
        "The league's field has changed since tournament %d began: %s. It goes on with the"
        " bots that it had. For today's, use `arena run`, or `arena run --rolling`.",
        stored.number,
        listed,
    )
