"""The line bots of one game: started together, watched together, stopped together."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from arena.bots.host import Host
from arena.bots.program import Program
from arena.model.limits import Caps, Limits
from arena.players.clock import Pulse
from arena.players.leg import PATROL_EVERY
from arena.players.line_player import LinePlayer
from arena.players.running import RunningBot
from arena.sandbox.machine import taking_turns

if TYPE_CHECKING:
    from arena.gateway.door import Door


class LineTable:
    """Launches a game's bots, and watches them all while the referee waits for any one."""

    def __init__(self, limits: Limits, host: Host) -> None:
        self._limits = limits
        self._host = host
        self._pulse = Pulse()
        self._players: list[LinePlayer] = []
        self._next_patrol = time.monotonic() + PATROL_EVERY

    def launch(
        self, program: Program, variables: Mapping[str, str], door: "Door | None" = None
    ) -> LinePlayer:
        """Start a bot, with `variables` added to its environment. A `door` lets it call models."""
        caps = Caps(self._limits.memory)
        with taking_turns():
            bot = RunningBot(
                program.as_line_bot(), self._host.sandbox, caps, variables=variables, door=door
            )
        player = LinePlayer(bot, self._limits, self._host.cores, self._pulse, self)
        self._players.append(player)
        return player

    def await_hellos(self) -> None:
        """Line bots say none."""

    def patrol(self) -> None:
        """Check what each bot uses, unless that was done a moment ago."""
        if time.monotonic() > self._next_patrol:
            for player in self._players:
                player.inspect()
            self._next_patrol = time.monotonic() + PATROL_EVERY

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Stop every bot. Its input is not closed first, since most would end with an error."""
        for player in self._players:
            player.stop()
