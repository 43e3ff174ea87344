"""Reads when something was handed in, from a name in a download."""

import re

from arena.courses.people import letters
from arena.courses.systems import MONTHS

_CLOCK = re.compile(r"(?P<date>.*\S) (?P<hour>\d\d?)[:._h]?(?P<minute>\d\d) ?(?:(?P<half>[ap])m)?")


def read_time(text: str) -> tuple[int, ...] | None:
    """Numbers that sort as the times do. None if the order of its parts is not certain."""
    if re.fullmatch(r"\d{4}(-\d\d){5}", text):
        return tuple(map(int, text.split("-")))
    clock = _CLOCK.fullmatch(re.sub(r"([ap])\. ?m\.?$", r"\1m", " ".join(text.lower().split())))
    date = clock and _read_date(clock["date"])
    if not clock or not date:
        return None
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    return (*date, hour, int(clock["minute"]))


def _read_date(text: str) -> tuple[int, ...] | None:
    """The year, month and day."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return tuple(map(int, text.split("-")))
    months = [
        number
        for word in text.split()
        for number, beginnings in enumerate(MONTHS, 1)
        if letters(word).startswith(tuple(beginnings.split()))
    ]
    numbers = sorted(map(int, re.findall(r"\d+", text)))
    if len(months) != 1 or len(numbers) != 2:
        return None
    day, year = numbers
    return (year, months[0], day)
