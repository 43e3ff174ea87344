"""The Bot class that authors extend, and how messages become calls to it."""

import random
from operator import itemgetter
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

    @property
    def open(self) -> bool:
        """Whether any valid action is accepted. `legal` then holds the default and examples."""
        return False


# A subclass and not a sixth field, because bots unpack and build turns of five.
class _OpenTurn(Turn):
    __slots__ = ()

    @property
    def open(self) -> bool:
        return True


_turn_fields = itemgetter(*Turn._fields)


class End(NamedTuple):
    """The game is over. `payoffs` is by seat."""

    events: list[dict[str, Any]]
    payoffs: list[float]


class Bot:
    """Extend this and write `act`. Each game gets a new instance.

    A parameter (`--param daring=1`) sets the attribute of its name before `start` is called.
    """

    rng: random.Random
    """Seeded by the arena: a bot that takes its chances from here can be replayed exactly."""

    def start(self, start: Start) -> None:
        """Called before the game."""

    def act(self, turn: Turn) -> Any:
        """Return one of `turn.legal`, or any valid action if `turn.open`."""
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
            self._start(Start(*(message[key] for key in Start._fields)), message.get("params", {}))
        elif self._bot is None:
            raise RuntimeError("the bot could not be created: see its first error")
        elif kind == "act":
            turn = (_OpenTurn if "open" in message else Turn)._make(_turn_fields(message))
            if message["id"] == self._break_at:
                import pdb

                action = pdb.runcall(self._bot.act, turn)
            else:
                action = self._bot.act(turn)
            return {"type": "action", "id": message["id"], "action": action}
        elif kind == "end":
            self._bot.end(End(message["events"], message["payoffs"]))
        return {"type": "ready", "id": message["id"]}

    def _start(self, start: Start, params: dict[str, Any]) -> None:
        self._bot = None
        # In two steps, so that `rng` and the parameters are there for the author's own __init__.
        bot = self._bot_class.__new__(self._bot_class)
        bot.rng = random.Random(start.seed)
        for name, value in params.items():
            if _is_setting(bot, name):
                setattr(bot, name, value)
        self._bot_class.__init__(bot)
        for name, value in params.items():
            if not _is_setting(bot, name):
                known = ", ".join(other for other in dir(bot) if _is_setting(bot, other))
                raise AttributeError(
                    f"{type(bot).__name__} has no attribute {name!r} for that parameter to set."
                    f" It has: {known or 'none'}."
                )
            setattr(bot, name, value)
        self._bot = bot
        bot.start(start)


def _is_setting(bot: Bot, name: str) -> bool:
    """Whether a parameter may set that attribute: it exists, and is the author's own data."""
    if name == "rng" or name.startswith("__"):
        return False
    if name in vars(bot):
        return True
    value = getattr(type(bot), name, None)
    return hasattr(type(bot), name) and not (callable(value) or isinstance(value, property))
