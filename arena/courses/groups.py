"""Tells a group's hand-in from a student's, and finds which known group a name means.

Canvas and Moodle name both kinds of hand-in in the same way, and the number in a group's is not
the group's to keep. So such a number is believed only where the name beside it agrees.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena.courses.people import (
    Person,
    are_alike,
    as_group,
    is_anonymous,
    letters,
    without_number,
)
from arena.errors import InputError

_log = logging.getLogger(__name__)

_SHARED_WITH_GROUPS = ("moodle:", "brightspace:")
"""The handles whose numbers a group may have too, from a sequence of its own."""
_SHORTEST_GIVEN_NAME = 3
_ASK = "Submit the download again with --groups if it is by groups, or else with --no-groups."


def group_key(name: str) -> str:
    """What is left of a group's name in any system's file names. Moodle writes & as `amp;`."""
    return letters(re.sub(r"(amp|lt|gt);", "", without_number(name))) or "unnamed"


def may_be_group(author: Person) -> bool:
    """Whether an author who was taken for a student could be a group: nothing says otherwise."""
    kinds = {handle.partition(":")[0] for handle in author.handles}
    has_own_id = author.id and "canvas" not in kinds
    is_listed = "canvas" in kinds and " " in without_number(author.name)
    return not (has_own_id or is_listed) and kinds <= {"canvas", "moodle", "brightspace", "github"}


def sort_out(
    people: Sequence[Person],
    known: Sequence[Person],
    entered: Collection[Person],
    groups: bool | None,
) -> list[Person | InputError]:
    """The authors of a download, with its groups marked as such, or an error where that is unclear.

    `entered` are those of `known` who have a bot. `groups` says whether the download is by groups.
    With None, that is worked out.
    """
    if any(_canvas_id(person) for person in people):
        return _sort_out_canvas(people, known, groups)
    students = [author for author in known if not author.is_group]
    group_keys = {group_key(author.name) for author in known if author.is_group}
    group_keys -= {group_key(student.name) for student in students}
    names_a_group = any(group_key(person.name) in group_keys for person in people)
    clashes = clashing_numbers(people, students, entered)
    answers: list[Person | InputError] = []
    for person in people:
        # A system numbers either groups or students, but a teacher's folder may have both.
        seems_a_group = names_a_group if _numbers(person) else group_key(person.name) in group_keys
        is_a_student = person.id or set(person.values("login")) - {person.name}
        if person.is_group:
            answers.append(person)
        elif (seems_a_group if groups is None else groups) and not is_a_student:
            answers.append(as_group(person.without([f"login:{person.name}"])))
        else:
            answers.append(person.without(clashes))
    return answers


def clashing_numbers(
    people: Sequence[Person], students: Sequence[Person], entered: Collection[Person] = ()
) -> set[str]:
    """The handles that one of `people` shares with a known student who is somebody else.

    Where other numbers agree, a name that has gone may only have changed. That is believed if a
    word of it is kept, or if it may be that of a group, and is one of those `entered` with a bot.
    """
    owners = {handle: student for student in students for handle in _numbers(student)}
    pairs = {
        handle: (person, owners[handle])
        for person in people
        for handle in person.handles
        if handle in owners and not person.is_group
    }
    unlike = {handle: pair for handle, pair in pairs.items() if not _agree(*pair)}
    names = {group_key(person.name) for person in people}
    clashes = set()
    for handle, (person, owner) in unlike.items():
        has_gone = len(unlike) < len(pairs) and group_key(owner.name) not in names
        keeps_a_word = set(person.name.split()) & set(owner.name.split())
        if has_gone and (keeps_a_word or (owner in entered and may_be_group(owner))):
            _log.warning("%s is taken to be %s, who has that number.", person.name, owner.name)
        else:
            clashes.add(handle)
    return clashes


def mistaken_for_students(
    listed: Sequence[Person], known: Sequence[Person]
) -> dict[Person, Person]:
    """The known authors that a class list shows to be Canvas groups, each with one member."""
    owners = {_canvas_id(person): person for person in listed if _canvas_id(person)}
    return {
        author: owner
        for author in known
        if (owner := owners.get(_canvas_id(author))) and may_be_group(author)
        if not _agree(author, owner) and not _could_be_renamed(author, owner)
    }


def find_groups(
    groups: Sequence[Person], known: Sequence[Person], exact_names: bool
) -> list[Person | InputError | None]:
    """For each of `groups`: which of `known` it is, None if new, or an error if that is unclear.

    `exact_names` says that they are written in full, as in a class list and not in a file's name.
    """
    by_key: dict[str, list[Person]] = defaultdict(list)
    by_handle = defaultdict(list)
    for author in known:
        if author.is_group or may_be_group(author):
            for name in {author.name, *author.values("group")}:
                if author not in by_key[group_key(name)]:
                    by_key[group_key(name)].append(author)
        if author.is_group:
            for handle in _numbers(author):
                by_handle[handle].append(author)
    names = {group.name.casefold() for group in groups}
    answers: list[Person | InputError | None] = []
    for group in groups:
        found = by_key[group_key(group.name)]
        if exact_names:
            found = [one for one in found if _may_be_listed_as(one, group, names)]
        # A group that has been renamed keeps its number.
        found = found or [one for handle in _numbers(group) for one in by_handle[handle]]
        short_names = map(group_key, group.values("name"))
        found = found or [one for key in short_names for one in by_key[key] if not one.handles]
        found = _likeliest(group, found)
        if len(found) > 1:
            choices = " or ".join(author.name for author in found[:4])
            answers.append(_unclear(f"The group {group.name} could be {choices}."))
        elif not found:
            answers.append(None)
        else:
            if _numbers(group) and _numbers(found[0]) and not _numbers(group) & _numbers(found[0]):
                _log.warning("%s had another number before. It is taken for one group.", group.name)
            answers.append(found[0])
    return [
        _unclear(f"Several groups could be {answer.name}.")
        if isinstance(answer, Person) and answers.count(answer) > 1
        else answer
        for answer in answers
    ]


def _may_be_listed_as(author: Person, group: Person, listed_names: set[str]) -> bool:
    """Whether a list's name may mean a known author with the same letters: C# is not C++."""
    name = author.name.casefold()
    is_from_a_file = not author.members or name == group_key(name)
    return name == group.name.casefold() or (is_from_a_file and name not in listed_names)


def _likeliest(group: Person, namesakes: list[Person]) -> list[Person]:
    """Those that share the group's number, or else a member, or else its exact name. Or all."""
    members = {handle for member in group.members for handle in member.handles}
    return (
        [one for one in namesakes if _numbers(one) & _numbers(group)]
        or [one for one in namesakes if any(members & set(own.handles) for own in one.members)]
        or [one for one in namesakes if " " in one.name and one.name == group.name]
        or namesakes
    )


def _unclear(problem: str) -> InputError:
    return InputError(
        f"{problem} Give the groups names that differ in their letters or digits, or add a class"
        " list that says who is in each."
    )


def _numbers(person: Person) -> set[str]:
    return {handle for handle in person.handles if handle.startswith(_SHARED_WITH_GROUPS)}


def _canvas_id(person: Person) -> str | None:
    return next(iter(person.values("canvas")), None)


def _agree(one: Person, other: Person) -> bool:
    """Whether their names give no reason to doubt a number that they share."""
    return is_anonymous(one) or is_anonymous(other) or are_alike(one, other)


def _could_be_renamed(from_file: Person, author: Person) -> bool:
    """Whether Canvas's `lastfirst` keeps the author's given name or family name."""
    written = group_key(from_file.name)
    if re.search(r"team|group|bots?$|\d", written):
        return False
    if " " in without_number(author.name):
        words = [letters(word) for word in author.name.split()]
        return any(len(word) > 1 and written.endswith(word) for word in words) or any(
            len(word) >= _SHORTEST_GIVEN_NAME and written.startswith(word) for word in words
        )
    return group_key(author.name).endswith(written[-_SHORTEST_GIVEN_NAME:])


def _sort_out_canvas(
    people: Sequence[Person], known: Sequence[Person], groups: bool | None
) -> list[Person | InputError]:
    """Do the work of `sort_out`. Canvas gives a student who is in no group their own name."""
    by_id = {_canvas_id(author) or author.id: author for author in known if not author.is_group}
    owners = {person: by_id[person.id] for person in people if person.id and person.id in by_id}
    unproven = [
        person
        for person in people
        if person.id and not (person in owners and _agree(person, owners[person]))
    ]
    ids = {person.id for person in people}
    names = {group_key(person.name) for person in people}
    # By name: the authors who may be groups, and whose id has gone or is beside another name.
    displaced = {
        group_key(author.name): author
        for author in known
        if _canvas_id(author) and may_be_group(author)
        if author.id not in ids or any(owners.get(person) is author for person in unproven)
    }
    strangers = [
        person
        for person in unproven
        if person in owners
        if group_key(owners[person].name) in names or not _could_be_renamed(person, owners[person])
    ]
    if groups is None:
        group_keys = {group_key(author.name) for author in known if author.is_group}
        if any(group_key(person.name) in group_keys for person in unproven):
            groups = True
        elif (strangers and len(owners.keys() & unproven) > max(1, len(owners) / 2)) or any(
            group_key(person.name) in displaced or group_key(owners[person].name) in names
            for person in strangers
        ):
            groups = True
            _log.warning(
                "This download is taken to be by groups, since its names are not those of the"
                " students whose ids they have. If it is not, give --no-groups."
            )
    answers: list[Person | InputError] = []
    for person in people:
        owner = owners.get(person)
        namesake = displaced.get(group_key(person.name))
        if groups and (person in unproven or (owner and may_be_group(owner))):
            # Of the member whose id it has, the download gives no name.
            members = (owner,) if owner and not may_be_group(owner) else ()
            answers.append(as_group(Person(person.name, members=members)))
        elif person not in unproven:
            answers.append(person)
        elif owner and groups is None and strangers:
            doubt = f"{person.name} has the id of {owner.name}, and could be a group or a new name."
            answers.append(InputError(f"{doubt} {_ASK}"))
        elif owner:
            _log.warning("%s is taken to be %s, who has that id.", person.name, owner.name)
            answers.append(replace(person, handles=(*person.handles, f"name:{person.name}")))
        elif namesake and groups is None:
            doubt = f"{person.name} had another id before, and could be a group or a namesake."
            answers.append(InputError(f"{doubt} {_ASK}"))
        else:
            answers.append(person)
    return answers
