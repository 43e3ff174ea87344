"""Reads a time zone as people write it: Europe/London, London, EDT, AoE, UTC+2 or +02:00."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from arena.errors import InputError

_ABBREVIATIONS = {
    "UTC": (0, None),
    "AoE": (-12, None),  # "Anywhere on Earth", as conferences have it.
    "GMT": (0, "Europe/London"),
    "BST": (1, "Europe/London"),
    "WEST": (1, "Europe/Lisbon"),
    "CEST": (2, "Europe/Berlin"),
    "EEST": (3, "Europe/Athens"),
    "MSK": (3, None),
    "SAST": (2, None),
    "HKT": (8, None),
    "SGT": (8, None),
    "JST": (9, None),
    "KST": (9, None),
    "AWST": (8, None),
    "ACST": (9.5, None),
    "ACDT": (10.5, "Australia/Adelaide"),
    "AEST": (10, "Australia/Sydney"),
    "AEDT": (11, "Australia/Sydney"),
    "NZST": (12, "Pacific/Auckland"),
    "NZDT": (13, "Pacific/Auckland"),
    "BRT": (-3, None),
    "ADT": (-3, "America/Halifax"),
    "EST": (-5, "America/New_York"),
    "EDT": (-4, "America/New_York"),
    "CDT": (-5, "America/Chicago"),
    "MST": (-7, "America/Denver"),
    "MDT": (-6, "America/Denver"),
    "PST": (-8, "America/Los_Angeles"),
    "PDT": (-7, "America/Los_Angeles"),
    "AKST": (-9, "America/Anchorage"),
    "AKDT": (-8, "America/Anchorage"),
    "HST": (-10, None),
}
"""Each one's hours ahead of UTC, and a place that uses it for only a part of the year."""
_REGIONS = {
    "et": "America/New_York",
    "eastern": "America/New_York",
    "ct": "America/Chicago",
    "central": "America/Chicago",
    "mt": "America/Denver",
    "mountain": "America/Denver",
    "pt": "America/Los_Angeles",
    "pacific": "America/Los_Angeles",
    "z": "UTC",
}
"""Names that mean whatever the clocks show there, in summer and in winter."""
_AMBIGUOUS = {
    "AST": ("America/Halifax", "Asia/Riyadh"),
    "CST": ("America/Chicago", "Asia/Shanghai", "America/Havana"),
    "IST": ("Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"),
}
_CONTINENTS = ("Africa/", "America/", "Asia/", "Australia/", "Europe/", "Pacific/")
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?", re.ASCII)
_MOST_HOURS = 14


def read_zone(given: str) -> tzinfo:
    """The zone that the text names. Raises InputError if it is unknown or ambiguous."""
    text = given.strip("() ").casefold().replace("\N{MINUS SIGN}", "-")
    if (offset := _OFFSET.fullmatch(text)) and int(offset[2]) <= _MOST_HOURS:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    for name, (hours, _) in _ABBREVIATIONS.items():
        if text == name.casefold():
            return timezone(timedelta(hours=hours), name)
    if places := _AMBIGUOUS.get(text.upper()):
        raise InputError(
            f"{text.upper()} is ambiguous: it is used in {' and in '.join(places)}."
            " Write the one that you mean in its place."
        )
    zones = sorted(available_timezones())
    cities = [zone for zone in zones if zone.startswith(_CONTINENTS)]
    by_name = {zone.rpartition("/")[2].casefold(): zone for zone in cities}
    by_name |= {zone.casefold(): zone for zone in zones} | _REGIONS
    if zone := by_name.get(text.replace(" ", "_")):
        return ZoneInfo(zone)
    raise InputError(
        f"{given!r} is not a known time zone. Write one like Europe/London, EDT, AoE or UTC+2."
    )


def place_with_other_clocks(moment: datetime) -> str | None:
    """A place that is known by the moment's zone, but that keeps another time on that day.

    People write EST for New York even in July, when its clocks are an hour ahead of EST.
    """
    if not isinstance(moment.tzinfo, timezone):
        return None
    _, place = _ABBREVIATIONS.get(moment.tzname() or "", (0, None))
    if place and moment.astimezone(ZoneInfo(place)).utcoffset() != moment.utcoffset():
        return place
    return None
