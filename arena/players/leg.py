"""The processes of one leg: started together, watched together, stopped together."""

import itertools
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

from arena.bots.host import Host
from arena.bots.program import Program
from arena.model.limits import Caps, Limits
from arena.players.clock import Pulse
from arena.players.player import TimedPlayer
from arena.players.running import RunningBot
from arena.sandbox.machine import taking_turns
from protocol.codec import MAX_ANSWER_BYTES

if TYPE_CHECKING:
    from arena.gateway.door import Door

PATROL_EVERY = 0.04
_LISTEN_FOR_HELLO_MS = 20
_HEAD_START = 0.12
"""Enough for a small bot to say hello. On one core, bots start sooner in turn than all at once."""
_TIME_TO_QUIT = 0.5


class LegPlayers:
    """Launches a leg's bots, and watches them all while the referee waits for any one."""

    def __init__(self, limits: Limits, host: Host, answer_bytes: int = MAX_ANSWER_BYTES) -> None:
        self._limits = limits
        self._host = host
        self._answer_bytes = answer_bytes
        self._pulse = Pulse()
        self._players: list[TimedPlayer] = []
        self._turns = itertools.count()
        self._next_patrol = 0.0

    def launch(
        self, program: Program, left: Limits | None = None, door: "Door | None" = None
    ) -> TimedPlayer:
        """Start a bot. Its `greet` then waits for its hello.

        `left` has the bank and the start time that it has left, if it has run in this leg before.
        With a `door`, it can call models.
        """
        caps = Caps(self._limits.memory)
        with taking_turns():
            bot = RunningBot(
                program, self._host.sandbox, caps, answer_bytes=self._answer_bytes, door=door
            )
        player = TimedPlayer(bot, self._limits, self._host.cores, self._pulse, self, left)
        self._players = [
            other for other in self._players if other.hello is None or not other.bot.stopped
        ]
        self._players.append(player)
        if self._host.cores == 1:
            # The head start is never more than a small share of its start time.
            deadline = time.monotonic() + min(_HEAD_START, self._limits.start_time / 20)
            while player.hello is None and time.monotonic() < deadline:
                self._listen_for_hellos(spared=player)
        return player

    def await_hellos(self) -> None:
        """Wait until every bot has sent its first message, or has failed to."""
        while any(player.hello is None for player in self._players):
            self._listen_for_hellos()

    def _listen_for_hellos(self, spared: TimedPlayer | None = None) -> None:
        """Listen for a moment to all the bots at once, so that each is timed to its own hello.

        Reading a bot's clock slows the start, so the bots take turns to have theirs read. The
        clock of `spared`, which is having its head start, is read only once it has said hello.
        """
        silent = [player for player in self._players if player.hello is None]
        if timed := [player for player in silent if player is not spared]:
            player = timed[next(self._turns) % len(timed)]
            player.listen_for_hello(_LISTEN_FOR_HELLO_MS)
        else:
            silent[0].bot.channel.is_ready(_LISTEN_FOR_HELLO_MS)
            # Read the pulse now. A long gap between readings is taken to mean that the arena was
            # stopped.
            self._pulse.now()
        for player in silent:
            if player.hello is None and player.bot.channel.is_ready():
                player.listen_for_hello(0)
        self.patrol()

    def patrol(self) -> None:
        """Check what each bot uses, unless that was done a moment ago."""
        if time.monotonic() > self._next_patrol:
            for player in self._players:
                player.inspect()
            self._next_patrol = time.monotonic() + PATROL_EVERY

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        """Stop every bot. If the leg ended well, they first get a moment to quit by themselves."""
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
