"""Remembers and shows the time at which a contest's uploads close."""

import logging
from datetime import datetime
from pathlib import Path

from arena.settings.closes import NEVER, Closes, read_closes
from arena.settings.settings import FILENAME, Settings, read_settings
from arena.settings.time_zones import place_with_other_clocks
from arena.store import server
from arena.store.database import Database

_log = logging.getLogger(__name__)


def settle_closing_time(database: Database, league: Path, settings: Settings) -> datetime | None:
    """The closing time with which the server starts, or None for never. It is remembered.

    It is the one last given: by the flag, or by a change to arena.toml. So a restart with neither
    leaves it as it was.
    """
    in_file = read_settings(league, {}).closes
    file_text = in_file.text if in_file else None
    with database.transaction():
        file_has_changed = file_text != server.recall(database, "closes in the file")
        server.remember(database, "closes in the file", file_text)
        closes = _remembered(database)
        given = settings.closes if "closes" in settings.from_flags or file_has_changed else None
        # A restart with the same "23:59" must not open the uploads for another day.
        if given and (closes is None or given.text != closes.text):
            closes = given
            timestamp = given.moment.timestamp() if given.moment else None
            server.remember(database, "closes", [given.text, timestamp])
    if closes is None:
        return None
    if file_text not in (None, closes.text) and "closes" not in settings.from_flags:
        _log.warning(
            "The closing time in %s is not used: an earlier --closes replaced it with %r.",
            FILENAME,
            closes.text,
        )
    if closes.moment and (place := place_with_other_clocks(closes.moment)):
        _log.warning(
            "On that day %s does not keep %s. If you mean the clocks there, write %s as the zone.",
            place,
            closes.moment.tzname(),
            place,
        )
    return closes.moment


def _remembered(database: Database) -> Closes | None:
    if not (remembered := server.recall(database, "closes")):
        return None
    text, timestamp = remembered
    if timestamp is None:
        return Closes(NEVER, None)
    today = read_closes(text).moment  # Only for its zone.
    return Closes(text, datetime.fromtimestamp(timestamp, today.tzinfo if today else None))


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
