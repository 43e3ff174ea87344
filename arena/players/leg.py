"""The processes of one leg: started together, watched together, stopped together."""

import itertools
import time
from types import TracebackType
from typing import Self

from arena.bots.host import Host
from arena.bots.program import Program
from arena.model.limits import Caps, Limits
from arena.players.clock import Pulse
from arena.players.player import TimedPlayer
from arena.players.running import RunningBot
from protocol.codec import MAX_ANSWER_BYTES

_PATROL_EVERY = 0.04
_LISTEN_FOR_HELLO_MS = 20
_TIME_TO_QUIT = 0.5


class LegPlayers:
    """Launches a leg's bots, and watches them all while the referee waits for any one."""

    def __init__(self, limits: Limits, host: Host, answer_bytes: int = MAX_ANSWER_BYTES) -> None:
        self._limits, self._host, self._answer_bytes = limits, host, answer_bytes
        self._pulse = Pulse()
        self._players: list[TimedPlayer] = []
        self._next_patrol = 0.0

    def launch(self, program: Program) -> TimedPlayer:
        caps = Caps(self._limits.memory)
        bot = RunningBot(program, self._host.sandbox, caps, answer_bytes=self._answer_bytes)
        self._players.append(TimedPlayer(bot, self._limits, self._host.cores, self._pulse, self))
        return self._players[-1]

    def await_hellos(self) -> None:
        """Listen to all the bots at once, so that each is timed to its own hello."""
        turns = itertools.count()
        while silent := [player for player in self._players if player.hello is None]:
            # One clock is read at a time: reading them all would slow the start.
            timed = silent[next(turns) % len(silent)]
            timed.listen_for_hello(_LISTEN_FOR_HELLO_MS)
            for player in silent:
                if player.hello is None and player.bot.channel.is_ready():
                    player.listen_for_hello(0)
            self.patrol()

    def patrol(self) -> None:
        """Check what each bot uses, unless that was done a moment ago."""
        if time.monotonic() > self._next_patrol:
            for player in self._players:
                player.inspect()
            self._next_patrol = time.monotonic() + _PATROL_EVERY

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        bots = [player.bot for player in self._players if not player.bot.stopped]
        try:
            if kind is None:
                for bot in bots:
                    bot.channel.send({"type": "quit"})
                deadline = time.monotonic() + _TIME_TO_QUIT
                for bot in bots:
                    bot.process.output.wait(deadline - time.monotonic())
        finally:
            for bot in bots:
                bot.stop()
