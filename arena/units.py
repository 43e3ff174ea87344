"""Durations, sizes and times of day, as people write them."""

import re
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
# A comma is a decimal mark unless three digits follow: "1,500ms" could be either.
_AMOUNT = r"(\d{1,12}(?:\.\d*|,\d\d?)?|\.\d+)\s*([a-z]+)\s*"


def read_duration(given: object) -> float:
    """Seconds, from such as "100ms", "0.5 s" or "1h30m"."""
    return round(_read(given, _SECONDS, "a duration", '"100ms", "0.5s" or "1h30m"'), 6)


def read_size(given: object) -> int:
    """Bytes, from such as "512 MB" or "1.5GB". A kilobyte is 1,024 bytes."""
    return round(_read(given, _BYTES, "a size", '"512MB" or "1GB"'))


def _read(given: object, units: dict[str, float] | dict[str, int], what: str, like: str) -> float:
    text = str(given).strip().lower()
    if text == "0":
        return 0
    parts = re.findall(_AMOUNT, text)
    if not re.fullmatch(f"(?:{_AMOUNT})+", text) or any(unit not in units for _, unit in parts):
        raise InputError(f"{given!r} is not {what}. Give a number and its unit, such as {like}.")
    return sum(float(number.replace(",", ".")) * units[unit] for number, unit in parts)


def seconds_until(given: str, now: datetime) -> float:
    """How long until the local clock next shows `given`, such as "07:00" or "7am"."""
    text = given.replace(" ", "").replace(".", ":").upper()
    for layout in ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"):
        try:
            then = datetime.combine(now, datetime.strptime(text, layout).time())
        except ValueError:
            continue
        # By timestamps, which allow for a change of summer time in the night.
        return (then + timedelta(days=then <= now)).timestamp() - now.timestamp()
    raise InputError(f'{given!r} is not a time of day. Write it like "07:00" or "7am".')


def show_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else "1 s"
    if seconds < 120:
        return f"{seconds:.3g} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def show_size(size: float) -> str:
    if size < 1000 * KB:
        return f"{size / KB:.3g} KB"
    return f"{size / GB:.3g} GB" if size >= 1000 * MB else f"{size / MB:.3g} MB"


def show_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds * 1000, 3)
