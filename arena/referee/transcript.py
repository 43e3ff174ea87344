"""Works out again, from a stored leg, exactly what one bot was sent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.games import Action, Chance, Game, State
from arena.model.faults import FaultRecord
from arena.model.limits import Limits
from arena.model.match import Played
from arena.referee.game import play_game
from arena.referee.seat import Seat
from protocol.codec import Message, decode, encode


class Question(NamedTuple):
    message: Message
    state: State | None = None
    """For an `act`: the game at that moment."""


def questions(
    game: Game, leg: Sequence[tuple[Chance, Played]], limits: Limits, fault: FaultRecord
) -> list[Question]:
    """Every message of the leg to the bot at fault, up to the one that it failed on."""
    listener = _Listener(limits, dict(fault.banks))
    seats = [
        _RecordedSeat(listener if position == fault.position else None, fault.message)
        for position in range(game.players)
    ]
    for board, played in leg[: fault.board + 1]:
        choices = iter(played.choices)
        for seat in seats:
            seat.choices = choices
        play_game(game, board, [seats[position] for position in played.positions])
    return listener.heard[: fault.message]


class _Listener:
    def __init__(self, limits: Limits, banks: dict[int, int]) -> None:
        self.move_ms = round(limits.move_time * 1000)
        self.bank_ms = round(limits.bank * 1000)
        self.heard: list[Question] = []
        self._banks = banks

    def ask(self, message: Message) -> Message:
        message = decode(encode(message))
        self.heard.append(Question(message))
        if message["type"] != "act":
            return {}
        message["bank_ms"] = self.bank_ms = self._banks.get(message["id"], self.bank_ms)
        return {"action": message["legal"][0]}

    def stop(self) -> None:
        pass


class _RecordedSeat(Seat):
    """Builds its messages as any seat does, but plays what the record says."""

    choices: Iterator[int]

    def __init__(self, listener: _Listener | None, last: int) -> None:
        super().__init__(listener, lambda *_: None)
        self._listener = listener
        self._last = last

    def act(self, state: State, legal: Sequence[Action]) -> int:
        super().act(state, legal)
        if self._listener and self.sent <= self._last:
            heard = self._listener.heard
            heard[-1] = Question(heard[-1].message, state.copy())
        return next(self.choices)
