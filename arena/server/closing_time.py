"""Reads, remembers and shows the time at which a contest's uploads close."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.errors import InputError
from arena.store import server
from arena.store.database import Database
from arena.units import seconds_until

_DATE_AND_TIME = re.compile(r"(?P<written>\d{4}-\d\d-\d\d[T ]\d\d:\d\S*)(?: +(?P<zone>\S+))?")


def read_closing_time(given: str | datetime) -> datetime:
    """The moment that --closes names. Its time zone is this machine's unless another is given."""
    if isinstance(given, datetime):
        return _with_zone(given)
    try:
        if dated := _DATE_AND_TIME.fullmatch(given.strip()):
            return _read_date_and_time(dated["written"], dated["zone"] or "")
        now = datetime.now()
        timestamp = round(now.timestamp() + seconds_until(given, now))
        return datetime.fromtimestamp(timestamp).astimezone()
    except (InputError, ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        raise InputError(
            f'--closes: {given!r} is not a date with a time. Write it like "2027-03-05 23:59",'
            ' "2027-03-05 23:59 Europe/London" or "2027-03-05T23:59+01:00".'
        ) from None


def _read_date_and_time(written: str, zone: str) -> datetime:
    """Read a date and time whose `zone` is a name such as Europe/London, an offset, or empty."""
    if not zone[:1].isalpha():
        return _with_zone(datetime.fromisoformat(written + zone))
    moment = datetime.fromisoformat(written)
    if moment.tzinfo:
        raise ValueError("two time zones")
    return moment.replace(tzinfo=ZoneInfo(zone))


def _with_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.astimezone()


def keep_first_reading(database: Database, given: str, closing: datetime) -> datetime:
    """The closing time that the text `given` meant when the server was first started with it.

    `closing` is what it means now. A restart with the same "23:59" must not open the uploads for
    another day.
    """
    if remembered := server.recall(database, "closes"):
        earlier_text, earlier_timestamp = remembered
        if earlier_text == given and earlier_timestamp != closing.timestamp():
            return datetime.fromtimestamp(earlier_timestamp).astimezone()
    server.remember(database, "closes", [given, closing.timestamp()])
    return closing


def show_moment(moment: datetime | float) -> str:
    """A moment or a timestamp as text, such as "Fri 5 Mar 2027, 23:59 CET (UTC+01:00)"."""
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment).astimezone()
    offset = f"{moment:%z}"  # Such as +0100.
    zone = "UTC" if offset == "+0000" else f"UTC{offset[:3]}:{offset[3:5]}"
    name = moment.tzname() or ""
    if name.isalpha() and name != "UTC":
        zone = f"{name} ({zone})"
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M} {zone}"
