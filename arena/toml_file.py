"""Reads the TOML files that people write: arena.toml and bot.toml."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

from arena.errors import InputError, suggest
from arena.text import decode_text, guess_encoding, printable, warn_unless_unicode

MAX_BYTES = 64 * 1024
# Undoes what a word processor does: curly quotes, no-break spaces and invisible marks.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\x1a")
_MAX_DEPTH = 32
_MAX_NUMBER_BITS = 1000
_SECRET = re.compile(r"(key(?:[_-]env)?\s*[=:]).*", re.IGNORECASE)
"""A line in which a provider's key may have been pasted, and which no error quotes whole."""
# The time and memory that tomllib takes grow with the square of the number of parts in a key.
_DEEP_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+)""" + f"{{{_MAX_DEPTH}}}"
)


def parse_toml(data: bytes, filename: str, keys: Collection[str]) -> dict[str, Any]:
    """The file's top-level values. Raises InputError unless every key is one of `keys`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{filename} is larger than {MAX_BYTES // 1024} KB.")
    encoding = guess_encoding(data)
    values: dict[str, Any] = {}
    for written, value in _parse(decode_text(data, encoding), filename).items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            raise InputError(
                f"{filename}: there is no key {written[:80]!r}. {suggest(key[:80], keys)}"
            )
        if key in values:
            raise InputError(f"{filename}: {key} is given twice. Remove one.")
        _check_bounds(value, f"{filename}: {key}", _MAX_DEPTH)
        values[key] = value
    warn_unless_unicode(filename, encoding, map(str, values.values()), "save it as UTF-8")
    return values


def _check_bounds(value: object, where: str, levels: int) -> None:
    """Refuse a value that Python can read but not print: one nested too deep, or a huge number."""
    if not levels:
        raise InputError(f"{where} is nested more than {_MAX_DEPTH} deep.")
    if isinstance(value, int) and value.bit_length() > _MAX_NUMBER_BITS:
        raise InputError(f"{where} holds a number that is too large.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_bounds(inner, where, levels - 1)


def _parse(text: str, filename: str) -> dict[str, Any]:
    """Parse TOML. If that fails, try again without a word processor's quotes and spaces."""
    if _DEEP_KEY.search(text):
        raise InputError(f"{filename} has a key of more than {_MAX_DEPTH} dotted parts.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if (plain := text.translate(_TYPOGRAPHY)) != text:
            return _parse(plain, filename)
        line = _line_at_fault(text, error)
        shown = _SECRET.sub(r"\1 ...", line.strip()[:200])
        advice = 'Write each line as key = value, with text in quotes: key = "text".'
        if "\\" in line:
            advice = "In double quotes a backslash starts an escape. Write paths with / instead."
        raise InputError(
            f"{filename} is not valid TOML: {str(error)[:200]}.\n  {printable(shown)}\n  {advice}"
        ) from None


def _line_at_fault(text: str, error: Exception) -> str:
    """The line that tomllib's error names, or else the last one."""
    if named := re.search(r"at line (\d+)", str(error)):
        return text.split("\n")[int(named[1]) - 1]
    return text.rstrip().split("\n")[-1]
