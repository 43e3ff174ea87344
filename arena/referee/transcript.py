"""Works out again, from a stored leg, exactly what one bot was sent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.games import Chance, Game, OpenActions, SimultaneousState, State
from arena.games.stepper import Choice, Stepper
from arena.model.faults import FaultRecord
from arena.model.limits import Limits
from arena.model.match import Played
from arena.referee.game import play_game
from arena.referee.judging import judge
from arena.referee.rerun import rerun
from arena.referee.seat import Seat
from protocol.codec import Message, decode, encode

_ANY_PLAIN_DATA = OpenActions(None, draw=lambda _: None, why_illegal=lambda _: "")


class Question(NamedTuple):
    """A message to a bot. `Question(message)` is enough where there is no game to ask."""

    message: Message
    state: State | None = None
    """For an `act`: the game at that moment."""
    seat: int = 0

    def judge(self, answer: Message) -> bool:
        """Raise FaultError if the answer's action is illegal. Return whether it is surely legal.

        It is unsure only of an open action that is not among the examples, with no `state`.
        """
        message, state = self.message, self.state
        if message["type"] != "act":
            return True
        action, legal = answer["action"], message["legal"]
        if not message.get("open"):
            judge(action, legal, message["view"], state)
            return True
        if state is None:
            choice = judge(action, _ANY_PLAIN_DATA, message["view"])
            return choice in [judge(example, _ANY_PLAIN_DATA, None) for example in legal]
        if isinstance(state, SimultaneousState):
            judge(action, state.legal_actions_for(self.seat), message["view"])
        else:
            judge(action, state.legal_actions(), message["view"])
        return True


def questions(
    game: Game,
    leg: Sequence[tuple[Chance, Played]],
    limits: Limits,
    fault: FaultRecord,
    params: Mapping[str, Any] | None = None,
) -> list[Question]:
    """Every message of the leg to the bot at fault, up to the one that it failed on."""
    listener = _Listener(limits, dict(fault.banks))
    seats = [
        _RecordedSeat(listener if position == fault.position else None, fault.message, params)
        for position in range(game.players)
    ]
    for board, played in leg[: fault.board + 1]:
        rerun(game, board, played)  # Refuses a game that has changed since it was stored.
        choices = iter(played.choices[played.opening :])
        for seat in seats:
            seat.choices = choices
        seated = [seats[position] for position in played.positions]
        play_game(game, board, seated, played.choices[: played.opening])
    return listener.heard[: fault.message]


class _Listener:
    """A player that keeps what it is sent."""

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

    choices: Iterator[Choice]

    def __init__(
        self, listener: _Listener | None, last: int, params: Mapping[str, Any] | None
    ) -> None:
        super().__init__(listener, lambda *_: None, params)
        self._listener = listener
        self._last = last

    def act(self, stepper: Stepper) -> Choice:
        if self._listener and self.sent < self._last:
            super().act(stepper)
            heard = self._listener.heard
            heard[-1] = Question(heard[-1].message, stepper.state.copy(), self.number)
        return next(self.choices)
