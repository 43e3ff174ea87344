"""The Bot class that authors extend, and how messages become calls to it."""

import random
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Self

from protocol.codec import Message

_NOT_CREATED = "the bot could not be created: see its first error"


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
        if not any("act_batch" in vars(each) for each in type(self).__mro__ if each is not Bot):
            raise NotImplementedError(f"{type(self).__name__} needs a method act(self, turn)")
        [action] = _counted(self.act_batch([self], [turn]), 1)
        return action

    @classmethod
    def act_batch(cls, bots: Sequence[Self], turns: Sequence[Turn]) -> Iterable[Any]:
        """Optional: an action for each of several games, given each game's instance and turn.

        Write it to make one call to a neural network for a whole batch. `act` may then be left
        out. It needs `run(MyBot, batch=True)`, or it gets one turn at a time.
        """
        return [bot.act(turn) for bot, turn in zip(bots, turns, strict=True)]

    def end(self, end: End) -> None:
        """Called after the game."""


def _uses_batch_hook(bot_class: type[Bot]) -> bool:
    """Whether it has its own `act_batch`, and no `act` in a subclass that would be passed over."""
    for each in bot_class.__mro__:
        if each is not Bot and "act_batch" in vars(each):
            return True
        if "act" in vars(each):
            break
    return False


def _counted(actions: Iterable[Any], due: int) -> list[Any]:
    listed = [] if actions is None else list(actions)
    if len(listed) != due:
        raise ValueError(f"act_batch() must return {due} actions, one a turn, not {len(listed)}")
    return listed


def _turn_of(message: Message) -> Turn:
    return tuple.__new__(_OpenTurn if "open" in message else Turn, _turn_fields(message))


def _debug(function: Callable[..., Any], *arguments: object) -> Any:
    import pdb

    return pdb.runcall(function, *arguments)


class Responder:
    """Answers the arena's messages with a Bot class. The bot's exceptions pass through."""

    def __init__(self, bot_class: type[Bot], break_at: int = 0) -> None:
        """`break_at` is the id of an `act` at which to enter the debugger."""
        self._bot_class = bot_class
        self._uses_batch_hook = _uses_batch_hook(bot_class)
        self._break_at = break_at
        self._bots: dict[int | None, Bot] = {}
        """The instance for each game in play, by its `board`. Only a batch's messages have one."""

    def answer(self, message: Message) -> Message:
        kind, board = message["type"], message.get("board")
        if kind == "start":
            start = Start(*(message[key] for key in Start._fields))
            self._start(board, start, message.get("params", {}))
        elif (bot := self._bots.get(board)) is None:
            raise RuntimeError(_NOT_CREATED)
        elif kind == "act":
            turn = _turn_of(message)
            action = _debug(bot.act, turn) if message["id"] == self._break_at else bot.act(turn)
            return {"type": "action", "id": message["id"], "action": action}
        elif kind == "end":
            del self._bots[board]
            bot.end(End(message["events"], message["payoffs"]))
        return {"type": "ready", "id": message["id"]}

    def acts_together(self, messages: Sequence[Message]) -> bool:
        """Whether a batch's messages are for `act_together`, and not for `answer` one by one."""
        return self._uses_batch_hook and messages[0]["type"] == "act"

    def act_together(self, messages: Sequence[Message]) -> list[Message]:
        """The answers, from one call of the bot's `act_batch`."""
        playing = {it["id"]: it for it in messages if it["board"] in self._bots}
        bots = [self._bots[it["board"]] for it in playing.values()]
        turns, hook = list(map(_turn_of, playing.values())), self._bot_class.act_batch
        if self._break_at in playing:
            returned = _debug(hook, bots, turns)
        else:
            returned = hook(bots, turns) if bots else []
        actions = dict(zip(playing, _counted(returned, len(bots)), strict=True))
        return [
            {"type": "action", "id": it["id"], "action": actions[it["id"]]}
            if it["id"] in actions
            else {"type": "error", "id": it["id"], "message": _NOT_CREATED}
            for it in messages
        ]

    def _start(self, board: int | None, start: Start, params: dict[str, Any]) -> None:
        self._bots.pop(board, None)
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
        self._bots[board] = bot
        bot.start(start)


def _is_setting(bot: Bot, name: str) -> bool:
    """Whether a parameter may set that attribute: it exists, and is the author's own data."""
    if name == "rng" or name.startswith("__"):
        return False
    if name in vars(bot):
        return True
    value = getattr(type(bot), name, None)
    return hasattr(type(bot), name) and not (callable(value) or isinstance(value, property))
