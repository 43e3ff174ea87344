"""Reads the setting `closes`, which says when a contest's uploads end."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from arena.errors import InputError
from arena.settings.time_zones import read_zone

NEVER = "never"
_LONGEST = 100
_AS_PEOPLE_WRITE = re.compile(
    r"(?:(?P<date>\d{4}-\d\d-\d\d)(?:t|,? ))?"
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?|(?= ?[ap]m\b))"
    r"(?: ?(?P<half>[ap]m)\b)? ?(?P<zone>[^\d\s:.].*)?",
    re.ASCII | re.IGNORECASE,
)


class Closes(NamedTuple):
    """A closing time as the organiser wrote it, and what that meant when it was read."""

    text: str
    moment: datetime | None
    """None for "never"."""


def read_closes(given: object) -> Closes:
    """Read a datetime, "never", or a time of day with perhaps a date and a zone.

    Without a date it is the next such time. Without a zone it is in this machine's.
    """
    text = " ".join(str(given).split())
    if text.lower() == NEVER:
        return Closes(NEVER, None)
    with suppress(ValueError, OverflowError, OSError):
        moment = given if isinstance(given, datetime) else _read_moment(text)
        moment = moment if moment.tzinfo else moment.astimezone()
        datetime.fromtimestamp(moment.timestamp()).astimezone()  # Raises if it cannot be shown.
        return Closes(text, moment)
    raise InputError(
        f'{text[:_LONGEST]!r} is not a date with a time. Write it like "2027-03-05 23:59",'
        f' "2027-03-05 23:59 Europe/London" or "2027-03-05 23:59 AoE", or write "{NEVER}".'
    )


def _read_moment(text: str) -> datetime:
    """The moment that the text names. It has no zone if the text has none."""
    parts = _AS_PEOPLE_WRITE.fullmatch(text) if len(text) <= _LONGEST else None
    if parts is None:
        if ":" not in text:
            raise ValueError("no time of day")
        return datetime.fromisoformat(text)  # Such as one with a fraction of a second.
    zone = read_zone(parts["zone"]) if parts["zone"] else None
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("no such hour")
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    time_of_day = time(hour, int(parts["minute"] or 0), int(parts["second"] or 0))
    if parts["date"]:
        return datetime.combine(date.fromisoformat(parts["date"]), time_of_day, zone)
    now = datetime.now(zone)
    today = datetime.combine(now, time_of_day, zone)
    return today if today > now else today + timedelta(days=1)
