"""One player as the referee sees it for a leg: what it is told, and its strikes."""

import json
import reprlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from arena.games import Action, Game, State
from arena.model.faults import FaultError, FaultKind
from protocol.codec import Message, decode, encode

STRIKES = 3
_MAX_VIEW_TEXT = 4000


class Player(Protocol):
    """Whatever answers the protocol's messages: a process, a class, a person, a recording."""

    move_ms: int
    bank_ms: int

    def ask(self, message: Message) -> Message:
        """Return the answer, of the right type and with the right id, or raise FaultError."""

    def stop(self) -> None: ...


class Seat:
    """With no player, or once the player has forfeited, it plays default actions."""

    def __init__(self, player: Player | None, report: Callable[["Seat", FaultError], None]) -> None:
        self.player = player
        self.sent = 0
        self.place = ""
        self._report = report
        self._number = self._strikes = self._events_seen = 0

    def start(self, game: Game, number: int, seed: int) -> None:
        self._number, self._strikes, self._events_seen = number, 0, 0
        setup = {"game": game.name, "rules": game.rules, "players": game.players}
        self._tell({"type": "start", **setup, "seat": number, "seed": seed})

    def act(self, state: State, legal: Sequence[Action]) -> int:
        """The place in `legal` of the action to play."""
        player = self.player
        if player is None:
            return 0
        self.sent += 1
        message = {
            "type": "act",
            "id": self.sent,
            "view": state.view(self._number),
            "events": self._news(state),
            "legal": legal,
            "move_ms": player.move_ms,
            "bank_ms": player.bank_ms,
        }
        try:
            return find_action(player.ask(message)["action"], legal, state)
        except FaultError as fault:
            self.penalise(fault, state.position())
            return 0

    def end(self, state: State) -> None:
        self._tell({"type": "end", "events": self._news(state), "payoffs": state.payoffs()})

    def penalise(self, fault: FaultError, place: str = "") -> None:
        self._strikes += 1
        self.place = place
        if self.player and (self._strikes >= STRIKES or not fault.kind.is_strike):
            self.player.stop()
            self.player = None
        self._report(self, fault)

    def _tell(self, message: Message) -> None:
        if self.player is not None:
            self.sent += 1
            try:
                self.player.ask({"type": message["type"], "id": self.sent, **message})
            except FaultError as fault:
                self.penalise(fault)

    def _news(self, state: State) -> Sequence[Mapping[str, Any]]:
        events = state.events()
        seen, self._events_seen = self._events_seen, len(events)
        return events[seen:]


def find_action(action: object, legal: Sequence[Action], state: State) -> int:
    """The place of `action` in `legal`. Raises FaultError, with the rule broken, if none."""
    if type(action) in (str, int) and action in legal:
        place = legal.index(action)
        if type(legal[place]) is type(action):
            return place
    # Compared as the bot saw them, where a tuple is a list and NumPy's 1 is Python's.
    sent = decode(encode({"legal": legal, "view": state.view(state.current_player())}))
    for place, candidate in enumerate(sent["legal"]):
        if _same(action, candidate):
            return place
    raise FaultError(FaultKind.ILLEGAL, _explain(action, sent["legal"], sent["view"], state))


def _same(action: Any, legal: Any) -> bool:
    if type(action) is not type(legal):
        # JavaScript has no way to send 2.0 but as 2.
        return type(action) is int and type(legal) is float and action == legal
    if type(legal) is list:
        return len(action) == len(legal) and all(map(_same, action, legal))
    if type(legal) is dict:
        return action.keys() == legal.keys() and all(_same(action[k], legal[k]) for k in legal)
    return bool(action == legal)


def _explain(action: object, legal: list[Action], view: object, state: State) -> str:
    listed = ", ".join(map(reprlib.repr, legal[:60])) + (", ..." if len(legal) > 60 else "")
    text = f"It played {reprlib.repr(action)}; legal were {listed}."
    if action is None:
        text += " It returned nothing: is a `return` missing?"
    elif type(action) not in map(type, legal):
        given, wanted = type(action).__name__, type(legal[0]).__name__
        text += f" Its action has the type {given}, not {wanted}."
    with suppress(Exception):  # A strange answer must not become the game's failure.
        text = f"{text} {state.why_illegal(action)}".strip()
    return f"{text}\nIts view: {json.dumps(view, default=repr)[:_MAX_VIEW_TEXT]}"
