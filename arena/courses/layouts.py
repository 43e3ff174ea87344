"""Works out whose each file is, from the names that course systems give to a download's files."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from arena.bots.unpack.archives import archive_stem
from arena.courses.people import Person, make_handles
from arena.errors import InputError
from arena.text import decode_text, guess_encoding, warn_unless_unicode

GRADESCOPE_METADATA = "submission_metadata.yml"

# Canvas names a file `lastfirst_LATE_userid_fileid_name.py`, with LATE only if it was.
# Older versions wrote `last--first_late_`. With anonymous grading there is no name.
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# Moodle names a file or folder `First Last_id_assignsubmission_file`.
# Before Moodle 4.1 a folder's name ended in `_`. A default group has no number.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_GRADESCOPE = re.compile(r"submission_\d+")
_ASSIGNMENT = re.compile(
    r"(hw|homework|assignment|assign|lab|project|proj|week|round|pset|ps|a)[-_]?\d+-", re.IGNORECASE
)
_DOCUMENT = re.compile(
    r"\.(md|txt|pdf|docx?|html|csv|tsv|xlsx|ods|json|toml|ya?ml|log|png|jpg)\Z", re.IGNORECASE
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
    """The number that Canvas gave the file. A later upload has a higher one."""


def is_course_name(name: str) -> bool:
    """Whether a course system gave this name to one author's file or folder."""
    return any(pattern.fullmatch(name) for pattern in (_MOODLE, _GRADESCOPE))


def canvas_items(names: Sequence[str], folders: Collection[str]) -> list[Item]:
    """The files that Canvas named. There are none if the download does not seem to be Canvas's."""
    items = []
    for name in names:
        if name not in folders and (parts := _CANVAS.fullmatch(name)):
            author = parts["name"] if parts["name"] not in (None, "", "LATE") else parts["id"]
            # An anonymous id lasts for only one assignment, so it is not kept.
            user_id = parts["id"] if parts["id"].isdecimal() else None
            person = Person(author, user_id, make_handles(canvas=user_id))
            items.append(Item(name, person, parts["file"], int(parts["number"] or 0)))
    # Names such as ada_2025_01_bot.py only look like Canvas's. In a real download no two people
    # share an id, and at least half of the files are named in this way.
    people = {item.person for item in items}
    ids_differ = len({person.id or person.name for person in people}) == len(people)
    files = [name for name in names if name not in folders and not _is_document(name)]
    return items if ids_differ and 2 * len(items) >= len(files) else []


def moodle_items(names: Sequence[str]) -> list[Item]:
    """The files and folders that Moodle named."""
    items = []
    for name in names:
        if parts := _MOODLE.fullmatch(name):
            person = Person(parts["name"], None, make_handles(moodle=parts["id"]))
            is_upload = parts["plugin"] == "file"
            own_name = (parts["file"] or "") if is_upload else None
            items.append(Item(name, person, own_name))
    return items


def moodle_group(name: str) -> str | None:
    """The group in `Group-First Last`, as Moodle before 4.1 names each member's copy."""
    parts = re.match(r"(.+?)-[^\d\s]\S* ", name)
    return parts[1] if parts else None


def gradescope_items(names: Sequence[str], metadata: bytes | None) -> list[Item]:
    """The submissions that Gradescope's metadata lists. There are none without that file."""
    if metadata is None:
        # Gradescope's numbers are long. A teacher may have made submission_1 by hand.
        submissions = [name for name in names if _GRADESCOPE.fullmatch(name)]
        if submissions and all(len(name) > len("submission_1234") for name in submissions):
            raise InputError(
                f"It looks like Gradescope's export, but lacks the {GRADESCOPE_METADATA} that says"
                " whose each submission is. Give the whole export."
            )
        return []
    encoding = guess_encoding(metadata)
    items = []
    for name, details in _read_yaml(decode_text(metadata, encoding)).items():
        if _GRADESCOPE.fullmatch(name) and (author := _gradescope_author(details)):
            items.append(Item(name, author, own_name=name))
    advice = "mend the names with a class list: arena authors --add FILE --encoding NAME"
    warn_unless_unicode(GRADESCOPE_METADATA, encoding, (item.person.name for item in items), advice)
    return items


def _gradescope_author(details: object) -> Person | None:
    """The one person who made a submission, or a group that is named after all its members."""
    submitters = _field(details, "submitters")
    if not isinstance(submitters, list):
        return None
    members = [member for member in map(_submitter, submitters) if member.name]
    if len(members) <= 1:
        return members[0] if members else None
    members.sort(key=lambda member: (member.name, member.id or ""))
    ids = [member.id or "" for member in members]
    group_id = "+".join(ids) if all(ids) else None
    return Person(" & ".join(member.name for member in members), group_id)


def plain_items(
    names: Sequence[str], folders: Collection[str], enclosing: str, repositories: bool
) -> list[Item]:
    """The items of a download that has a folder, an archive or a script for each author.

    GitHub Classroom names them `assignment-login`. `enclosing` is the name of the folder that they
    are in, and `repositories` says whether most of them are Git clones.
    """
    by_stem = defaultdict(list)
    for name in names:
        if not name.startswith("."):
            by_stem[name if name in folders else archive_stem(name)].append(name)
    stems = [
        stem
        for stem, own_names in by_stem.items()
        if any(name in folders or not _is_document(name) for name in own_names)
    ]
    folder_stems = [stem for stem in stems if stem in folders]
    prefix = _assignment_prefix(folder_stems or stems, enclosing, repositories)
    items = []
    for stem in stems:
        login = stem.removeprefix(prefix) or stem
        person = Person(login, None, make_handles(github=login if login != stem else None))
        items += [Item(name, person, own_name=name) for name in by_stem[stem]]
    return items


def _assignment_prefix(names: list[str], enclosing: str, repositories: bool) -> str:
    """The assignment's name, such as `hw3-`, which stands before each login. It may be empty."""
    slug = enclosing.removesuffix("submissions")
    if slug.endswith("-") and any(name.startswith(slug) for name in names):
        return slug
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are names, not paths)
    if repositories and len(names) > 1:
        return shared[: shared.rfind("-") + 1]
    numbered = _ASSIGNMENT.match(shared)
    return numbered[0] if numbered else ""


def _is_document(name: str) -> bool:
    return bool(_DOCUMENT.search(name)) or name.upper() in ("README", "LICENSE")


def _read_yaml(text: str) -> dict[str, Any]:
    import yaml  # Here, since it would slow every command.

    # This loader makes only text, lists and maps: an id keeps its zeros, and tags do nothing.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    try:
        # Check the depth first, since deep nesting would overflow the C loader's stack.
        for event in yaml.parse(text, loader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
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
    """The value of `key` in a map of the metadata, or None. Gradescope may write it as `:key`."""
    return details.get(f":{key}", details.get(key)) if isinstance(details, dict) else None


def _submitter(details: object) -> Person:
    def text(key: str) -> str | None:
        value = _field(details, key)
        return value.strip() if isinstance(value, str) and value not in ("", "~", "null") else None

    sid = text("sid")
    email = text("email")
    return Person(text("name") or email or "", sid or email, make_handles(sid=sid, email=email))
