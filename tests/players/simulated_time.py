"""Real bots whose sleeps are simulated, on a clock that moves only while the referee waits."""

from arena.players import clock, leg, player, running
from arena.players.channel import SocketChannel
from arena.sandbox.meter import Meter, Usage

LAUNCH = 0.1
"""The simulated seconds that every bot takes to load, before any sleep of its own."""
_REAL_PATIENCE_MS = 60_000


class SimulatedTime:
    now = 0.0

    def monotonic(self):
        return self.now


class SleepingMeter(Meter):
    def is_running(self):
        return False

    def _measure(self):
        return Usage(cpu=0, memory=0, tasks=1)


class DelayingChannel(SocketChannel):
    """Holds each message back until it is due. The clock then stands still until it has come."""

    def __init__(self, time, before_hello, before_move, *arguments):
        super().__init__(*arguments)
        self._time = time
        self._before_move = before_move
        self._due = time.now + LAUNCH + before_hello

    def send(self, message):
        self._due = self._time.now + (self._before_move if message["type"] == "act" else 0)
        super().send(message)

    def is_ready(self, milliseconds=0):
        if self._time.now < self._due:
            self._time.now = min(self._due, self._time.now + milliseconds / 1000)
        return self._time.now >= self._due

    def receive(self, milliseconds):
        return super().receive(_REAL_PATIENCE_MS) if self.is_ready(milliseconds) else None


def simulate_sleeps(monkeypatch, before_hello, before_move=(0, 0)):
    """Make the two bots of the next leg seem to sleep for these seconds, which are by position."""
    time = SimulatedTime()
    sleeps = zip(before_hello, before_move, strict=True)

    def open_channel(*arguments):
        return DelayingChannel(time, *next(sleeps), *arguments)

    for module in (clock, leg, player):
        monkeypatch.setattr(module, "time", time)
    monkeypatch.setattr(clock, "allowed_cores", list)  # No real core's idle time is read.
    monkeypatch.setattr(running, "SocketChannel", open_channel)
    monkeypatch.setattr(running, "open_meter", lambda *_: SleepingMeter())
