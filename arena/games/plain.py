"""Checks the values that a game gives or is given: plain data, payoffs and tallies."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isfinite
from typing import Any

from arena.games.base import Game, State
from arena.games.options import GameError

_MAX_DEPTH = 64
_MAX_EXACT = 1 << 53  # Below this, a double holds every whole number.
MAX_SCORE = 1e100  # The statistics sum the squares of scores, which must stay finite too.


class FlawError(GameError):
    """Raised when a game breaks its interface.

    Its text is a clause, such as "units() is 0, but must be ...", for `naming` to complete.
    """


def wrong(source: str, value: object, wanted: str) -> FlawError:
    """Return the error which says that `source` gave `value`, and should have given `wanted`."""
    return FlawError(f"{source} is {reprlib.repr(value)}, but must be {wanted}")


@contextmanager
def naming(game: Game) -> Iterator[None]:
    """Turn a FlawError raised in the block into a GameError whose sentence names the game."""
    try:
        yield
    except FlawError as flaw:
        raise GameError(f"The game {game.name} is faulty: {flaw}.") from None


def plain(value: Any, source: str, depth: int = 0) -> Any:
    """Return a copy of `value` as a bot would get it.

    Raises FlawError unless both msgpack and JSON carry it unchanged. `source` is what the error
    calls the value, such as "view(0)". `depth` is how deep the value is nested.
    """
    if isinstance(value, str):
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise wrong(source, value, "text that UTF-8 can encode")
    elif isinstance(value, int):
        if abs(value) >= _MAX_EXACT:
            raise wrong(source, value, "an integer below 2^53, which every language can read")
    elif isinstance(value, float):
        if not isfinite(value):
            raise wrong(source, value, "a finite number")
    elif depth > _MAX_DEPTH:
        raise FlawError(f"{source[:60]}... is nested over {_MAX_DEPTH} deep, or contains itself")
    elif isinstance(value, list | tuple):
        return [plain(item, f"{source}[{index}]", depth + 1) for index, item in enumerate(value)]
    elif isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise FlawError(f"{source} has the key {reprlib.repr(key)}: keys must be strings")
            plain(key, f"a key of {source}")
        return {
            key: plain(item, f"{source}[{key[:40]!r}]", depth + 1) for key, item in value.items()
        }
    elif hasattr(value, "tolist"):  # One of NumPy's numbers or arrays.
        return plain(value.tolist(), source, depth + 1)
    elif value is not None:
        raise FlawError(
            f"{source} has the type {type(value).__name__}, which cannot be sent. Use strings,"
            " numbers, booleans, None, lists, tuples and dicts"
        )
    return value


def payoffs_of(game: Game, state: State) -> tuple[float, ...]:
    """Return a finished game's payoffs, checked to be a finite number for each seat."""
    payoffs = _by_seat(state.payoffs(), game, "payoffs()", "numbers")
    return tuple(_score(payoff, f"payoffs()[{seat}]") for seat, payoff in enumerate(payoffs))


def tallies_of(game: Game, state: State) -> list[dict[str, float]]:
    """Return a finished game's tallies, checked to be a dict of finite numbers for each seat."""
    tallies = []
    for seat, tally in enumerate(_by_seat(game.tally(state), game, "tally()", "dicts")):
        if not isinstance(tally, Mapping):
            raise wrong(f"tally()[{seat}]", tally, "a dict of numbers")
        tallies.append(
            {
                str(name): _score(count, f"tally()[{seat}][{name!r}]")
                for name, count in tally.items()
            }
        )
    return tallies


def _by_seat(values: Any, game: Game, source: str, items: str) -> list[Any]:
    """Return `values` as a list, checked to have one for each seat. `items` names their kind."""
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple) or len(values) != game.players:
        raise wrong(source, values, f"a list of {game.players} {items}, one a seat")
    return list(values)


def _score(value: Any, source: str) -> float:
    """Return a payoff or a count as a checked int or float."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, int | float) or not abs(value) < MAX_SCORE:
        raise wrong(source, value, f"a finite number, of a size below {MAX_SCORE:g}")
    return value if type(value) is int and abs(value) < _MAX_EXACT else float(value)
