"""The Bot class that authors extend, and how messages become calls to it."""

import random
from typing import Any, NamedTuple

from protocol.codec import Message


# Named tuples, not dataclasses: every bot pays for its imports at every leg.
class Start(NamedTuple):
    """A game is about to begin."""

    game: str
    rules: dict[str, Any]
    players: int
    seat: int
    seed: int


class Turn(NamedTuple):
    """A decision: return one of `legal` within `move_ms`, or draw on `bank_ms`."""

    view: dict[str, Any]
    legal: list[Any]
    events: list[dict[str, Any]]
    move_ms: int
    bank_ms: int


class End(NamedTuple):
    """The game is over. `payoffs` is by seat."""

    events: list[dict[str, Any]]
    payoffs: list[float]


class Bot:
    """Extend this and write `act`. Each game gets a new instance."""

    rng: random.Random
    """Seeded by the arena: a bot that takes its chances from here can be replayed exactly."""

    def start(self, start: Start) -> None:
        """Called before the game."""

    def act(self, turn: Turn) -> Any:
        """Return one of `turn.legal`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, turn)")

    def end(self, end: End) -> None:
        """Called after the game."""


class Responder:
    """Answers the arena's messages with a Bot class. The bot's exceptions pass through."""

    def __init__(self, bot_class: type[Bot], break_at: int = 0) -> None:
        """`break_at` is the id of an `act` at which to enter the debugger."""
        self._bot_class = bot_class
        self._break_at = break_at
        self._bot: Bot | None = None

    def answer(self, message: Message) -> Message:
        kind = message["type"]
        if kind == "start":
            self._start(Start(*(message[key] for key in Start._fields)))
        elif self._bot is None:
            raise RuntimeError("the bot could not be created: see its first error")
        elif kind == "act":
            turn = Turn(
                message["view"],
                message["legal"],
                message["events"],
                message["move_ms"],
                message["bank_ms"],
            )
            if message["id"] == self._break_at:
                import pdb

                action = pdb.runcall(self._bot.act, turn)
            else:
                action = self._bot.act(turn)
            return {"type": "action", "id": message["id"], "action": action}
        elif kind == "end":
            self._bot.end(End(message["events"], message["payoffs"]))
        return {"type": "ready", "id": message["id"]}

    def _start(self, start: Start) -> None:
        self._bot = None
        # In two steps, so that `rng` is there for the author's own __init__.
        bot = self._bot_class.__new__(self._bot_class)
        bot.rng = random.Random(start.seed)
        self._bot_class.__init__(bot)
        self._bot = bot
        bot.start(start)
