"""The processes of one leg: started together, watched together, stopped together."""

import time
from types import TracebackType
from typing import Self

from arena.bots.host import Host
from arena.bots.program import Program
from arena.model.limits import Caps, Limits
from arena.players.clock import Pulse
from arena.players.player import TimedPlayer
from arena.players.running import RunningBot

_PATROL_EVERY = 0.04
_TIME_TO_QUIT = 0.5


class LegPlayers:
    def __init__(self, limits: Limits, host: Host) -> None:
        self._limits, self._host = limits, host
        self._pulse = Pulse()
        self._players: list[TimedPlayer] = []
        self._next_patrol = 0.0

    def launch(self, program: Program) -> TimedPlayer:
        bot = RunningBot(program, self._host.sandbox, Caps(self._limits.memory))
        self._players.append(
            TimedPlayer(bot, self._limits, self._host.cores, self._pulse, self._patrol)
        )
        return self._players[-1]

    def _patrol(self) -> None:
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
