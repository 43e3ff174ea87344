"""Tells a group's hand-in from a student's, and finds which known group a name means.

Canvas and Moodle name both kinds of hand-in in the same way, and the number in a group's is not
the group's to keep. So such a number is believed only where the name beside it agrees.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum, auto

from arena.courses.people import (
    Person,
    are_alike,
    as_group,
    find_people,
    is_anonymous,
    letters,
    without_number,
)
from arena.errors import InputError

_log = logging.getLogger(__name__)

_SHARED_WITH_GROUPS = ("moodle:", "brightspace:")
"""The handles whose numbers a group may have too, from a sequence of its own."""
_SHORTEST_FAMILY_NAME = 3
_ASK = "Submit the download again with --groups if it is by groups, or else with --no-groups."


class _Verdict(Enum):
    """What it means that a known student's number stands beside another name."""

    RENAMED = auto()
    SOMEBODY_ELSE = auto()
    UNCLEAR = auto()


def group_key(name: str) -> str:
    """What is left of a group's name in any system's file names. Moodle writes & as `amp;`."""
    return letters(re.sub(r"(amp|lt|gt);", "", without_number(name))) or "unnamed"


def may_be_group(author: Person) -> bool:
    """Whether an author who was taken for a student could be a group: nothing says otherwise."""
    kinds = {handle.partition(":")[0] for handle in author.handles}
    if "canvas" not in kinds:
        kinds.discard("name")  # A group keeps its number when it is renamed, except on Canvas.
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

    def marked(person: Person) -> Person:
        # A system numbers either groups or students, but a teacher's folder may have both.
        seems_a_group = names_a_group if _numbers(person) else group_key(person.name) in group_keys
        is_a_student = person.id or set(person.values("login")) - {person.name}
        if person.is_group or is_a_student or not (seems_a_group if groups is None else groups):
            return person
        return as_group(person.without([f"login:{person.name}"]))

    people = list(map(marked, people))
    verdicts = _judge_numbers(people, students, entered, are_students=groups is False)
    answers: list[Person | InputError] = []
    for person in people:
        owner, verdict = verdicts.get(person, (None, None))
        if owner is None:
            answers.append(person)
        elif verdict is _Verdict.RENAMED:
            answers.append(_with_name_as_spelling(person))
        elif verdict is _Verdict.SOMEBODY_ELSE:
            answers.append(person.without(_numbers(owner)))
        else:
            answers.append(
                InputError(
                    f"{person.name} has the number of {owner.name}, and could be a group or a new"
                    f" name. {_ASK} If it is neither, first retire the bot of {owner.name}."
                )
            )
    return answers


def clashing_numbers(listed: Sequence[Person], students: Sequence[Person]) -> set[str]:
    """The handles that someone in a class list shares with a known student who is somebody else."""
    return {
        handle
        for person, (owner, verdict) in _judge_numbers(listed, students).items()
        if verdict is _Verdict.SOMEBODY_ELSE
        for handle in _numbers(person) & _numbers(owner)
    }


def _judge_numbers(
    people: Sequence[Person],
    students: Sequence[Person],
    entered: Collection[Person] = (),
    are_students: bool = False,
) -> dict[Person, tuple[Person, _Verdict]]:
    """For each of `people` who has the number of a student with another name: who, and why.

    `entered` are the students who have a bot. `are_students` says that none of `people` is a group.
    """
    owners = {handle: student for student in students for handle in _numbers(student)}
    pairs = {
        person: owners[handle]
        for person in people
        for handle in person.handles
        if handle in owners and not person.is_group
    }
    unlike = {person: owner for person, owner in pairs.items() if not _agree(person, owner)}
    other_numbers_agree = len(unlike) < len(pairs)
    names = {group_key(person.name) for person in people}
    verdicts = {}
    for person, owner in unlike.items():
        has_a_bot = owner in entered
        shares_another_handle = set(person.handles) & set(owner.handles) - _numbers(owner)
        # If the owner's name is still there, it has not been changed.
        if group_key(owner.name) in names:
            verdict = _Verdict.SOMEBODY_ELSE
        elif (
            are_students
            or shares_another_handle
            or _words(person) & _words(owner)
            or (other_numbers_agree and has_a_bot and may_be_group(owner))
        ):
            verdict = _Verdict.RENAMED
            _log.warning("%s is taken to be %s, who has that number.", person.name, owner.name)
        elif has_a_bot:
            verdict = _Verdict.UNCLEAR
        else:
            verdict = _Verdict.SOMEBODY_ELSE
            _log.warning("%s is not taken to be %s, who had that number.", person.name, owner.name)
        verdicts[person] = (owner, verdict)
    return verdicts


def _words(person: Person) -> set[str]:
    return set(map(letters, re.split(r"[\s-]", without_number(person.name)))) - {""}


def _with_name_as_spelling(person: Person) -> Person:
    """The person with their name as a handle, so that the author whom they join is known by it."""
    return replace(person, handles=(*person.handles, f"name:{person.name}"))


def mistaken_for_students(
    listed: Sequence[Person], known: Sequence[Person]
) -> dict[Person, Person]:
    """The known authors that a class list shows to be Canvas groups, each with one member."""
    owners = {_canvas_id(person): person for person in listed if _canvas_id(person)}
    mistaken = {}
    for author in known:
        owner = owners.get(_canvas_id(author))
        if owner is None or not may_be_group(author) or _agree(author, owner):
            continue
        if _could_be_renamed(author, owner):
            _log.warning("%s is taken to be %s, who has that id.", author.name, owner.name)
        else:
            mistaken[author] = owner
    return mistaken


def mistaken_for_groups(
    students: Sequence[Person], known: Sequence[Person]
) -> dict[Person, Person]:
    """The known Canvas groups that have the name and id of one of `students`, each as a student.

    In a download by groups, the files of a student who is in none look just like a group's.
    """
    doubtful = {
        group: Person(group.name, senders[0], (f"canvas:{senders[0]}",))
        for group in known
        if len(senders := group.values("sender")) == 1 and not group.members
    }
    if not doubtful:
        return {}
    found = find_people(students, [author for author in known if not author.is_group])
    new = [student for student, same in zip(students, found, strict=True) if same is None]
    return {
        group: as_student
        for group, as_student in doubtful.items()
        if any(_could_be_same_student(as_student, student) for student in new)
    }


def _could_be_same_student(from_file: Person, student: Person) -> bool:
    """Whether Canvas's name spells the student's, who has that Canvas id or none."""
    return _canvas_id(student) in (None, from_file.id) and are_alike(from_file, student)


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
    """Whether Canvas's `lastfirst` ends in the author's given name, or begins with the family name.

    That takes a name in words, from a class list. Between two names that are run together, a shared
    given name cannot be told from the shared ending of `hackers` and `coders`.
    """
    written = group_key(from_file.name)
    words = [letters(word) for word in without_number(author.name).split()]
    if len(words) < 2 or re.search(r"team|group|bots?$|\d", written):
        return False
    given_names = ["".join(words[:count]) for count in range(1, len(words))]
    return any(len(given) > 1 and written.endswith(given) for given in given_names) or (
        len(words[-1]) >= _SHORTEST_FAMILY_NAME and written.startswith(words[-1])
    )


def _sort_out_canvas(
    people: Sequence[Person], known: Sequence[Person], groups: bool | None
) -> list[Person | InputError]:
    """Do the work of `sort_out`. Canvas gives a student who is in no group their own name."""
    by_id = {_canvas_id(author) or author.id: author for author in known if not author.is_group}
    owners = {person: by_id[person.id] for person in people if person.id and person.id in by_id}
    group_keys = {group_key(author.name) for author in known if author.is_group}
    listed_without_id = [
        author
        for author in known
        if not author.is_group and not _canvas_id(author) and not author.has_signed_up
        if " " in without_number(author.name) and not may_be_group(author)
    ]

    def is_a_known_student(person: Person) -> bool:
        if person in owners:
            return _agree(person, owners[person])
        return group_key(person.name) not in group_keys and any(
            are_alike(person, student) for student in listed_without_id
        )

    unproven = [person for person in people if person.id and not is_a_known_student(person)]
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
            answers.append(as_group(Person(person.name, None, (f"sender:{person.id}",), members)))
        elif person not in unproven:
            answers.append(person)
        elif owner and groups is None and strangers:
            doubt = f"{person.name} has the id of {owner.name}, and could be a group or a new name."
            answers.append(InputError(f"{doubt} {_ASK}"))
        elif owner:
            _log.warning("%s is taken to be %s, who has that id.", person.name, owner.name)
            answers.append(_with_name_as_spelling(person))
        elif namesake and groups is None:
            doubt = f"{person.name} had another id before, and could be a group or a namesake."
            answers.append(InputError(f"{doubt} {_ASK}"))
        else:
            answers.append(person)
    return answers
