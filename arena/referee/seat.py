"""One seat of one game: the messages for whoever sits there."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games import OpenActions
from arena.games.stepper import Stepper
from protocol.codec import Message

_SEEDS = 1 << 53
"""A bot's seed is below this, so that JavaScript can hold it exactly."""


class Seat:
    """One seat of one game, with its player's strikes there and the events that it has been told.

    In a batched leg, a player has a seat in several games at once.
    """

    __slots__ = ("_events_seen", "board", "number", "stepper", "strikes")

    def __init__(self, stepper: Stepper, number: int, board: int = 0) -> None:
        self.stepper = stepper
        self.number = number
        self.board = board
        """The game's number in its leg."""
        self.strikes = 0
        self._events_seen = 0

    def start_message(self, message_id: int, params: Mapping[str, Any]) -> Message:
        game = self.stepper.game
        message = {
            "type": "start",
            "id": message_id,
            "game": game.name,
            "rules": game.rules,
            "players": game.players,
            "seat": self.number,
            "seed": self.stepper.board.fork("bot", self.number).below(_SEEDS),
        }
        if params:
            message["params"] = dict(params)
        return message

    def act_message(self, message_id: int, move_ms: int, bank_ms: int) -> Message:
        stepper = self.stepper
        number = self.number
        legal = stepper.legal[number]
        message = {
            "type": "act",
            "id": message_id,
            "view": stepper.state.view(number),
            "events": self.news(),
            "legal": legal,
            "move_ms": move_ms,
            "bank_ms": bank_ms,
        }
        if isinstance(legal, OpenActions):
            message.update(legal=stepper.examples(number, legal), open=True)
        return message

    def end_message(self, message_id: int, payoffs: Sequence[float]) -> Message:
        return {"type": "end", "id": message_id, "events": self.news(), "payoffs": payoffs}

    def news(self) -> Sequence[Mapping[str, Any]]:
        """Those of the game's events that this seat has not yet been given."""
        events = self.stepper.state.events()
        seen = self._events_seen
        self._events_seen = len(events)
        return events[seen:]
