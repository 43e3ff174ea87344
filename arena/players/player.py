"""A running bot under the clock: every question gets an answer or a fault, in bounded time."""

import math
import time
from dataclasses import replace
from typing import Protocol

from arena.model.faults import FaultError, FaultKind, Timing
from arena.model.limits import Limits
from arena.model.move_times import TimeSpent
from arena.players.channel import Received
from arena.players.clock import TICK, Clock, Pulse, Stopwatch, patience
from arena.players.running import RunningBot
from arena.sandbox.meter import ABSENCE
from arena.sandbox.output import Excerpt, last_lines
from arena.units import show_duration
from protocol.codec import BATCH, Message

_GLANCE_MS = 4
"""The glance: how long to wait for an answer before starting to measure it.

Measuring a quicker answer would cost more than the move. Its CPU time is found later, and paid out
of the move time that it left unspent. A shorter wait could end before the kernel's next tick, and
setting a timer for that is slow in a virtual machine.
"""
_LONGEST_GLANCE_MS = round(TICK * 1000)
"""A batch gets a glance for each of its moves, up to this."""


def glance_for(move_ms: int) -> int:
    """The milliseconds of the glance, which is never more than a small share of the move time."""
    return max(1, min(_GLANCE_MS, move_ms // 10))


class Leg(Protocol):
    """What a player needs done for all the bots of its leg."""

    def await_hellos(self) -> None: ...

    def patrol(self) -> None: ...


class TimedPlayer:
    """A bot as the referee asks it, charged for its time."""

    def __init__(
        self,
        bot: RunningBot,
        limits: Limits,
        cores: int,
        pulse: Pulse,
        leg: Leg,
        left: Limits | None = None,
    ) -> None:
        """`left` is the `time_left` of the player that it follows in this leg, if there was one."""
        left = left or limits
        self.bot = bot
        self.move_ms = round(limits.move_time * 1000)
        self.bank_ms = round(left.bank * 1000)
        self.move_times: list[float] = []
        self.banks: list[tuple[int, int]] = []
        """Each `act` at which the bank it was told changed: its id, and `bank_ms`."""
        self.hello: Received | FaultError | None = None
        """Its first message, or the fault that came in its place."""
        self._limits = limits
        self._start_time_at_launch = left.start_time
        self._leg = leg
        self._elapsed = Pulse(longest_gap=ABSENCE)
        """Real time since its launch, but for any time in which the arena was stopped."""
        self._channel = bot.channel
        self._clock = Clock(left, bot.meter, pulse, cores, bot.time_waited_for_models)
        self._watch: Stopwatch | None = self._clock.stopwatch(from_launch=True)
        """Times the answer that is due, if that has outlasted its glance."""
        self._launched = time.monotonic()
        self._moves_due = 1
        self._glance_ms = glance_for(self.move_ms)
        self._told_bank_ms = round(limits.bank * 1000)
        self._run_up = 0.0
        """The seconds that the answer which is due has cost so far."""
        self._starting = self._moving = 0.0
        self._fault: FaultError | None = None
        """What `inspect` found, to be raised when the bot is next asked or listened to."""

    def greet(self) -> None:
        """Wait for the bot's hello. Raises FaultError if it is late or wrong."""
        self._leg.await_hellos()
        if isinstance(self.hello, FaultError):
            raise self.hello
        assert self.hello is not None
        self.bot.accept_hello(self.hello)

    def listen_for_hello(self, milliseconds: int) -> None:
        """Wait that long for the bot's first message, and set `hello` if the wait is over."""
        if self.bot.door:
            self.bot.door.check()
        try:
            received, charged, cpu = self._listen(
                milliseconds, self._clock.start_time, FaultKind.START
            )
        except FaultError as fault:
            self.hello = fault
            self._clock.charge_start(self._run_up, cpu=0)
        else:
            if received is not None:
                self.hello = received
                self._watch = None
                self._clock.charge_start(charged, cpu)
        self._starting = self._elapsed.now()

    def time_spent(self) -> TimeSpent:
        return TimeSpent(
            legs=1,
            starting=self._starting,
            moving=self._moving,
            legs_charged=1,
            start_charged=self._start_time_at_launch - self._clock.start_time,
        )

    def time_left(self) -> Limits:
        """The limits, with only the bank and the start time that it has not spent."""
        clock = self._clock
        return replace(self._limits, bank=max(0.0, clock.bank), start_time=clock.start_time)

    def takes_batches(self) -> bool:
        return self.bot.takes_batches

    @property
    def printed(self) -> Excerpt:
        return self.bot.process.output

    def output(self) -> bytes:
        return self.printed.data()

    def ask(self, message: Message) -> Message:
        """Send a message or a batch, and return the answer. Raises FaultError in its place."""
        first = message["messages"][0] if message["type"] == BATCH else message
        if first["type"] != "act":
            received = self._ask_ready(message)
        else:
            if first["bank_ms"] != self._told_bank_ms:
                self._told_bank_ms = first["bank_ms"]
                self.banks.append((first["id"], self._told_bank_ms))
            moves = 1 if first is message else len(message["messages"])
            received = self._ask_moves(message, moves)
        return self.bot.accept(received, message)

    def _ask_moves(self, message: Message, moves: int) -> Received:
        """Ask for that many moves, and charge the move time and the bank."""
        clock = self._clock
        self._leg.patrol()
        allowance = moves * clock.move_time + clock.bank
        began = self._elapsed.now()
        waited_before = self.bot.time_waited_for_models()
        try:
            received, charged, cpu = self._exchange(message, allowance, FaultKind.TIMEOUT, moves)
        except FaultError:
            clock.charge_moves(moves, self._run_up, cpu=0)
            raise
        finally:
            took = self._elapsed.now() - began
            self._moving += took
        clock.charge_moves(moves, charged, cpu)
        if charged:
            self.inspect()
        # Record the real time, but no more than the charge plus what the glance can have hidden.
        # A busy machine then changes the record little.
        took = max(0.0, took - (self.bot.time_waited_for_models() - waited_before))
        seconds_a_move = min(took / moves, charged / moves + self._glance_ms / 1000)
        self.move_times += [seconds_a_move] * moves
        return received

    def _ask_ready(self, message: Message) -> Received:
        """Send a `start` or an `end`, and charge the start time."""
        began = self._elapsed.now()
        try:
            allowance = self._clock.start_time
            received, charged, cpu = self._exchange(message, allowance, FaultKind.START)
        except FaultError:
            self._clock.charge_start(self._run_up, cpu=0)
            raise
        finally:
            self._starting += self._elapsed.now() - began
        self._clock.charge_start(charged, cpu)
        if charged or self._clock.starting:
            self.inspect()
        self._clock.starting = False
        return received

    def _exchange(
        self, message: Message, allowance: float, late: FaultKind, moves: int = 1
    ) -> tuple[Received, float, float]:
        """Send and wait. Return the answer, the seconds to charge, and the CPU time among them.

        An answer that would cost more than `allowance` seconds is a fault of the kind `late`.
        """
        self._run_up = 0.0
        if self._fault:
            raise self._fault
        self._channel.send(message)
        received = self.bot.receive(min(moves * self._glance_ms, _LONGEST_GLANCE_MS))
        if received is not None:
            return received, 0.0, 0.0
        self._moves_due = moves
        wait_ms = 0
        try:
            while True:
                received, charged, cpu = self._listen(wait_ms, allowance, late)
                if received is not None:
                    return received, charged, cpu
                self._leg.patrol()
                self.bot.wait_for_model()
                wait_ms = max(1, math.ceil(min(TICK, allowance - charged) * 1000))
        finally:
            self._watch = None

    def _listen(
        self, milliseconds: int, allowance: float, late: FaultKind
    ) -> tuple[Received | None, float, float]:
        """One step of `_exchange`: wait a moment for the answer, then read the clock."""
        if self._fault:
            raise self._fault
        received = self.bot.receive(milliseconds)
        answered = received is not None
        asleep = not answered and self.bot.is_asleep()
        # Read the pulse now. A long gap between readings is taken to mean that the arena was
        # stopped.
        self._elapsed.now()
        if self._watch is None:
            self._watch = self._clock.stopwatch()
        watch = self._watch
        charged = self._run_up = watch.read(asleep, answered)
        # The second test ends a bot that has arranged to wait for a core for ever.
        if charged > allowance or watch.elapsed > patience(allowance):
            self._run_up = max(charged, allowance)
            raise self._stop_for_lateness(late, allowance, watch.timing)
        return received, charged, watch.timing.cpu

    def _stop_for_lateness(self, kind: FaultKind, allowance: float, timing: Timing) -> FaultError:
        """Stop the bot, and return the fault that says where its time went."""
        self.stop()
        if kind is FaultKind.TIMEOUT:
            moves = self._moves_due
            move_time = moves * self._clock.move_time
            what = "move" if moves == 1 else f"make the {moves} moves of a batch"
            text = (
                f"It did not {what} within {show_duration(move_time)} and the"
                f" {show_duration(max(0, allowance - move_time))} left in its bank."
            )
        else:
            due = "say hello and answer `start` and `end`" if self.bot.greeted else "say hello"
            text = f"It did not {due} within the {show_duration(self._limits.start_time)} allowed."
        text += self._account_of(timing, allowance)
        return FaultError(kind, text, timing, output_tail=last_lines(self.output()))

    def _account_of(self, timing: Timing, allowance: float) -> str:
        """The sentences that say where the time of a late answer went."""
        text = (
            f" Wall time {show_duration(timing.wall)}, CPU time {show_duration(timing.cpu)},"
            f" waiting for a core {show_duration(timing.wait)}."
        )
        if self.bot.time_waited_for_models():
            text += " Its waits for a model were not charged."
        if timing.cpu < allowance / 2:
            text += f" {self._channel.silence}"
        return text

    def inspect(self) -> None:
        """Check what it uses, whoever's turn it is. A fault is raised when it is next asked.

        Nothing else can be charged while an answer is being timed, so this must follow every timed
        answer. Otherwise a bot that kept in step with the patrols would never pay the rest.

        It reads the meter itself, even just after the stopwatch has. The stopwatch keeps only the
        CPU time of its one answer, and this needs the leg's total, the memory and the threads.
        """
        if self.bot.stopped:
            return
        usage = self.bot.meter.usage()
        self._fault = self.bot.excess(usage) or self._charge_off_turn(usage.cpu)
        if self._fault:
            self.stop()

    def _charge_off_turn(self, cpu: float) -> FaultError | None:
        """Charge the CPU time that no answer has paid for. Return a fault if it cannot pay."""
        clock = self._clock
        if self._watch:
            return None
        clock.charge_rest(cpu)
        self.bank_ms = max(0, round(clock.bank * 1000))
        if clock.bank >= 0 and clock.start_time >= 0:
            return None
        return FaultError(
            FaultKind.START if clock.starting else FaultKind.TIMEOUT,
            "It used up its time, by running a little over on many answers, or by computing off"
            f" turn in a thread or a child process: CPU time {show_duration(cpu)} in this leg.",
            Timing(
                wall=time.monotonic() - self._launched, cpu=cpu, wait=self.bot.meter.demand().wait
            ),
        )

    def stop(self) -> None:
        self.bot.stop()
