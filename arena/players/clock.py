"""Keeps a bot's time: it pays for computing and for sleeping, never for waiting for a core."""

import time

from arena.model.faults import Timing
from arena.model.limits import Limits
from arena.sandbox.machine import CLOCK_TICK, allowed_cores, cpu_quota, idle_times
from arena.sandbox.meter import Meter

TICK = 0.01
"""How often a bot that is thinking is looked at."""
_HOUSEKEEPING = 0.02
"""Off-turn CPU time that is free, for going back to wait after an answer."""


def patience(allowance: float) -> float:
    """The real seconds after which an answer is given up on, however little has been charged."""
    return 30 + 20 * allowance


class Pulse:
    """A clock that leaves out the time in which the referee was stopped or kept from running.

    A gap of more than `longest_gap` seconds between two readings counts as one tick.
    """

    def __init__(self, longest_gap: float = 4 * TICK) -> None:
        self._longest_gap = longest_gap
        self._seen = time.monotonic()
        self._time = 0.0

    def now(self) -> float:
        seen, self._seen = self._seen, time.monotonic()
        gap = self._seen - seen
        self._time += gap if gap < self._longest_gap else TICK
        return self._time


class Stopwatch:
    """Times one answer: the bot's CPU time divided by the table's cores, plus its sleep.

    A bot is asleep while none of its threads has a core or wants one. The kernel keeps no such
    figure, and the threads' waits overlap, so their sum says nothing. Sleep is estimated in two
    ways, and the larger is taken: the readings that find the bot asleep, and the time for which
    the table's cores stood idle, which catches a bot that is awake only for the readings.
    """

    def __init__(self, meter: Meter, pulse: Pulse, cores: int, cpu: float) -> None:
        self._meter, self._pulse, self._cores = meter, pulse, cores
        self._began = (time.monotonic(), pulse.now(), cpu, meter.demand())
        # Under a quota, a core stands idle while those who want it are held back.
        self._watched_cores = allowed_cores() if cpu_quota() is None else []
        self._idle_seen = self._idle_time()
        self._found_asleep = self._cores_idle = self._busiest_thread = 0.0
        self.timing = Timing(0, 0, 0)
        self.awake = 0.0
        """The seconds that have passed, by the pulse."""

    def read(self, asleep: bool, answered: bool) -> float:
        """The seconds to charge so far."""
        wall, awake, cpu, before = self._began
        last_wall, last_awake = self.timing.wall, self.awake
        self.awake = self._pulse.now() - awake
        wall = time.monotonic() - wall
        if not answered:  # An answer may have lain unread for a while.
            self._add_sleep(asleep, self.awake - last_awake, wall - last_wall)
        cpu, demand = self._meter.usage().cpu - cpu, self._meter.demand()
        self.timing = Timing(wall, cpu, demand.wait - before.wait)
        for thread, seconds in demand.by_thread.items():
            wanted = seconds - before.by_thread.get(thread, 0.0)
            self._busiest_thread = max(self._busiest_thread, wanted)
        computing = cpu / self._cores
        estimate = max(self._found_asleep, self._cores_idle - CLOCK_TICK * len(self._watched_cores))
        # With one thread this bound is exact, so chance never overcharges an ordinary bot.
        at_most = max(0.0, self.awake - max(computing, self._busiest_thread))
        return computing + min(estimate, at_most)

    def _add_sleep(self, asleep: bool, awake: float, wall: float) -> None:
        """Account for the time since the last reading."""
        if asleep:
            self._found_asleep += awake
        seen, self._idle_seen = self._idle_seen, self._idle_time()
        if self._watched_cores and wall - awake < TICK:
            # The least time for which all the cores must have been idle at once.
            self._cores_idle += self._idle_seen - seen - wall * (len(self._watched_cores) - 1)

    def _idle_time(self) -> float:
        times = idle_times() if self._watched_cores else {}
        return sum(times.get(core, 0.0) for core in self._watched_cores)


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

    def charge_moves(self, moves: int, seconds: float, cpu: float) -> None:
        """Charge one answer. That of a batch has the sum of its moves' times."""
        self._paid += cpu
        left = moves * self.move_time - seconds
        if left >= 0:
            self._unspent += left
        else:
            self.bank += left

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
