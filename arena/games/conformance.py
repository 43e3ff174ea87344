"""Tries a game before a tournament depends on it, and names what is wrong with it."""

import json
import random
import reprlib
import traceback
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from arena.games.base import Game, State
from arena.games.catalog import explain
from arena.games.chance import Chance
from arena.games.options import GameError
from protocol.codec import UnreadableError, decode_answer, encode

MAX_ACTIONS = 100_000
_MAX_GAMES = 8
_ENOUGH_ACTIONS = 1500
_MAX_DEPTH = 64
_WRONG_ANSWERS: tuple[object, ...] = (None, "nonsense", -12345.5, ["nonsense"], {"non": "sense"})
_NOT_REPEATED = (
    "with the same Chance and the same moves. Take all randomness from the Chance, draw from it"
    " only in new_state() and apply(), and keep nothing that changes in the Game, a class or"
    " the module"
)


def check_game(game: Game) -> None:
    """Play a few games, and raise GameError at the first thing that would spoil a tournament."""
    check = _Check(game)
    try:
        check.run()
    except _FlawError as flaw:
        problem = str(flaw)
    except (Exception, SystemExit) as error:
        problem = _describe(error)
    else:
        return
    raise GameError(f"The game {game.name} fails its check {check.place}: {problem}.")


class _FlawError(Exception):
    """Something that the game's methods returned, as opposed to raised."""


class _Check:
    def __init__(self, game: Game) -> None:
        self.place = "in its set-up"
        self._game = game
        self._names = [f"bot {seat}" for seat in range(game.players)]
        self._sendable: set[str] = set()

    def run(self) -> None:
        game = self._game
        _plain(game.rules, "rules")
        units = game.units()
        if not _is_number(units) or units <= 0:
            raise _wrong("units()", units, "a number above 0")
        type(game)(game.players, game.trial_rules())
        # Workers and replays make their own Game from these two.
        rebuilt = type(game)(game.players, game.rules)

        first, outcome = self._play(0)
        actions = len(first)
        for number in range(1, _MAX_GAMES):
            actions += len(self._play(number)[0])
            if actions >= _ENOUGH_ACTIONS:
                break
        self.place = "when its first game is played again"
        for maker in (game, rebuilt):
            if _replay(maker, first) != outcome:
                raise _FlawError(f"it went differently {_NOT_REPEATED}")

    def _play(self, number: int) -> tuple[list[int], bytes]:
        """Game 0 is played by forfeited seats, the rest at random. Returns moves and outcome."""
        manner = "random actions" if number else "default actions (always the first legal one)"
        self.place = f"at the start of a game of {manner}"
        generator = random.getstate()
        # The twin is asked no more than a replay asks, and moves in step to expose shared state.
        state, twin = _deal(self._game, number), _deal(self._game, number)
        picker = random.Random(number)
        choices: list[int] = []
        events = (0, _wire([]))
        next_look = 0
        while not state.is_terminal():
            step = len(choices)
            if step == MAX_ACTIONS:
                self.place = f"in a game of {manner}"
                raise _FlawError(
                    f"it has not ended after {MAX_ACTIONS:,} actions. It must end whatever is"
                    " played: limit its turns"
                )
            self.place = f"at action {step + 1} of a game of {manner}"
            seat, legal = self._turn(state)
            if step == next_look:
                # Ever more rarely, so that a long game costs little more than playing it.
                next_look += 1 + step // 24
                self._check_actions(legal)
                self._check_texts(state, legal)
                for viewer in {seat, step % self._game.players}:
                    self._check_view(state, viewer)
                events = self._check_events(state, events)
            if twin.is_terminal() or not _same_turn(twin, seat, legal):
                raise _FlawError(f"two games differ {_NOT_REPEATED}")
            choice = picker.randrange(len(legal)) if number else 0
            choices.append(choice)
            twins_action = twin.legal_actions()[choice]
            state.apply(legal[choice])
            twin.apply(twins_action)

        self.place = f"at the end of a game of {manner}"
        self._check_events(state, events)
        self._check_result(state)
        outcome = _outcome(state)
        if not twin.is_terminal() or _outcome(twin) != outcome:
            raise _FlawError(f"two games ended differently {_NOT_REPEATED}")
        if random.getstate() != generator:
            # Once more, since another thread of the arena may have been the one that drew.
            generator = random.getstate()
            _replay(self._game, choices, number)
            if random.getstate() != generator:
                raise _FlawError("it uses the module `random`. Take all randomness from the Chance")
        return choices, outcome

    def _turn(self, state: State) -> tuple[int, Sequence[Any]]:
        seat, players = state.current_player(), self._game.players
        if type(_plain(seat, "current_player()")) is not int or not 0 <= seat < players:
            raise _wrong("current_player()", seat, f"a seat from 0 to {players - 1}")
        legal = state.legal_actions()
        if not isinstance(legal, list | tuple):
            raise _wrong("legal_actions()", legal, "a list or a tuple")
        if not legal:
            raise _FlawError("legal_actions() is empty, but is_terminal() is false")
        return seat, legal

    def _check_actions(self, legal: Sequence[Any]) -> None:
        seen = set()
        for place, action in enumerate(legal):
            if type(action) is str and action in self._sendable:
                key: object = action
            else:
                key = self._check_action(action, f"legal_actions()[{place}]")
            if key in seen:
                raise _FlawError(f"legal_actions() lists {reprlib.repr(action)} twice")
            seen.add(key)

    def _check_action(self, action: object, source: str) -> object:
        """Returns a key that two actions share if a bot's answer could mean either."""
        plain = _plain(action, source)
        if plain is None:
            raise _wrong(source, action, "a string, a number, a boolean, a list or a map")
        try:
            decode_answer(encode({"type": "action", "id": 1, "action": plain}))
        except UnreadableError as error:
            raise _FlawError(f"a bot cannot send {source} back: it makes {error}") from None
        if isinstance(plain, str):
            self._sendable.add(plain)
            return plain
        # JavaScript cannot tell 2 from 2.0.
        as_floats = json.loads(json.dumps(plain), parse_int=float)
        return (json.dumps(as_floats, sort_keys=True),)

    def _check_texts(self, state: State, legal: Sequence[Any]) -> None:
        _text(state.position(), "position()")
        _text(self._game.read_action(str(legal[0])), "read_action()")
        for answer in _WRONG_ANSWERS:
            source = f"why_illegal({answer!r})"
            try:
                reason = state.why_illegal(answer)
            except Exception as error:
                raise _FlawError(
                    f"{source} must accept anything that a bot sends, but {_describe(error)}"
                ) from None
            _text(reason, source)

    def _check_view(self, state: State, seat: int) -> None:
        view = _plain(state.view(seat), f"view({seat})")
        if not isinstance(view, dict):
            raise _wrong(f"view({seat})", view, "a dict")
        _text(self._game.show_view(view, self._names), "show_view()")

    def _check_events(self, state: State, before: tuple[int, bytes]) -> tuple[int, bytes]:
        """`before`, like the result, is the number of events and their bytes."""
        events = state.events()
        if not isinstance(events, list | tuple):
            raise _wrong("events()", events, "a list or a tuple")
        count, sent = before
        if _wire(events[:count]) != sent:
            raise _FlawError("events() lost or changed an earlier event. It may only grow")
        for place in range(count, len(events)):
            event = _plain(events[place], f"events()[{place}]")
            if not (isinstance(event, dict) and isinstance(event.get("type"), str)):
                raise _wrong(f"events()[{place}]", event, 'a dict with a string under "type"')
            _text(self._game.show_event(event, self._names), "show_event()")
        return len(events), _wire(events)

    def _check_result(self, state: State) -> None:
        game = self._game
        _plain(state.record(), "record()")
        payoffs = _plain(state.payoffs(), "payoffs()")
        if not (_by_seat(payoffs, game) and all(map(_is_number, payoffs))):
            raise _wrong("payoffs()", payoffs, f"a list of {game.players} numbers, one a seat")
        tallies = _plain(game.tally(state), "tally()")
        if not _by_seat(tallies, game):
            raise _wrong("tally()", tallies, f"a list of {game.players} dicts, one a seat")
        for seat, tally in enumerate(tallies):
            if not (isinstance(tally, dict) and all(map(_is_number, tally.values()))):
                raise _wrong(f"tally()[{seat}]", tally, "a dict of numbers")
            figures = game.figures(tally)
            shown = _plain(dict(figures) if isinstance(figures, Mapping) else figures, "figures()")
            if not isinstance(shown, dict) or not all(
                figure is None or _is_number(figure) for figure in shown.values()
            ):
                raise _wrong("figures()", shown, "a dict of numbers or None")
        if (replay := game.show_game(state, self._names)) is not None:
            _text(replay, "show_game()")


def _deal(game: Game, number: int) -> State:
    state = game.new_state(Chance(f"conformance {number}"))
    if not isinstance(state, State):
        raise _wrong("new_state()", state, "an instance of a class that extends arena.games.State")
    return state


def _same_turn(state: State, seat: int, legal: Sequence[Any]) -> bool:
    other = state.legal_actions()
    return bool(state.current_player() == seat and other == legal)


def _replay(game: Game, choices: Sequence[int], number: int = 0) -> bytes | None:
    """The outcome of the same choices, or None if they no longer make a whole game."""
    state = _deal(game, number)
    for choice in choices:
        if state.is_terminal() or choice >= len(legal := state.legal_actions()):
            return None
        state.apply(legal[choice])
    return _outcome(state) if state.is_terminal() else None


def _outcome(state: State) -> bytes:
    return _wire([state.payoffs(), state.events(), state.record()])


def _wire(value: object) -> bytes:
    return encode({"value": value})


def _plain(value: Any, source: str, depth: int = 0) -> Any:
    """A copy of `value` as a bot would get it, if both msgpack and JSON carry it unchanged."""
    if isinstance(value, str):
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise _wrong(source, value, "text that UTF-8 can encode")
    elif isinstance(value, int):
        if abs(value) >= 1 << 53:
            raise _wrong(source, value, "an integer below 2^53, which every language can read")
    elif isinstance(value, float):
        if not isfinite(value):
            raise _wrong(source, value, "a finite number")
    elif depth > _MAX_DEPTH:
        raise _FlawError(f"{source[:60]}... is nested over {_MAX_DEPTH} deep, or contains itself")
    elif isinstance(value, list | tuple):
        return [_plain(item, f"{source}[{place}]", depth + 1) for place, item in enumerate(value)]
    elif isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise _FlawError(f"{source} has the key {reprlib.repr(key)}: keys must be strings")
        return {key: _plain(item, f"{source}[{key!r}]", depth + 1) for key, item in value.items()}
    elif hasattr(value, "tolist"):
        return _plain(value.tolist(), source, depth + 1)
    elif value is not None:
        raise _FlawError(
            f"{source} has the type {type(value).__name__}, which cannot be sent. Use strings,"
            " numbers, booleans, None, lists, tuples and dicts"
        )
    return value


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _by_seat(value: object, game: Game) -> bool:
    return isinstance(value, list) and len(value) == game.players


def _text(value: object, source: str) -> None:
    if not isinstance(value, str):
        raise _wrong(source, value, "a string")


def _wrong(source: str, value: object, wanted: str) -> _FlawError:
    return _FlawError(f"{source} is {reprlib.repr(value)}, but must be {wanted}")


def _describe(error: BaseException) -> str:
    """The game's method that raised `error`, and the last line reached in that method's file."""
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename != __file__:
            return f"{frame.name}() in {frame.filename} raised {explain(error, frame.filename)}"
    return explain(error, "")
