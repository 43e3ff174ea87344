"""A bot's parameters: which names and values are allowed, and how a flag gives them."""

import math
import re
from numbers import Integral, Real

from arena.errors import InputError

Param = bool | int | float | str

MAX_PARAMS = 32
MAX_TEXT = 1000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_LARGEST_WHOLE = 2**53  # Beyond it, a bot in JavaScript would be sent another number.
_WHOLE = re.compile(r"[+-]?[0-9]{1,400}")
_DECIMAL = re.compile(r"[+-]?(([0-9]++\.?[0-9]*+|\.[0-9]++)(e[+-]?[0-9]++)?|nan|inf|infinity)")
# One value of a flag: in double quotes, in single quotes or bare. Then a comma, or the end.
_VALUE = re.compile(r"""\s*+(?:"([^"]*+)"|'([^']*+)'|(?!["'])([^,]*+))\s*+(,|\Z)""")


def check_params(values: object) -> dict[str, Param]:
    """The parameters, sorted by name. Raises InputError unless every bot could be sent them."""
    if not isinstance(values, dict):
        raise InputError("Parameters are names with values, such as daring = 0.5 under [params].")
    if len(values) > MAX_PARAMS:
        raise InputError(f"A bot may have {MAX_PARAMS} parameters, and this has {len(values)}.")
    return dict(
        sorted((_check_name(name), _check_value(name, value)) for name, value in values.items())
    )


def parse_param_flag(flag: str) -> tuple[str, list[Param]]:
    """The name and the values in `NAME=V1,V2`. A value in quotes is text, whatever it holds."""
    name, equals, rest = flag.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE or NAME=V1,V2, and not {flag[:80]!r}.")
    name = _check_name(name.strip())
    values: dict[tuple[bool, Param], Param] = {}
    start = 0
    more = True
    while more:
        written = _VALUE.match(rest, start)
        if not written:
            raise InputError(f"The parameter {name} has a quote that does not enclose a value.")
        double, single, bare, comma = written.groups()
        quoted = double or single or ""
        value = _check_value(name, quoted if bare is None else _read_bare(name, bare))
        key = (isinstance(value, bool), value)  # Python would take True and 1 for the same key.
        if key in values:
            raise InputError(f"The parameter {name} has the value {value!r} twice. Remove one.")
        values[key] = value
        start = written.end()
        more = bool(comma)
    return name, list(values.values())


def _read_bare(name: str, bare: str) -> Param:
    """A value without quotes: true, false or a number if it looks like one, and otherwise text."""
    word = bare.strip().lower()
    if not word:
        raise InputError(f'The parameter {name} lacks a value. For empty text, write "".')
    if word in ("true", "false"):
        return word == "true"
    if _WHOLE.fullmatch(word):
        return int(word)
    return float(word) if _DECIMAL.fullmatch(word) else bare.strip()


def _check_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{str(name)[:80]!r} cannot name a parameter. A name is a letter and then up to 63"
            " letters, digits or underscores."
        )
    return name


def _check_value(name: str, value: object) -> Param:
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        if abs(int(value)) > _LARGEST_WHOLE:
            raise InputError(f"The parameter {name} is too large: a whole number may reach 2**53.")
        return int(value)
    if isinstance(value, Real):
        if not math.isfinite(value):
            raise InputError(f"The parameter {name} must be finite, or in quotes if it is text.")
        return float(value)
    if isinstance(value, str):
        if len(value) > MAX_TEXT or re.search("[\0\ud800-\udfff]", value):
            raise InputError(
                f"The parameter {name} must be plain text of at most {MAX_TEXT:,} characters."
            )
        return str(value)
    raise InputError(
        f"The parameter {name} must be one number, true, false or text in quotes,"
        f" and not a {type(value).__name__}."
    )
