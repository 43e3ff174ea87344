"""Makes groups of the people in a class list that has teams."""

import logging
import re
from collections.abc import Iterable

from arena.courses.people import Person, as_group, letters
from arena.errors import InputError

_log = logging.getLogger(__name__)


def split_members(cell: str) -> list[str]:
    """The people in a cell that lists a team's members. Beside semicolons, a comma is a name's."""
    if re.search(r"[;|\n]", cell.strip()):
        parts = re.split(r"[;|\n]", cell)
    else:
        parts = re.split(r",(?! ?(?:Jr|Sr|II|III)\b)| and |&| [/+] ", cell)
        if "," in cell and len(cell.split()) == len(parts) == 2 and "@" not in cell:
            _log.warning("%r is read as two members. If it is one, put a semicolon after it.", cell)
    return [part.strip(" ,\r") for part in parts if part.strip(" ,\r")]


def gather_teams(rows: Iterable[tuple[str, Person | None]]) -> list[Person]:
    """A group for each team, and each person who is in none. A row has a team and a person."""
    names: dict[str, str] = {}  # By a team's name in lower case: how it was first written.
    members: dict[str, list[Person]] = {}
    teams_of: dict[Person, str] = {}
    for written, person in rows:
        team = names.setdefault(written.casefold(), written)
        members.setdefault(team, [])
        if person and person not in teams_of:
            teams_of[person] = team
            members[team].append(person)
        elif person and teams_of[person] != team:
            raise InputError(
                f"{person.name} is in {teams_of[person] or 'no team'}, and also in"
                f" {team or 'no team'}. If they are two people, give each an e-mail address."
            )
    alone = members.pop("", [])
    first_with_letters: dict[str, str] = {}
    for team in members:
        if (other := first_with_letters.setdefault(letters(team), team)) != team:
            _log.warning("%s and %s are taken for two teams, though spelt alike.", other, team)
    return [as_group(Person(team, members=tuple(own))) for team, own in members.items()] + alone
