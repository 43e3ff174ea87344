"""Plays Bot classes in this process, with no sockets and no clock: for tuning and training."""

from collections.abc import Sequence

from arena.errors import BotError, InputError
from arena.games import Chance, Game, State
from arena.games.openings import draw_opening
from arena.model.faults import FaultError
from arena.players.outgoing import as_received
from arena.referee.game import play_game
from arena.referee.seat import Moment, Seat
from protocol import Bot
from protocol.codec import Message, decode, encode
from protocol.sdk import Responder


def play_local(
    game: Game,
    bots: Sequence[type[Bot]],
    seed: int | str = 0,
    move_ms: int = 100,
    opening: int = 0,
) -> State:
    """Play one game, with `bots` by seat, and return its final state.

    The seed fixes the deal, the `opening` random moves and the bots' own seeds. A bot's exception
    passes through, and an illegal move raises BotError. `move_ms` is what the bots are told:
    nothing enforces it.
    """
    if len(bots) != game.players:
        raise InputError(f"The game has {game.players} seats, but {len(bots)} bots were given.")

    def refuse(seat: Seat, fault: FaultError, _: Moment) -> None:
        raise BotError(f"{bots[seats.index(seat)].__name__} made an illegal move. {fault.detail}")

    seats = [Seat(_ClassPlayer(bot, move_ms), refuse) for bot in bots]
    board = Chance(seed)
    return play_game(game, board, seats, draw_opening(game, board, opening))[0]


class _ClassPlayer:
    def __init__(self, bot: type[Bot], move_ms: int) -> None:
        self.move_ms = move_ms
        self.bank_ms = 0
        self._responder = Responder(bot)

    def ask(self, message: Message) -> Message:
        # Through the codec, so that the bot sees just what it would in a tournament.
        answer = self._responder.answer(as_received(message))
        return answer if type(answer.get("action")) is str else decode(encode(answer))

    def stop(self) -> None:
        pass
