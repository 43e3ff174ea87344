"""Keeps a bot's time: it pays for computing and for sleeping, never for waiting for a core."""

import time

from arena.model.faults import Timing
from arena.model.limits import Limits
from arena.sandbox.meter import Meter

TICK = 0.01
"""How often a bot that is thinking is looked at."""
_HOUSEKEEPING = 0.02
"""Off-turn CPU time that is free, for going back to wait after an answer."""


class Pulse:
    """A clock that all but stands still while the referee is stopped or kept from running."""

    def __init__(self) -> None:
        self._seen = time.monotonic()
        self._time = 0.0

    def now(self) -> float:
        seen, self._seen = self._seen, time.monotonic()
        gap = self._seen - seen
        self._time += gap if gap < 4 * TICK else TICK
        return self._time


class Stopwatch:
    """Times one answer."""

    def __init__(self, meter: Meter, pulse: Pulse, cores: int, cpu: float) -> None:
        self._meter, self._pulse, self._cores = meter, pulse, cores
        self._began = (time.monotonic(), pulse.now(), cpu, meter.wait())
        self._asleep = 0.0
        self.timing = Timing(0, 0, 0)
        self.awake = 0.0

    def read(self, answered: bool) -> float:
        """The seconds to charge so far."""
        wall, awake, cpu, wait = self._began
        self.awake = self._pulse.now() - awake
        # The kernel adds a wait to a thread's account only when the wait ends, so the sums are
        # whole only when no thread wants a core. And an answer may have lain unread for a while.
        whole = not answered and not self._meter.is_running()
        self.timing = timing = Timing(
            time.monotonic() - wall, self._meter.usage().cpu - cpu, self._meter.wait() - wait
        )
        if whole:
            self._asleep = max(0.0, self.awake - timing.cpu / self._cores - timing.wait)
        return timing.cpu / self._cores + self._asleep


class Clock:
    """One bot's allowances for a leg."""

    def __init__(self, limits: Limits, meter: Meter, pulse: Pulse, cores: int) -> None:
        self.start_time = limits.start_time
        self.move_time = limits.move_time
        self.bank = limits.bank
        self.starting = True
        self._meter, self._pulse, self._cores = meter, pulse, cores
        self._unspent = _HOUSEKEEPING
        self._paid = 0.0

    def stopwatch(self, from_launch: bool = False) -> Stopwatch:
        cpu = 0.0 if from_launch else self._meter.usage().cpu
        return Stopwatch(self._meter, self._pulse, self._cores, cpu)

    def charge_start(self, seconds: float, cpu: float) -> None:
        self.start_time -= seconds
        self._paid += cpu

    def charge_move(self, seconds: float, cpu: float) -> None:
        self._paid += cpu
        if seconds <= self.move_time:
            self._unspent += self.move_time - seconds
        else:
            self.bank -= seconds - self.move_time

    def charge_rest(self, cpu: float) -> None:
        """Charge what no answer has paid for, of `cpu` seconds in all."""
        owed = max(0.0, cpu - self._paid)
        self._paid += owed
        if self.starting:
            self.start_time -= owed / self._cores
        else:
            self._unspent -= owed / self._cores
            if self._unspent < 0:
                self.bank += self._unspent
                self._unspent = 0.0
