"""Checks the value of a setting as a person gave it, in a file, a flag or a call.

A reader takes such a value, and returns it as the arena uses it or raises InputError. Some of
these functions are readers, and the others make one.
"""

from collections.abc import Callable, Mapping, Sequence

from arena.errors import InputError, suggest
from arena.games import catalog
from arena.units import MB, read_duration, read_size, show_duration, show_size

_WEEK = 7 * 86400
_TERABYTE = MB * MB
_MOST_DIGITS = 9
_LONGEST_CODE = 200


def whole(least: int, most: int) -> Callable[[object], int]:
    """Make a reader of whole numbers from `least` to `most`."""

    def read(given: object) -> int:
        text = str(given).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) <= _MOST_DIGITS and least <= int(text) <= most):
            raise InputError(f"{given!r} is not a whole number from {least} to {most:,}.")
        return int(text)

    return read


def time(least: float) -> Callable[[object], float]:
    """Make a reader of durations from `least` seconds to a week."""

    def read(given: object) -> float:
        seconds = given if isinstance(given, int | float) else read_duration(given)
        if not least <= seconds <= _WEEK:
            raise InputError(f"{given!r} is not from {show_duration(least)} to a week.")
        return seconds

    return read


def size(least: int) -> Callable[[object], int]:
    """Make a reader of sizes from `least` bytes to a terabyte."""

    def read(given: object) -> int:
        amount = given if isinstance(given, int) else read_size(given)
        if not least <= amount <= _TERABYTE:
            raise InputError(f"{given!r} is not from {show_size(least)} to 1 TB.")
        return amount

    return read


def choice(what: str, choices: Sequence[str]) -> Callable[[object], str]:
    """Make a reader of one of these words. `what` names such a word in the error."""

    def read(given: object) -> str:
        word = str(given).strip().lower()
        if word not in choices:
            raise InputError(f"{given!r} is not {what}. {suggest(word, choices)}")
        return word

    return read


def game(given: object) -> str:
    """Read a game's name or path. The default game's name may be in any case."""
    name = str(given).strip()
    return catalog.DEFAULT if name.lower() == catalog.DEFAULT else name


def join_code(given: object) -> str | None:
    """Read a join code. An empty one is none, so that a flag can switch off the file's."""
    code = str(given).strip()
    if isinstance(given, bool) or code in ("True", "False"):  # TOML's true and false.
        raise InputError('give the code itself, such as "otter-lamp-7291", or "" for none.')
    if len(code) > _LONGEST_CODE or not code.isprintable():
        raise InputError(f"a code is one line of up to {_LONGEST_CODE} characters.")
    return code or None


def rules(given: object) -> dict[str, object]:
    """Read a table of rules. The game itself checks their names and values."""
    if not isinstance(given, Mapping):
        raise InputError("give the rules under a line [rules], each as name = value.")
    return dict(given)
