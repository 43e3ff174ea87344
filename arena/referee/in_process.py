"""Plays Bot classes in this process, with no sockets and no clock: for tuning and training."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from arena.errors import BotError, InputError
from arena.games import Chance, Game, State
from arena.games.openings import draw_opening
from arena.model.faults import FaultError, FaultKind
from arena.players.outgoing import as_received
from arena.referee.game import play_game
from arena.referee.refereed import Moment, RefereedPlayer
from protocol import Bot
from protocol.codec import Message, decode, encode
from protocol.sdk import Responder


class LoadedBot(NamedTuple):
    """A Bot class that came from a bot's script."""

    name: str
    bot_class: type[Bot]
    params: Mapping[str, Any]
    script: AbstractContextManager[None]
    """Its code is run inside this."""


def play_local(
    game: Game,
    bots: Sequence[type[Bot] | LoadedBot],
    seed: int | str = 0,
    move_ms: int = 100,
    opening: int = 0,
) -> State:
    """Play one game, with `bots` by seat, and return its final state. See `arena.play_local`."""
    if len(bots) != game.players:
        raise InputError(f"The game has {game.players} seats, but {len(bots)} bots were given.")

    def refuse(player: RefereedPlayer, fault: FaultError, _: Moment) -> None:
        if fault.kind is FaultKind.INVALID:  # The game has its own penalty.
            return
        bot = bots[players.index(player)]
        name = bot.name if isinstance(bot, LoadedBot) else bot.__name__
        raise BotError(f"{name} made an illegal move. {fault.detail}")

    players = [
        RefereedPlayer(_ScriptPlayer(bot, move_ms), refuse, bot.params)
        if isinstance(bot, LoadedBot)
        else RefereedPlayer(_ClassPlayer(bot, move_ms), refuse)
        for bot in bots
    ]
    chance = Chance(seed)
    state, _ = play_game(game, chance, players, draw_opening(game, chance, opening))
    return state


class _ClassPlayer:
    """A player that is a Bot class, and is asked by a call."""

    def __init__(self, bot: type[Bot], move_ms: int) -> None:
        self.move_ms = move_ms
        self.bank_ms = 0
        self._responder = Responder(bot)

    def ask(self, message: Message) -> Message:
        # Both ways go through the codec, so that bot and referee see just what they would in a
        # tournament. An action that is text would come through unchanged, so it is spared that.
        answer = self._responder.answer(as_received(message))
        return answer if type(answer.get("action")) is str else decode(encode(answer))

    def stop(self) -> None:
        pass


class _ScriptPlayer(_ClassPlayer):
    """A player whose class needs its script's own modules and folder."""

    def __init__(self, bot: LoadedBot, move_ms: int) -> None:
        super().__init__(bot.bot_class, move_ms)
        self._script = bot.script

    def ask(self, message: Message) -> Message:
        with self._script:
            return super().ask(message)
