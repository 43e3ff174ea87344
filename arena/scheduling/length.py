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
_STAGE_GROWTH = 1.2
_MOST = 10**9


@dataclass(frozen=True)
class Goal:
    """What the store remembers, so that `resume` ends where the run would have."""

    planned: int = 0
    margin: float | None = None
    """While set, stages are added until the leaderboard is settled within it."""
    ceiling: int | None = None
    """The most matches that those stages may reach."""

    @classmethod
    def until_decided(cls, margin: float) -> "Goal":
        """A goal that no number of matches meets. It is replaced once the verdicts are in."""
        return cls(margin=margin)

    def is_met(self, done: int) -> bool:
        return done >= self.planned and self.margin is None

    def next_stage(self, schedule: Schedule) -> "Goal":
        """Stages are fixed by counts alone, so the end is the same with any number of workers."""
        rounds = math.ceil(self.planned * _STAGE_GROWTH / schedule.round_size)
        planned = max(rounds, schedule.rounds_for(_MATCHES_EACH)) * schedule.round_size
        return Goal(min(planned, self.ceiling or planned), self.margin, self.ceiling)


@dataclass(frozen=True)
class Length:
    """What the user asked for."""

    rounds: int | None = None
    matches: int | None = None
    deadline: float | None = None
    """As `time.time()`, which unlike the monotonic clock runs on while a laptop sleeps."""
    margin: float | None = None

    @property
    def keeps_adding(self) -> bool:
        """Whether rounds are added until the deadline."""
        return self.deadline is not None and not (self.rounds or self.matches or self.margin)

    def extend(self, goal: Goal, schedule: Schedule) -> Goal:
        total = None
        if self.matches:
            total = goal.planned + self.matches
        elif self.rounds:
            begun = math.ceil(goal.planned / schedule.round_size)
            total = (begun + self.rounds) * schedule.round_size
        if self.margin is not None:
            goal = Goal(goal.planned, self.margin, total)
            return goal if goal.planned else goal.next_stage(schedule)
        if total or self.keeps_adding:
            return Goal(total or goal.planned or schedule.round_size)
        return goal if goal.planned else goal.next_stage(schedule)


def read_length(
    rounds: int | None,
    matches: int | None,
    duration: str | float | None,
    until: str | None,
    until_settled: bool,
    margin: float | None,
) -> Length:
    flags = {"--rounds": rounds, "--matches": matches, "--for": duration, "--until": until}
    if len(given := [flag for flag, value in flags.items() if value is not None]) > 1:
        raise InputError(f"Give only one of {' and '.join(given)}.")
    for flag, number in (("--rounds", rounds), ("--matches", matches)):
        if number is not None and not 1 <= number <= _MOST:
            raise InputError(f"{flag} must be from 1 to {_MOST:,}, not {number}.")
    if margin is not None and not until_settled:
        raise InputError("--margin goes with --until-settled.")
    if until is not None:
        try:
            duration = seconds_until(until, datetime.now())
        except InputError as error:
            raise InputError(f"--until: {error}") from None
    deadline = None if duration is None else read_deadline(duration)
    return Length(rounds, matches, deadline, read_margin(margin) if until_settled else None)


def read_deadline(duration: str | float) -> float:
    try:
        seconds = read_duration(duration) if isinstance(duration, str) else duration
    except InputError as error:
        raise InputError(f"--for: {error}") from None
    if not seconds > 0:
        raise InputError("--for must be longer than nothing.")
    return time.time() + seconds


def read_margin(margin: float | None) -> float:
    if margin is not None and not 0 < margin < math.inf:
        raise InputError(f"--margin must be a number above 0, not {margin}.")
    return margin or DEFAULT_MARGIN
