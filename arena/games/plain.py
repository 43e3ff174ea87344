"""Checks the values that a game gives or is given: plain data, payoffs and tallies."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isfinite
from typing import Any

from arena.games.base import Game, State
from arena.games.options import GameError

_MAX_DEPTH = 64
_EXACT = 1 << 53  # Below this, a double holds every whole number.
_MAX_SCORE = 1e100  # The statistics sum the squares of scores, which must stay finite too.


class FlawError(GameError):
    """A value that breaks the interface of games. Its text is a clause that names the value."""


def wrong(source: str, value: object, wanted: str) -> FlawError:
    return FlawError(f"{source} is {reprlib.repr(value)}, but must be {wanted}")


@contextmanager
def naming(game: Game) -> Iterator[None]:
    """Turns a FlawError into a sentence that names the game."""
    try:
        yield
    except FlawError as flaw:
        raise GameError(f"The game {game.name} is faulty: {flaw}.") from None


def plain(value: Any, source: str, depth: int = 0) -> Any:
    """A copy of `value` as a bot would get it, if both msgpack and JSON carry it unchanged."""
    if isinstance(value, str):
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise wrong(source, value, "text that UTF-8 can encode")
    elif isinstance(value, int):
        if abs(value) >= _EXACT:
            raise wrong(source, value, "an integer below 2^53, which every language can read")
    elif isinstance(value, float):
        if not isfinite(value):
            raise wrong(source, value, "a finite number")
    elif depth > _MAX_DEPTH:
        raise FlawError(f"{source[:60]}... is nested over {_MAX_DEPTH} deep, or contains itself")
    elif isinstance(value, list | tuple):
        return [plain(item, f"{source}[{place}]", depth + 1) for place, item in enumerate(value)]
    elif isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise FlawError(f"{source} has the key {reprlib.repr(key)}: keys must be strings")
            plain(key, f"a key of {source}")
        return {
            key: plain(item, f"{source}[{key[:40]!r}]", depth + 1) for key, item in value.items()
        }
    elif hasattr(value, "tolist"):
        return plain(value.tolist(), source, depth + 1)
    elif value is not None:
        raise FlawError(
            f"{source} has the type {type(value).__name__}, which cannot be sent. Use strings,"
            " numbers, booleans, None, lists, tuples and dicts"
        )
    return value


def payoffs_of(game: Game, state: State) -> tuple[float, ...]:
    """A finished game's payoffs: a finite number for each seat."""
    payoffs = _by_seat(state.payoffs(), game, "payoffs()", "numbers")
    return tuple(_score(payoff, f"payoffs()[{seat}]") for seat, payoff in enumerate(payoffs))


def tallies_of(game: Game, state: State) -> list[dict[str, float]]:
    """A finished game's tallies: finite numbers by name, for each seat."""
    tallies = []
    for seat, tally in enumerate(_by_seat(game.tally(state), game, "tally()", "dicts")):
        if not isinstance(tally, Mapping):
            raise wrong(f"tally()[{seat}]", tally, "a dict of numbers")
        tallies.append({str(k): _score(n, f"tally()[{seat}][{k!r}]") for k, n in tally.items()})
    return tallies


def _by_seat(values: Any, game: Game, source: str, items: str) -> list[Any]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple) or len(values) != game.players:
        raise wrong(source, values, f"a list of {game.players} {items}, one a seat")
    return list(values)


def _score(value: Any, source: str) -> float:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, int | float) or not abs(value) < _MAX_SCORE:
        raise wrong(source, value, f"a finite number, of a size below {_MAX_SCORE:g}")
    return value if type(value) is int and abs(value) < _EXACT else float(value)
