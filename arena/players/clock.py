"""Keeps a bot's time: it pays for computing and sleeping, never for waiting for a core or model."""

import time
from collections.abc import Callable

from arena.model.faults import Timing
from arena.model.limits import Limits
from arena.sandbox.machine import CLOCK_TICK, allowed_cores, cpu_quota, idle_times
from arena.sandbox.meter import Meter

TICK = 0.01
"""How often a bot that is thinking is looked at."""
_HOUSEKEEPING = 0.02
"""Off-turn CPU time that is free, for going back to wait after an answer."""
_LONGEST_GAP_CHARGED = 0.2
"""The most that one reading can charge a bot which starts processes while it waits for a model."""


def _no_wait() -> float:
    return 0.0


def patience(allowance: float) -> float:
    """The real seconds after which an answer is given up on, however little has been charged."""
    return 30 + 20 * allowance


class Pulse:
    """A clock that leaves out the time in which the referee was stopped or kept from running.

    A gap of more than `longest_gap` seconds between two readings counts as one tick.
    """

    def __init__(self, longest_gap: float = 4 * TICK) -> None:
        self._longest_gap = longest_gap
        self._last_reading = time.monotonic()
        self._time = 0.0

    def now(self) -> float:
        reading = time.monotonic()
        gap = reading - self._last_reading
        self._last_reading = reading
        self._time += gap if gap < self._longest_gap else TICK
        return self._time


class Stopwatch:
    """Times one answer: the bot's CPU time divided by the table's cores, plus its sleep.

    A bot is asleep while none of its threads has a core or wants one. The kernel keeps no such
    figure, and the threads' waits overlap, so their sum says nothing. Sleep is estimated in two
    ways, and the larger is taken: the readings that find the bot asleep, and the time for which
    the table's cores stood idle, which catches a bot that is awake only for the readings.

    Time in which the bot waits for a model is not sleep. Its CPU time counts then as ever.
    """

    def __init__(
        self,
        meter: Meter,
        pulse: Pulse,
        cores: int,
        cpu: float,
        waited_for_models: Callable[[], float] = _no_wait,
    ) -> None:
        """Start timing. `cpu` is the CPU time that the bot had used before."""
        self._waited_for_models = waited_for_models
        self._last_waited = waited_for_models()
        self._last_births = meter.births
        self._hidden = 0.0
        """The waits for a model in which it may have computed unseen, and that it must pay for."""
        self._meter = meter
        self._pulse = pulse
        self._cores = cores
        self._wall_at_start = time.monotonic()
        self._last_pulse = pulse.now()
        self._cpu_at_start = cpu
        self._demand_at_start = meter.demand()
        # Under a quota, idle cores prove nothing: they idle while those who want one are held back.
        self._watched_cores = allowed_cores() if cpu_quota() is None else []
        self._last_idle_time = self._idle_time()
        self._found_asleep = 0.0
        """The first estimate of its sleep, from the readings."""
        self._cores_idle = 0.0
        """The second, from the idle cores."""
        self._busiest_thread = 0.0
        """The most seconds for which any one of its threads has run or waited for a core."""
        self.timing = Timing(wall=0, cpu=0, wait=0)
        self.elapsed = 0.0
        """The seconds that have passed, by the pulse, but for those spent waiting for a model."""

    def read(self, asleep: bool, answered: bool) -> float:
        """Take a reading, and return the seconds to charge so far."""
        pulse, waited = self._pulse.now(), self._waited_for_models()
        wall = time.monotonic() - self._wall_at_start
        # These three are since the last reading.
        waiting = waited - self._last_waited
        step = max(0.0, pulse - self._last_pulse - waiting)
        real_step = wall - self.timing.wall
        self._last_pulse, self._last_waited = pulse, waited
        if not answered:  # An answer may have lain unread for a while, which is not sleep.
            self._add_sleep(asleep, step, real_step, has_waited=waiting > 0)
        self.elapsed += step

        cpu = self._meter.usage().cpu - self._cpu_at_start
        # A brief child's CPU time can go unseen, and is usually paid for as its parent's sleep.
        has_waited_throughout = waiting > max(0.0, real_step - TICK)
        if has_waited_throughout and self._meter.births > self._last_births:
            self._hidden += min(waiting, _LONGEST_GAP_CHARGED)
        self._last_births = self._meter.births
        demand = self._meter.demand()
        before = self._demand_at_start
        self.timing = Timing(wall, cpu, demand.wait - before.wait)
        for thread, seconds in demand.by_thread.items():
            wanted = seconds - before.by_thread.get(thread, 0.0)
            self._busiest_thread = max(self._busiest_thread, wanted)

        computing = cpu / self._cores
        rounding = CLOCK_TICK * len(self._watched_cores)  # Idle times come in whole ticks.
        sleep = max(self._found_asleep, self._cores_idle - rounding)
        # With one thread this bound is exact, so chance never overcharges an ordinary bot.
        most_sleep = max(0.0, self.elapsed - max(computing, self._busiest_thread))
        return computing + min(sleep, most_sleep) + self._hidden

    def _add_sleep(self, asleep: bool, elapsed: float, wall: float, has_waited: bool) -> None:
        """Add to both estimates. The times are since the last reading: by the pulse, and real."""
        if asleep:
            self._found_asleep += elapsed
        idle_time = self._idle_time()
        newly_idle = idle_time - self._last_idle_time
        self._last_idle_time = idle_time
        referee_kept_running = wall - elapsed < TICK
        if self._watched_cores and referee_kept_running and not has_waited:
            # The least time for which all the cores must have been idle at once.
            self._cores_idle += newly_idle - wall * (len(self._watched_cores) - 1)

    def _idle_time(self) -> float:
        times = idle_times() if self._watched_cores else {}
        return sum(times.get(core, 0.0) for core in self._watched_cores)


class Clock:
    """One bot's allowances for a leg. `start_time` and `bank` are the seconds that are left."""

    def __init__(
        self,
        limits: Limits,
        meter: Meter,
        pulse: Pulse,
        cores: int,
        waited_for_models: Callable[[], float] = _no_wait,
    ) -> None:
        """`waited_for_models` gives the real seconds for which the bot has done so by now."""
        self._waited_for_models = waited_for_models
        self.start_time = limits.start_time
        self.move_time = limits.move_time
        self.bank = limits.bank
        self.starting = True
        """True until it has answered its first `start`."""
        self._meter = meter
        self._pulse = pulse
        self._cores = cores
        self._unspent = _HOUSEKEEPING
        """The move time that it has left unused, which pays first for computing off turn."""
        self._paid = 0.0
        """How much of its CPU time has been charged."""

    def stopwatch(self, from_launch: bool = False) -> Stopwatch:
        """Start timing an answer. `from_launch` counts all the CPU time used so far as well."""
        cpu = 0.0 if from_launch else self._meter.usage().cpu
        return Stopwatch(self._meter, self._pulse, self._cores, cpu, self._waited_for_models)

    def charge_start(self, seconds: float, cpu: float) -> None:
        """Charge `seconds` for a `hello` or a `ready`, which covers `cpu` seconds of CPU time."""
        self.start_time -= seconds
        self._paid += cpu

    def charge_moves(self, moves: int, seconds: float, cpu: float) -> None:
        """Charge for an answer of so many `moves`. What passes their time comes out of the bank."""
        self._paid += cpu
        left = moves * self.move_time - seconds
        if left >= 0:
            self._unspent += left
        else:
            self.bank += left

    def charge_rest(self, cpu: float) -> None:
        """Charge the CPU time that no answer has paid for. `cpu` is all that the bot has used."""
        owed = max(0.0, cpu - self._paid)
        self._paid += owed
        if self.starting:
            self.start_time -= owed / self._cores
        else:
            self._unspent -= owed / self._cores
            if self._unspent < 0:
                self.bank += self._unspent
                self._unspent = 0.0
