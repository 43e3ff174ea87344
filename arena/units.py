"""Durations, sizes and times of day, as people write them."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta

from arena.errors import InputError

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30

_SECONDS = {
    word: seconds
    for seconds, words in {
        0.001: "ms msec msecs millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
    }.items()
    for word in words.split()
}
_BYTES = {"b": 1} | {
    prefix + suffix: size
    for prefix, size in {"k": KB, "m": MB, "g": GB, "t": GB << 10}.items()
    for suffix in ("", "b", "ib", "i")
}
# A number and its unit. A comma before one or two digits is a decimal mark. Before three digits
# it is refused, since "1,500ms" could mean 1.5 or 1500.
_AMOUNT = r"(\d{1,12}(?:\.\d*|,\d\d?)?|\.\d+)\s*([a-z]+)\s*"


def read_duration(given: object) -> float:
    """Return the seconds in a text such as "100ms", "0.5 s" or "1h30m"."""
    return round(_read(given, _SECONDS, "a duration", '"100ms", "0.5s" or "1h30m"'), 6)


def read_size(given: object) -> int:
    """Return the bytes in a text such as "512 MB" or "1.5GB". A kilobyte is 1,024 bytes."""
    return round(_read(given, _BYTES, "a size", '"512MB" or "1GB"'))


def _read(given: object, units: Mapping[str, float], what: str, examples: str) -> float:
    """Add up the amounts in a text. `what` and `examples` are for the error if it is unclear."""
    text = str(given).strip().lower()
    if text == "0":
        return 0
    parts = re.findall(_AMOUNT, text)
    if not re.fullmatch(f"(?:{_AMOUNT})+", text) or any(unit not in units for _, unit in parts):
        raise InputError(
            f"{given!r} is not {what}. Give a number and its unit, such as {examples}."
        )
    return sum(float(number.replace(",", ".")) * units[unit] for number, unit in parts)


def seconds_until(given: str, now: datetime) -> float:
    """How long until the local clock next shows `given`, such as "07:00" or "7am"."""
    text = given.replace(" ", "").replace(".", ":").upper()
    for layout in ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"):
        try:
            then = datetime.combine(now, datetime.strptime(text, layout).time())
        except ValueError:
            continue
        if then <= now:
            then += timedelta(days=1)
        # Timestamps, unlike datetimes, allow for a change of summer time in the night.
        return then.timestamp() - now.timestamp()
    raise InputError(f'{given!r} is not a time of day. Write it like "07:00" or "7am".')


def show_duration(seconds: float) -> str:
    """Write a duration for people, such as "250 ms", "1.5 s" or "2 h 5 min"."""
    if seconds < 1:
        rounds_up_to_a_second = seconds >= 0.9995
        return "1 s" if rounds_up_to_a_second else f"{seconds * 1000:.3g} ms"
    if seconds < 120:
        return f"{seconds:.3g} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def show_size(size: float) -> str:
    """Write a number of bytes for people, such as "1.5 MB"."""
    if size < 1000 * KB:
        return f"{size / KB:.3g} KB"
    return f"{size / GB:.3g} GB" if size >= 1000 * MB else f"{size / MB:.3g} MB"


def show_time(timestamp: float) -> str:
    """Write a moment in ISO 8601, in the local time zone."""
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds * 1000, 3)
