"""Reads the TOML files that people write: arena.toml and bot.toml."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

from arena.errors import InputError, suggest
from arena.text import decode_text, printable

MAX_BYTES = 64 * 1024
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\x1a")
_MAX_DEPTH = 32
# The time and memory that tomllib takes grow with the square of the number of parts in a key.
_DEEP_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+)""" + f"{{{_MAX_DEPTH}}}"
)


def parse_toml(data: bytes, filename: str, keys: Collection[str]) -> dict[str, Any]:
    """The file's top-level values. Every key must be one of `keys`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{filename} is larger than {MAX_BYTES // 1024} KB.")
    values: dict[str, Any] = {}
    for written, value in _parse(decode_text(data), filename).items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            raise InputError(
                f"{filename}: there is no key {written[:80]!r}. {suggest(key[:80], keys)}"
            )
        if key in values:
            raise InputError(f"{filename}: {key} is given twice. Remove one.")
        _check_bounds(value, f"{filename}: {key}", _MAX_DEPTH)
        values[key] = value
    return values


def _check_bounds(value: object, where: str, levels: int) -> None:
    """Refuses the values that Python can read but not print."""
    if not levels:
        raise InputError(f"{where} is nested more than {_MAX_DEPTH} deep.")
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InputError(f"{where} holds a number that is too large.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_bounds(inner, where, levels - 1)


def _parse(text: str, filename: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise InputError(f"{filename} has a key of more than {_MAX_DEPTH} dotted parts.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if (plain := text.translate(_TYPOGRAPHY)) != text:
            return _parse(plain, filename)
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().split("\n")[-1]
        advice = 'Write each line as key = value, with text in quotes: key = "text".'
        if "\\" in line:
            advice = "In double quotes a backslash starts an escape. Write paths with / instead."
        raise InputError(
            f"{filename} is not valid TOML: {str(error)[:200]}.\n"
            f"  {printable(line.strip()[:200])}\n  {advice}"
        ) from None
