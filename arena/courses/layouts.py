"""Works out whose each file is, from the names that course systems give to a download's files."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from arena.bots.unpack.archives import archive_stem
from arena.courses.people import Person, make_handles
from arena.errors import InputError
from arena.text import decode_text

GRADESCOPE_METADATA = "submission_metadata.yml"

# Older versions wrote `last--first_late_`. With anonymous grading there is no name.
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# Before Moodle 4.1 a folder's name ended in `_`. A default group has no number.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_GRADESCOPE = re.compile(r"submission_\d+")
_ASSIGNMENT = re.compile(
    r"(hw|homework|assignment|assign|lab|project|proj|week|round|pset|ps|a)[-_]?\d+-", re.IGNORECASE
)
_DOCUMENTS = (
    *(".md", ".txt", ".pdf", ".doc", ".docx", ".html", ".csv", ".tsv", ".xlsx", ".ods"),
    *(".json", ".toml", ".yml", ".yaml", ".log", ".png", ".jpg"),
)
_DEEPEST_YAML = 100


class Item(NamedTuple):
    """One file or folder at the top of a download."""

    name: str
    """As it is in the download."""
    person: Person
    own_name: str | None
    """A file's name as its author gave it. None for what cannot be a bot, such as typed text."""
    upload_number: int | None = None
    """Canvas's, which is higher for a later upload."""


def is_course_name(name: str) -> bool:
    """Whether a course system gave this name to one author's file or folder."""
    return any(pattern.fullmatch(name) for pattern in (_MOODLE, _GRADESCOPE))


def canvas_items(names: Sequence[str], folders: Collection[str]) -> list[Item]:
    items = []
    for name in names:
        if name not in folders and (found := _CANVAS.fullmatch(name)):
            author = found["name"] if found["name"] not in (None, "", "LATE") else found["id"]
            # An anonymous id lasts for one assignment.
            user = found["id"] if found["id"].isdecimal() else None
            person = Person(author, user, make_handles(canvas=user))
            items.append(Item(name, person, found["file"], int(found["number"] or 0)))
    # Names such as ada_2025_01_bot.py only look like Canvas's.
    people = {item.person for item in items}
    distinct = len({person.id or person.name for person in people}) == len(people)
    files = [name for name in names if name not in folders and not _is_document(name)]
    return items if distinct and 2 * len(items) >= len(files) else []


def moodle_items(names: Sequence[str]) -> list[Item]:
    items = []
    for name in names:
        if found := _MOODLE.fullmatch(name):
            person = Person(found["name"], None, make_handles(moodle=found["id"]))
            items.append(
                Item(name, person, found["file"] or "" if found["plugin"] == "file" else None)
            )
    return items


def moodle_group(name: str) -> str | None:
    """The group in `Group-First Last`, as Moodle before 4.1 names each member's copy."""
    found = re.match(r"(.+?)-[^\d\s]\S* ", name)
    return found[1] if found else None


def gradescope_items(names: Sequence[str], metadata: bytes | None) -> list[Item]:
    submissions = [name for name in names if _GRADESCOPE.fullmatch(name)]
    if metadata is None:
        if submissions and all(len(name) > len("submission_1234") for name in submissions):
            raise InputError(
                f"It looks like Gradescope's export, but lacks the {GRADESCOPE_METADATA} that says"
                " whose each submission is. Give the whole export."
            )
        return []
    items = []
    for name, details in _read_yaml(metadata).items():
        submitters = _field(details, "submitters") if _GRADESCOPE.fullmatch(name) else None
        members = map(_submitter, submitters if isinstance(submitters, list) else ())
        if people := sorted((p for p in members if p.name), key=lambda p: (p.name, p.id or "")):
            ids = [person.id or "" for person in people]
            group = Person(" & ".join(p.name for p in people), "+".join(ids) if all(ids) else None)
            items.append(Item(name, people[0] if len(people) == 1 else group, name))
    return items


def plain_items(
    names: Sequence[str], folders: Collection[str], enclosing: str, repositories: bool
) -> list[Item]:
    """A folder, archive or script for each author. GitHub Classroom's are `assignment-login`."""
    stems = defaultdict(list)
    for name in names:
        if not name.startswith("."):
            stems[name if name in folders else archive_stem(name)].append(name)
    authors = [
        s for s, own in stems.items() if any(n in folders or not _is_document(n) for n in own)
    ]
    prefix = _assignment_prefix(
        [s for s in authors if s in folders] or authors, enclosing, repositories
    )
    items = []
    for stem in authors:
        login = stem.removeprefix(prefix) or stem
        person = Person(login, None, make_handles(github=login if login != stem else None))
        items += [Item(name, person, name) for name in stems[stem]]
    return items


def _assignment_prefix(names: list[str], enclosing: str, repositories: bool) -> str:
    """What stands before each login, and changes from week to week."""
    slug = enclosing.removesuffix("submissions")
    if slug.endswith("-") and any(name.startswith(slug) for name in names):
        return slug
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are names, not paths)
    if repositories and len(names) > 1:
        return shared[: shared.rfind("-") + 1]
    numbered = _ASSIGNMENT.match(shared)
    return numbered[0] if numbered else ""


def _is_document(name: str) -> bool:
    return name.lower().endswith(_DOCUMENTS) or name.upper() in ("README", "LICENSE")


def _read_yaml(data: bytes) -> dict[str, Any]:
    import yaml  # Here, since it would slow every command.

    # This loader makes only text, lists and maps: an id keeps its zeros, and tags do nothing.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    text, depth = decode_text(data), 0
    try:
        for event in yaml.parse(text, loader):  # The C loader would overflow its stack.
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                raise yaml.YAMLError("it is nested too deep")
        values = yaml.load(text, loader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"{GRADESCOPE_METADATA} cannot be read: {cause}. Export it again."
        ) from None
    if not isinstance(values, dict):
        raise InputError(f"{GRADESCOPE_METADATA} lists no submissions. Export it again.")
    return values


def _field(details: object, key: str) -> object:
    """Ruby writes a key as `:name`."""
    return details.get(f":{key}", details.get(key)) if isinstance(details, dict) else None


def _submitter(details: object) -> Person:
    def text(key: str) -> str | None:
        value = _field(details, key)
        return value.strip() if isinstance(value, str) and value not in ("", "~", "null") else None

    sid, email = text("sid"), text("email")
    return Person(text("name") or email or "", sid or email, make_handles(sid=sid, email=email))
