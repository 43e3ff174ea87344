"""One player as the referee sees it for a leg: what it is told, and its strikes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from arena.games import OpenActions
from arena.games.stepper import DEFAULT, Choice, Stepper
from arena.model.faults import FaultError
from arena.referee.judging import judge
from protocol.codec import Message

STRIKES = 3


class Player(Protocol):
    """Whatever answers the protocol's messages: a process, a class, a recording."""

    move_ms: int
    bank_ms: int

    def ask(self, message: Message) -> Message:
        """Return the answer, of the right type and with the right id, or raise FaultError."""

    def stop(self) -> None: ...


class Seat:
    """Turns a game's questions into messages for one player, and its answers into choices.

    With no player, or once the player has forfeited, it plays default actions.
    """

    def __init__(
        self,
        player: Player | None,
        report: Callable[["Seat", FaultError], None],
        params: Mapping[str, Any] | None = None,
    ) -> None:
        self.player = player
        self.number = 0
        """Where it sits in the current game."""
        self.sent = 0
        """The id of the last message."""
        self.place = ""
        """Where the last fault happened, in the game's own words."""
        self.move: int | None = None
        """How many actions came before the last fault. None if it was not at an `act`."""
        self._report = report
        self._params = {"params": dict(params)} if params else {}
        self._strikes = self._events_seen = 0

    def start(self, stepper: Stepper, number: int) -> None:
        self.number, self._strikes, self._events_seen = number, 0, 0
        game, seed = stepper.game, stepper.board.fork("bot", number).below(1 << 53)
        setup = {"game": game.name, "rules": game.rules, "players": game.players}
        self._tell({"type": "start", **setup, "seat": number, "seed": seed, **self._params})

    def act(self, stepper: Stepper) -> Choice:
        player = self.player
        if player is None:
            return DEFAULT
        state, legal = stepper.state, stepper.legal[self.number]
        view = state.view(self.number)
        self.sent += 1
        message = {
            "type": "act",
            "id": self.sent,
            "view": view,
            "events": self.news(state.events()),
            "legal": legal,
            "move_ms": player.move_ms,
            "bank_ms": player.bank_ms,
        }
        if isinstance(legal, OpenActions):
            message.update(legal=stepper.examples(self.number, legal), open=True)
        try:
            return judge(player.ask(message)["action"], legal, view, state)
        except FaultError as fault:
            self.penalise(fault, state.position(), stepper.moves)
            return DEFAULT

    def end(self, stepper: Stepper, payoffs: Sequence[float]) -> None:
        self._tell({"type": "end", "events": self.news(stepper.state.events()), "payoffs": payoffs})

    def penalise(self, fault: FaultError, place: str = "", move: int | None = None) -> None:
        self._strikes += 1
        self.place, self.move = place, move
        if self.player and (self._strikes >= STRIKES or not fault.kind.is_strike):
            self.player.stop()
            self.player = None
        self._report(self, fault)

    def news(self, events: Sequence[Mapping[str, Any]]) -> Sequence[Mapping[str, Any]]:
        """Those of the game's events that this seat has not yet been given."""
        seen, self._events_seen = self._events_seen, len(events)
        return events[seen:]

    def _tell(self, message: Message) -> None:
        if self.player is not None:
            self.sent += 1
            try:
                self.player.ask({"type": message["type"], "id": self.sent, **message})
            except FaultError as fault:
                self.penalise(fault)
