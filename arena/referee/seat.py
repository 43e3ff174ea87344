"""One player as the referee sees it for a leg: how it is asked, and what its faults cost."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from arena.games.stepper import DEFAULT, Choice
from arena.model.faults import FaultError
from arena.players.answers import check_answer
from arena.referee.judging import judge
from arena.referee.sitting import Sitting
from protocol.codec import BATCH, Message

STRIKES = 3


class Player(Protocol):
    """Whatever answers the protocol's messages: a process, a class, a recording."""

    move_ms: int
    bank_ms: int

    def ask(self, message: Message) -> Message:
        """Return the answer, of the right type and with the right id, or raise FaultError.

        The answer to a batch holds one item for each message. Those items are not yet checked.
        """

    def stop(self) -> None: ...


class Moment(NamedTuple):
    """When a fault happened. The fields are those of FaultRecord."""

    board: int = 0
    message: int = 0
    place: str = ""
    move: int | None = None


class Seat:
    """Puts a game's questions to one player, singly or in batches, and judges its answers.

    With no player, or once the player has forfeited, it plays default actions.
    """

    def __init__(
        self,
        player: Player | None,
        report: Callable[["Seat", FaultError, Moment], None],
        params: Mapping[str, Any] | None = None,
    ) -> None:
        self.player = player
        self.sent = 0
        """The id of the last message."""
        self.games_started = 0
        """How many of the leg's games it has been sent `start` for."""
        self._report = report
        self._params = params or {}

    def start(self, sitting: Sitting) -> None:
        self.games_started += self.player is not None
        self._tell(sitting, sitting.start_message(self.sent + 1, self._params))

    def act(self, sitting: Sitting) -> Choice:
        player = self.player
        if player is None:
            return DEFAULT
        self.sent += 1
        message = sitting.act_message(self.sent, player.move_ms, player.bank_ms)
        try:
            stepper, action = sitting.stepper, player.ask(message)["action"]
            return judge(action, stepper.legal[sitting.number], message["view"], stepper.state)
        except FaultError as fault:
            self._penalise(fault, sitting, message)
            return DEFAULT

    def end(self, sitting: Sitting, payoffs: Sequence[float]) -> None:
        self._tell(sitting, sitting.end_message(self.sent + 1, payoffs))

    def start_batch(self, sittings: Sequence[Sitting]) -> None:
        self.games_started += len(sittings) if self.player else 0
        numbered = enumerate(sittings, self.sent + 1)
        self._ask_batch(sittings, [it.start_message(n, self._params) for n, it in numbered])

    def act_batch(self, sittings: Sequence[Sitting]) -> list[Choice]:
        if self.player is None:
            return [DEFAULT] * len(sittings)
        move_ms, bank_ms = self.player.move_ms, self.player.bank_ms
        numbered = enumerate(sittings, self.sent + 1)
        messages = [it.act_message(n, move_ms, bank_ms) for n, it in numbered]
        return self._ask_batch(sittings, messages)

    def end_batch(self, sittings: Sequence[Sitting]) -> None:
        numbered = enumerate(sittings, self.sent + 1)
        self._ask_batch(sittings, [it.end_message(n, it.stepper.payoffs()) for n, it in numbered])

    def forfeit(self, fault: FaultError, moment: Moment | None = None) -> None:
        if self.player:
            self.player.stop()
            self.player = None
        self._report(self, fault, moment or Moment())

    def _tell(self, sitting: Sitting, message: Message) -> None:
        if self.player is not None:
            self.sent += 1
            try:
                self.player.ask(message)
            except FaultError as fault:
                self._penalise(fault, sitting, message)

    def _ask_batch(self, sittings: Sequence[Sitting], messages: list[Message]) -> list[Choice]:
        """Send messages of one type. Return the choices, which mean something only for `act`."""
        choices = [DEFAULT] * len(messages)
        if self.player is None:
            return choices
        for sitting, message in zip(sittings, messages, strict=True):
            message["board"] = sitting.board
        batch = {"type": BATCH, "id": self.sent + 1, "messages": messages}
        self.sent += len(messages)
        try:
            answers = self.player.ask(batch)["answers"]
        except FaultError as fault:  # No game has its answer, so it is a fault in each.
            for sitting, message in zip(sittings, messages, strict=True):
                self._penalise(fault, sitting, message)
            return choices
        acting = messages[0]["type"] == "act"
        for place, sitting in enumerate(sittings):
            message, stepper = messages[place], sitting.stepper
            try:
                answer = check_answer(answers[place], message)
                if acting:
                    legal = stepper.legal[sitting.number]
                    choices[place] = judge(answer["action"], legal, message["view"], stepper.state)
            except FaultError as fault:
                self._penalise(fault, sitting, message)
        return choices

    def _penalise(self, fault: FaultError, sitting: Sitting, message: Message) -> None:
        if self.player is None:  # It forfeited earlier in this batch.
            return
        moment, stepper = Moment(sitting.board, message["id"]), sitting.stepper
        if message["type"] == "act":
            moment = moment._replace(place=stepper.state.position(), move=stepper.moves)
        sitting.strikes += 1
        if fault.kind.is_strike and sitting.strikes < STRIKES:
            self._report(self, fault, moment)
        else:
            self.forfeit(fault, moment)
