"""Works out what each column of a class list holds, from its heading."""

import logging
from collections.abc import Sequence

from arena.courses.people import letters
from arena.courses.systems import HEADINGS, NUMBERED_MEMBER

_log = logging.getLogger(__name__)

_COLUMNS = {heading: key for key, headings in HEADINGS.items() for heading in headings.split()}
_CANVAS_HEADINGS = {"sisuserid", "sisloginid"}
_NAMES = {"name", "first", "last"}
_IDS = {"id", "sid", "canvas", "identifier", "email", "login", "github"}
_MOST_HEADINGS_SHOWN = 4


def find_columns(headings: Sequence[str]) -> dict[str, int]:
    """The index of each known column. Of several columns of members, it has the first."""
    columns: dict[str, int] = {}
    for index, heading in enumerate(headings):
        if key := _key(heading):
            columns.setdefault(key, index)
    if "canvas" in columns and "id" in columns:  # Canvas's list of groups calls it user_id.
        columns.setdefault("sid", columns.pop("id"))
    if "id" in columns and any(letters(heading) in _CANVAS_HEADINGS for heading in headings):
        columns["canvas"] = columns.pop("id")
    beside_first = "name" in columns and "first" in columns and "last" not in columns
    if beside_first and letters(headings[columns["name"]]) == "name":  # As in "Name, Vorname".
        columns["last"] = columns.pop("name")
    if "members" in columns and _has_a_row_for_each_student(columns, headings):
        del columns["members"]
    if "group" in columns and "members" in columns:
        columns.setdefault("team", columns.pop("group"))
    if "members" in columns and "name" in columns:
        columns["team"] = columns.pop("name")
    return columns


def find_member_columns(headings: Sequence[str]) -> list[int]:
    """The indexes of the columns that hold a team's members."""
    if "members" not in find_columns(headings):
        return []
    return [index for index, heading in enumerate(headings) if _key(heading) == "members"]


def warn_of_left_out(headings: Sequence[str]) -> None:
    """Name the columns that are not used. A gradebook has dozens, so only the first are shown."""
    if not headings:
        return
    shown = ", ".join(headings[:_MOST_HEADINGS_SHOWN])
    if len(headings) > _MOST_HEADINGS_SHOWN:
        shown += f" and {len(headings) - _MOST_HEADINGS_SHOWN} more"
    _log.warning(
        "Columns left out: %s. To have one read, give it a heading such as Last name, ID, Email"
        " or Team.",
        shown,
    )


def _key(heading: str) -> str | None:
    """Which known column has this heading."""
    plain = letters(heading)
    return "members" if NUMBERED_MEMBER.fullmatch(plain) else _COLUMNS.get(plain)


def _has_a_row_for_each_student(columns: dict[str, int], headings: Sequence[str]) -> bool:
    """Whether each row is about one student, so that its members are only whom they work with."""
    has_teams = bool(columns.keys() & {"team", "group"})
    has_ids = bool(columns.keys() & _IDS)
    are_partners = "partner" in letters(headings[columns["members"]])
    names = [letters(headings[columns[key]]) for key in columns.keys() & _NAMES]
    if not names:
        return are_partners and has_ids and not has_teams
    # Only in a list as plain as "Name,Members" is the name a team's.
    return names != ["name"] or are_partners or has_teams or has_ids
