"""Reads the table [gateway] of arena.toml."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from arena.errors import InputError, suggest
from arena.model.gateway import GatewaySettings
from arena.settings import setting_values as values

_LARGEST_COUNT = 10**15
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
_LOOKS_LIKE_A_KEY = re.compile(r"(?=.*[a-z])(?=.*[0-9]).{24,}")
_WHERE_THE_KEY_GOES = (
    'Put the key in an environment variable, and give that variable\'s name: key_env = "MY_KEY".'
)


def read_gateway(given: object) -> GatewaySettings:
    """Check the table. No error quotes a value that might be a key."""
    if not isinstance(given, Mapping):
        raise InputError("give its settings under a line [gateway], each as name = value.")
    checked: dict[str, Any] = {}
    for written, value in given.items():
        name = str(written).strip().lower().replace("-", "_")
        if name in ("key", "api_key"):
            raise InputError(f"a key is never written down here. {_WHERE_THE_KEY_GOES}")
        if name not in _READERS:
            raise InputError(
                f"there is no key {name[:80]!r}. {suggest(name[:80], _READERS)}"
                " A setting that is not the gateway's belongs above [gateway]."
            )
        if name in checked:
            raise InputError(f"{name} is given twice. Remove one.")
        try:
            checked[name] = _READERS[name](value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if "url" not in checked:
        raise InputError('it needs the provider\'s address, such as url = "http://HOST:PORT/v1".')
    if "models" not in checked:
        raise InputError('it needs the models that bots may call, such as models = ["small"].')
    return GatewaySettings(**checked)


def _url(given: object) -> str:
    url = str(given).strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable() or " " in url:
        raise InputError('give an address such as "http://HOST:PORT/v1" or "https://HOST/v1".')
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise InputError(f"an address has no password, ? or # here. {_WHERE_THE_KEY_GOES}")
    return url


def _key_env(given: object) -> str | None:
    name = str(given).strip()
    if name and (not _VARIABLE.fullmatch(name) or _LOOKS_LIKE_A_KEY.match(name)):
        raise InputError(f"this is not the name of a variable. {_WHERE_THE_KEY_GOES}")
    return name or None


def _models(given: object) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else given
    if not (
        isinstance(names, list | tuple)
        and names
        and all(isinstance(name, str) and name.strip() and name.isprintable() for name in names)
    ):
        raise InputError('give a list of one name or more, such as ["small", "large"].')
    return tuple(dict.fromkeys(name.strip() for name in names))


def _count(given: object) -> int:
    """Read a count, which may be written as 2000000, 2_000_000, 2e6 or "2,000,000"."""
    text = re.sub(r"[,_ ](?=\d{3}(?!\d))", "", str(given).strip()).removesuffix(".0")
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= _LARGEST_COUNT):
        raise InputError(f"{given!r} is not a whole number above 0, such as 2_000_000.")
    return int(text)


_READERS: dict[str, Callable[[object], Any]] = {
    "url": _url,
    "key_env": _key_env,
    "models": _models,
    "tokens_per_reply": _count,
    "tokens_per_game": _count,
    "calls_per_game": _count,
    "tokens_in_all": _count,
    "calls_at_once": values.whole(1, 256),
    "call_time": values.time(0.01),
    "retry_time": values.time(0.01),
}
GATEWAY_KEYS = tuple(_READERS)
