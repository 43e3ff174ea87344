"""Reads the TOML files that people write: arena.toml and bot.toml."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

from arena.errors import InputError, suggest
from arena.text import decode_text

MAX_BYTES = 64 * 1024
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\u200b\x1a")


def parse_toml(data: bytes, filename: str, keys: Collection[str]) -> dict[str, Any]:
    """The file's top-level values. Every key must be one of `keys`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{filename} is larger than {MAX_BYTES // 1024} KB.")
    values: dict[str, Any] = {}
    for written, value in _parse(decode_text(data), filename).items():
        key = written.strip().lower().replace("-", "_")
        if key not in keys:
            raise InputError(f"{filename}: there is no key {written!r}. {suggest(key, keys)}")
        if key in values:
            raise InputError(f"{filename}: {key} is given twice. Remove one.")
        values[key] = value
    return values


def _parse(text: str, filename: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if (plain := text.translate(_TYPOGRAPHY)) != text:
            return _parse(plain, filename)
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().split("\n")[-1]
        raise InputError(
            f"{filename} is not valid TOML: {error}.\n  {line.strip()[:200]}\n"
            '  Write each line as key = value, with text in quotes: key = "text".'
        ) from None
