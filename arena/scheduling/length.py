"""How long a tournament goes on."""

import math
import time
from dataclasses import dataclass
from datetime import datetime

from arena.errors import InputError
from arena.scheduling.schedule import Schedule
from arena.units import read_duration, seconds_until

DEFAULT_MARGIN = 0.05
_MATCHES_EACH = 10
"""The matches that each bot plays, at least, in a tournament that is given no length."""
_STAGE_GROWTH = 1.2
"""Each stage of `--until-settled` multiplies the planned matches by this."""
_MOST_MATCHES_OR_ROUNDS = 10**9


@dataclass(frozen=True)
class Goal:
    """Where a tournament is to end. It is stored, so that `resume` ends where the run would have.

    The names of its fields are columns of the database, so they never change.
    """

    planned: int = 0
    """How many matches to play, in all."""
    margin: float | None = None
    """While set, stages are added until the leaderboard is settled within it."""
    ceiling: int | None = None
    """The most matches that those stages may reach."""

    @classmethod
    def until_decided(cls, margin: float) -> "Goal":
        """A goal that no number of matches meets. It is replaced once the verdicts are in."""
        return cls(margin=margin)

    @classmethod
    def reached(cls, done: int) -> "Goal":
        """A goal that the matches done so far meet, which marks a tournament as finished."""
        return cls(planned=done)

    def is_met(self, done: int) -> bool:
        return done >= self.planned and self.margin is None

    def next_stage(self, schedule: Schedule) -> "Goal":
        """The goal for the next stage: more whole rounds, up to the ceiling.

        Stages follow from counts alone, so the end is the same with any number of workers.
        """
        rounds = math.ceil(self.planned * _STAGE_GROWTH / schedule.round_size)
        planned = max(rounds, schedule.rounds_for(_MATCHES_EACH)) * schedule.round_size
        return Goal(min(planned, self.ceiling or planned), self.margin, self.ceiling)


@dataclass(frozen=True)
class Length:
    """How long the user asked one run to play for. With nothing set, the kind decides."""

    rounds: int | None = None
    matches: int | None = None
    deadline: float | None = None
    """When to stop, as `time.time()`. Unlike the monotonic clock, that runs on in a laptop's sleep.
    """
    margin: float | None = None
    """Set by `--until-settled`: play until the leaderboard is settled within this margin."""

    @property
    def until_settled(self) -> bool:
        return self.margin is not None

    @property
    def keeps_adding(self) -> bool:
        """Whether only a deadline was given, so that matches are added until it comes."""
        return self.deadline is not None and not (self.rounds or self.matches or self.margin)

    def extend(self, goal: Goal, schedule: Schedule) -> Goal:
        """The goal of a round robin once this length is added to it. A new one has `Goal()`."""
        total = None
        if self.matches:
            total = goal.planned + self.matches
        elif self.rounds:
            rounds_begun = math.ceil(goal.planned / schedule.round_size)
            total = (rounds_begun + self.rounds) * schedule.round_size
        if self.margin is not None:
            goal = Goal(planned=goal.planned, margin=self.margin, ceiling=total)
        elif total:
            return Goal(planned=total)
        elif self.keeps_adding:
            return Goal(planned=goal.planned or schedule.round_size)
        return goal if goal.planned else goal.next_stage(schedule)


def read_length(
    rounds: int | None,
    matches: int | None,
    duration: str | float | None,
    until: str | None,
    until_settled: bool,
    margin: float | None,
) -> Length:
    """Check the arguments that say how long to play. Raises InputError, naming the flag."""
    flags = {"--rounds": rounds, "--matches": matches, "--for": duration, "--until": until}
    given = [flag for flag, value in flags.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"Give only one of {' and '.join(given)}.")
    for flag, number in (("--rounds", rounds), ("--matches", matches)):
        if number is not None and not 1 <= number <= _MOST_MATCHES_OR_ROUNDS:
            raise InputError(f"{flag} must be from 1 to {_MOST_MATCHES_OR_ROUNDS:,}, not {number}.")
    if margin is not None and not until_settled:
        raise InputError("--margin goes with --until-settled.")
    if until is not None:
        try:
            duration = seconds_until(until, datetime.now())
        except InputError as error:
            raise InputError(f"--until: {error}") from None
    deadline = None if duration is None else read_deadline(duration)
    return Length(
        rounds=rounds,
        matches=matches,
        deadline=deadline,
        margin=read_margin(margin) if until_settled else None,
    )


def read_deadline(duration: str | float) -> float:
    """The `time.time()` at which a duration that starts now will end. A number is seconds."""
    try:
        seconds = read_duration(duration) if isinstance(duration, str) else duration
    except InputError as error:
        raise InputError(f"--for: {error}") from None
    if not seconds > 0:
        raise InputError("--for must be longer than nothing.")
    return time.time() + seconds


def read_margin(margin: float | None) -> float:
    """Check a margin and return it, or return the default for None."""
    if margin is not None and not 0 < margin < math.inf:
        raise InputError(f"--margin must be a number above 0, not {margin}.")
    return margin or DEFAULT_MARGIN
