"""One player under the referee's rules for a leg: how it is asked, and what its faults cost."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from arena.games.stepper import DEFAULT, Choice
from arena.model.faults import FaultError, FaultKind, InvalidMoveError
from arena.players.answers import check_answer
from arena.players.player import TimedPlayer
from arena.referee.judging import judge
from arena.referee.seat import Seat
from arena.sandbox.output import Excerpt
from arena.text import printable
from protocol.codec import BATCH, Message

STRIKES = 3
"""This many strikes in one game are a forfeit."""
MOST_WARNINGS = 10
_LONGEST_WARNING = 500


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


class RefereedPlayer:
    """Puts the games' questions to one player, singly or in batches, and judges its answers.

    With no player, or once the player has forfeited, it plays default actions.
    """

    def __init__(
        self,
        player: Player | None,
        report: Callable[["RefereedPlayer", FaultError, Moment], None],
        params: Mapping[str, Any] | None = None,
        printed: Excerpt | None = None,
    ) -> None:
        """`report` is called at each fault. `params` are sent to the bot with each `start`.

        `printed` is the player's output, if that is kept. It is told of each question.
        """
        self.player = player
        self.last_id = 0
        """The id of the last message that it was sent."""
        self.boards_started: set[int] = set()
        """The leg's games that it has been sent `start` for."""
        self.warnings: list[str] = []
        """What its `ready` answers had to tell its author."""
        door = player.bot.door if isinstance(player, TimedPlayer) else None
        self._tab = door.tab if door else None
        """Its tab with the gateway, if it can call models. It is then sent no batches."""
        self._printed = printed
        self._report = report
        self._params = params or {}

    def start(self, seat: Seat) -> None:
        """Tell it that a game begins."""
        if self.player is not None:
            self.boards_started.add(seat.board)
        self._tell(seat, seat.start_message(self.last_id + 1, self._params))

    def act(self, seat: Seat) -> Choice:
        """Ask it to move. After any fault but an invalid move, the default action is played."""
        player = self.player
        if player is None:
            return DEFAULT
        self.last_id += 1
        message = seat.act_message(self.last_id, player.move_ms, player.bank_ms)
        stepper = seat.stepper
        if self._tab:
            self._tab.note_question(self.last_id, seat.board, stepper.moves)
        if self._printed:
            self._printed.note_question(((seat.board, stepper.moves, seat.number),))
        try:
            action = player.ask(message)["action"]
            return judge(action, stepper.legal[seat.number], message["view"], stepper.state)
        except FaultError as fault:
            self._penalise(fault, seat, message)
            return _choice_after(fault)

    def end(self, seat: Seat, payoffs: Sequence[float]) -> None:
        """Tell it that a game is over."""
        self._tell(seat, seat.end_message(self.last_id + 1, payoffs))

    def start_batch(self, seats: Sequence[Seat]) -> None:
        """As `start`, for its seats in several games at once."""
        if self.player is not None:
            self.boards_started.update(seat.board for seat in seats)
        messages = [
            seat.start_message(message_id, self._params)
            for message_id, seat in enumerate(seats, self.last_id + 1)
        ]
        self._ask_batch(seats, messages)

    def act_batch(self, seats: Sequence[Seat]) -> list[Choice]:
        """As `act`, for its seats in several games at once."""
        if self.player is None:
            return [DEFAULT] * len(seats)
        move_ms, bank_ms = self.player.move_ms, self.player.bank_ms
        messages = [
            seat.act_message(message_id, move_ms, bank_ms)
            for message_id, seat in enumerate(seats, self.last_id + 1)
        ]
        return self._ask_batch(seats, messages)

    def end_batch(self, seats: Sequence[Seat]) -> None:
        """As `end`, for its seats in several games at once."""
        messages = [
            seat.end_message(message_id, seat.stepper.payoffs())
            for message_id, seat in enumerate(seats, self.last_id + 1)
        ]
        self._ask_batch(seats, messages)

    def stop(self) -> None:
        """Stop the player for good. Default actions are played from here on."""
        if self.player:
            self.player.stop()
            self.player = None

    def forfeit(self, fault: FaultError, moment: Moment | None = None) -> None:
        """Stop the player for good, and report the fault."""
        self.stop()
        self._report(self, fault, moment or Moment())

    def _tell(self, seat: Seat, message: Message) -> None:
        """Send a message whose answer only has to be `ready`."""
        if self.player is not None:
            self.last_id += 1
            if self._tab:
                self._tab.note_question(self.last_id, seat.board)
            if self._printed:
                self._printed.note_question(())
            try:
                self._note_warnings(self.player.ask(message).get("warnings"))
            except FaultError as fault:
                self._penalise(fault, seat, message)

    def _note_warnings(self, warnings: object) -> None:
        if isinstance(warnings, list):
            for warning in warnings[: MOST_WARNINGS - len(self.warnings)]:
                if isinstance(warning, str):
                    self.warnings.append(printable(warning[:_LONGEST_WARNING]))

    def _ask_batch(self, seats: Sequence[Seat], messages: list[Message]) -> list[Choice]:
        """Send messages of one type. Return the choices, which mean something only for `act`."""
        choices = [DEFAULT] * len(messages)
        if self.player is None:
            return choices
        for seat, message in zip(seats, messages, strict=True):
            message["board"] = seat.board
        batch = {"type": BATCH, "id": self.last_id + 1, "messages": messages}
        self.last_id += len(messages)
        acting = messages[0]["type"] == "act"
        if self._printed:
            moves = [(seat.board, seat.stepper.moves, seat.number) for seat in seats]
            self._printed.note_question(tuple(moves) if acting else ())
        try:
            answers = self.player.ask(batch)["answers"]
        except FaultError as fault:  # No game has its answer, so it is a fault in each.
            for seat, message in zip(seats, messages, strict=True):
                self._penalise(fault, seat, message)
            return choices
        for index, seat in enumerate(seats):
            message = messages[index]
            try:
                answer = check_answer(answers[index], message)
                if acting:
                    stepper = seat.stepper
                    legal = stepper.legal[seat.number]
                    choices[index] = judge(answer["action"], legal, message["view"], stepper.state)
            except FaultError as fault:
                self._penalise(fault, seat, message)
                choices[index] = _choice_after(fault)
        return choices

    def _penalise(self, fault: FaultError, seat: Seat, message: Message) -> None:
        """Give the player a strike. It forfeits at the last strike, or for a graver fault."""
        if self.player is None:  # It forfeited earlier in this batch.
            return
        moment = Moment(board=seat.board, message=message["id"])
        if message["type"] == "act":
            moment = moment._replace(place=seat.stepper.state.position(), move=seat.stepper.moves)
        if fault.kind is FaultKind.INVALID:  # The game has its own penalty, so it is no strike.
            self._report(self, fault, moment)
            return
        seat.strikes += 1
        if fault.kind.is_strike and seat.strikes < STRIKES:
            self._report(self, fault, moment)
        else:
            self.forfeit(fault, moment)


def _choice_after(fault: FaultError) -> Choice:
    """What is played for a bot whose answer to `act` was at fault."""
    return fault.choice if isinstance(fault, InvalidMoveError) else DEFAULT
