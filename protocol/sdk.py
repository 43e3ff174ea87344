"""The Bot class that authors extend, and how messages become calls to it."""

import random
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Self

from protocol.codec import Message

_NOT_CREATED = "the bot could not be created: see its first error"


# These are named tuples because `dataclasses` is slow to import, and bots start anew at every leg.
class Start(NamedTuple):
    """What a bot is told before a game.

    Attributes:
        game: The game's name, such as "racehorse".
        rules: The value of each of the game's options, by name.
        players: The number of seats.
        seat: The bot's seat in this game, counted from 0.
        seed: A seed for the bot's own randomness. `Bot.rng` is already seeded with it.
    """

    game: str
    rules: dict[str, Any]
    players: int
    seat: int
    seed: int


class Turn(NamedTuple):
    """What a bot is told when it must choose an action.

    Attributes:
        view: All that this seat may know. Each game defines its own keys.
        legal: The actions to choose from. The first is the default. See also `open`.
        events: What the game has announced to everyone since this seat's last message.
        move_ms: The time for this move, in milliseconds.
        bank_ms: The reserve that is left for moves that take longer, in milliseconds.
    """

    view: dict[str, Any]
    legal: list[Any]
    events: list[dict[str, Any]]
    move_ms: int
    bank_ms: int

    @property
    def open(self) -> bool:
        """Whether any valid action is accepted. `legal` then holds the default and examples."""
        return False


class _OpenTurn(Turn):
    """A turn with open actions.

    `open` is not a sixth field of Turn, because existing bots unpack and build turns of five.
    """

    __slots__ = ()

    @property
    def open(self) -> bool:
        return True


_turn_fields = itemgetter(*Turn._fields)


class End(NamedTuple):
    """What a bot is told after a game.

    Attributes:
        events: What the game has announced to everyone since this seat's last message.
        payoffs: The game's result, by seat. More is better.
    """

    events: list[dict[str, Any]]
    payoffs: list[float]


class Bot:
    """A player. Extend this class, write `act`, and end the script with `run(MyBot)`.

    Each game gets a new instance. A parameter, such as `--param daring=1`, sets the attribute of
    that name before `start` is called. The attribute must exist already.
    """

    rng: random.Random
    """A generator that the arena seeds. A bot that draws only from it can be replayed exactly."""

    def start(self, start: Start) -> None:
        """Prepare for a game, if need be. `start` has the game's rules and this bot's seat."""

    def act(self, turn: Turn) -> Any:
        """Return the action to play: one of `turn.legal`, or any valid action if `turn.open`."""
        # A bot that has written only `act_batch` is asked through that, with a batch of one.
        if not any("act_batch" in vars(base) for base in type(self).__mro__ if base is not Bot):
            raise NotImplementedError(f"{type(self).__name__} needs a method act(self, turn)")
        [action] = _checked_actions(self.act_batch([self], [turn]), 1)
        return action

    @classmethod
    def act_batch(cls, bots: Sequence[Self], turns: Sequence[Turn]) -> Iterable[Any]:
        """Return an action for each of several games, in order. Writing this is optional.

        Write it to make one call to a neural network for a whole batch. `act` may then be left
        out. It needs `run(MyBot, batch=True)`, or it gets one turn at a time.

        Args:
            bots: The instance that plays each game.
            turns: The turn in each game, in the same order.
        """
        return [bot.act(turn) for bot, turn in zip(bots, turns, strict=True)]

    def end(self, end: End) -> None:
        """Take note of a finished game, if need be. `end` has its last events and its payoffs."""


def _prefers_act_batch(bot_class: type[Bot]) -> bool:
    """Whether batches go to the class's own `act_batch`, and not to `act` one turn at a time.

    They do not if a subclass has since overridden `act`, which `act_batch` would bypass.
    """
    for base in bot_class.__mro__:
        if base is not Bot and "act_batch" in vars(base):
            return True
        if "act" in vars(base):
            break
    return False


def _checked_actions(actions: Iterable[Any], due: int) -> list[Any]:
    """Return what `act_batch` gave as a list, or raise ValueError unless it has `due` actions."""
    listed = [] if actions is None else list(actions)
    if len(listed) != due:
        raise ValueError(f"act_batch() must return {due} actions, one a turn, not {len(listed)}")
    return listed


def _turn_of(message: Message) -> Turn:
    # This runs at every decision, and `tuple.__new__` is quicker than a named tuple's constructor.
    return tuple.__new__(_OpenTurn if "open" in message else Turn, _turn_fields(message))


def _debug(function: Callable[..., Any], *arguments: object) -> Any:
    """Call `function` in the debugger, which stops at its first line."""
    import pdb

    return pdb.runcall(function, *arguments)


class Responder:
    """Answers the arena's messages with a Bot class. The bot's exceptions pass through."""

    def __init__(self, bot_class: type[Bot], break_at: int = 0) -> None:
        """Play with `bot_class`. `break_at` is the id of an `act` at which to start debugging."""
        self._bot_class = bot_class
        self._prefers_act_batch = _prefers_act_batch(bot_class)
        self._break_at = break_at
        self._bots: dict[int | None, Bot] = {}
        """The instance for each game in play, by its `board`. Only a batch's messages have one."""

    def answer(self, message: Message) -> Message:
        """Return the answer to one `start`, `act` or `end` message."""
        kind = message["type"]
        board = message.get("board")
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
        ready = {"type": "ready", "id": message["id"]}
        if warnings := getattr(self._bot_class, "_warnings_for_check", None):
            ready["warnings"] = list(warnings)  # The adapter for Kaggle's agents has some.
        return ready

    def acts_together(self, messages: Sequence[Message]) -> bool:
        """Whether a batch's messages are for `act_together`, and not for `answer` one by one."""
        return self._prefers_act_batch and messages[0]["type"] == "act"

    def act_together(self, messages: Sequence[Message]) -> list[Message]:
        """Return the answers to a batch of `act` messages, from one call of `act_batch`."""
        # A game whose bot could not be created is left out of the call, and gets an error.
        playing = {message["id"]: message for message in messages if message["board"] in self._bots}
        bots = [self._bots[message["board"]] for message in playing.values()]
        turns = list(map(_turn_of, playing.values()))
        act_batch = self._bot_class.act_batch
        if self._break_at in playing:
            returned = _debug(act_batch, bots, turns)
        else:
            returned = act_batch(bots, turns) if bots else []
        actions = dict(zip(playing, _checked_actions(returned, len(bots)), strict=True))
        return [
            {"type": "action", "id": message["id"], "action": actions[message["id"]]}
            if message["id"] in actions
            else {"type": "error", "id": message["id"], "message": _NOT_CREATED}
            for message in messages
        ]

    def _start(self, board: int | None, start: Start, params: dict[str, Any]) -> None:
        """Create the instance that plays `board`, set its parameters, and call its `start`."""
        self._bots.pop(board, None)
        # __new__ and __init__ are called apart, so that the author's __init__ can use `rng` and
        # the parameters. Those are set again afterwards, for the attributes that __init__ assigns.
        bot = self._bot_class.__new__(self._bot_class)
        bot.rng = random.Random(start.seed)
        for name, value in params.items():
            if _is_parameter(bot, name):
                setattr(bot, name, value)
        self._bot_class.__init__(bot)
        for name, value in params.items():
            if not _is_parameter(bot, name):
                known = ", ".join(other for other in dir(bot) if _is_parameter(bot, other))
                raise AttributeError(
                    f"{type(bot).__name__} has no attribute {name!r} for that parameter to set."
                    f" It has: {known or 'none'}."
                )
            setattr(bot, name, value)
        self._bots[board] = bot
        bot.start(start)


def _is_parameter(bot: Bot, name: str) -> bool:
    """Whether a parameter may set that attribute: it exists, and is the author's own data."""
    if name == "rng" or name.startswith("__"):
        return False
    if name in vars(bot):
        return True
    value = getattr(type(bot), name, None)
    return hasattr(type(bot), name) and not (callable(value) or isinstance(value, property))
