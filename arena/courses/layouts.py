"""Works out whose each file is, from the names that course systems give to a download's files."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

from arena.bots.unpack.archives import archive_stem
from arena.bots.unpack.trees import show_path
from arena.courses.people import Person, as_group, make_handles, partners
from arena.courses.systems import ANONYMOUS, GRADESCOPE_METADATA, LAYOUTS, PARTICIPANT
from arena.errors import InputError
from arena.text import decode_text, guess_encoding, warn_unless_unicode

_log = logging.getLogger(__name__)

_Parts = Mapping[str, str]
"""The parts of a name, as `Layout.parts` gives them."""

_DATE = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\d[-_.,] ?20\d\d(?!\d)|[a-z] 20\d\d \d")
_MOST_NUMBERED_GROUPS = 99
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
    time: str | None = None
    """When it was handed in, as the name has it, if the download may have earlier hand-ins too."""


def is_course_name(name: str) -> bool:
    """Whether a course system gave this name to one author's folder."""
    return _read_name(name)[0] not in (None, "canvas")


def named_items(
    names: Sequence[str], folders: Collection[str], read: Callable[[str], bytes]
) -> list[Item]:
    """The files and folders whose names say whose they are. `read` gives the start of a file."""
    by_system: dict[str | None, dict[str, _Parts]] = defaultdict(dict)
    for name in names:
        system, parts = _read_name(name)
        if not (system == "canvas" and name in folders):
            by_system[system][name] = parts
    by_system["canvas"] = _with_numbered_groups(by_system["canvas"])
    by_system["blackboard"] = _with_logins(by_system["blackboard"], read)
    for system in ("moodle", "blackboard", "brightspace", "canvas"):
        items = [_item(name, system, parts) for name, parts in by_system[system].items()]
        if items and (system != "canvas" or _are_really_canvas(items, names, folders)):
            if system in ("blackboard", "brightspace"):
                _warn_if_anonymous(items)
            return items
    return []


def _warn_if_anonymous(items: Sequence[Item]) -> None:
    if all(ANONYMOUS.search(item.person.name) for item in items):
        _log.warning(
            "This download seems to be anonymous. A name such as %s may be another student's in"
            " the next assignment. Retire these bots before you enter another download.",
            show_path(items[0].person.name),
        )


def person_named(name: str) -> Person | None:
    """Whom an author stands for whose name is that of a whole Blackboard or Brightspace hand-in.

    Releases that did not know those layouts made such authors.
    """
    system, parts = _read_name(name)
    if system == "blackboard":
        parts = {**parts, "login": parts["head"].rpartition("_")[2]}
    return _person(system, parts) if system in ("blackboard", "brightspace") else None


def _read_name(name: str) -> tuple[str | None, _Parts]:
    """The system whose layout fits the name, if any does, and the name's parts."""
    for layout in LAYOUTS:
        if (parts := layout.parts(name)) is not None:
            return layout.system, parts
    return None, {}


def _item(name: str, system: str, parts: _Parts) -> Item:
    return Item(
        name=name,
        person=_person(system, parts),
        own_name=None if "no_file" in parts else parts.get("file", ""),
        upload_number=int(parts.get("upload", 0)) if system == "canvas" else None,
        time=parts.get("time"),
    )


def _person(system: str, parts: _Parts) -> Person:
    number = parts.get("id")
    if "group" in parts:
        return as_group(Person(parts["group"], None, make_handles(**{system: number})))
    name = parts.get("name", parts.get("login") or number or "")
    if number and PARTICIPANT.fullmatch(name):
        name = f"{name.strip()} {number}"
    handles = make_handles(**{system: number}, login=parts.get("login"))
    return Person(name, number if system == "canvas" else None, handles)


def _are_really_canvas(items: list[Item], names: Sequence[str], folders: Collection[str]) -> bool:
    """Names such as ada_2025_01_bot.py only look like Canvas's.

    In a real download no two people share an id, and at least half of the files are named so.
    """
    people = {item.person for item in items}
    ids_differ = len({person.id or person.name for person in people}) == len(people)
    files = [name for name in names if name not in folders and not is_document(name)]
    return ids_differ and 2 * len(items) >= len(files)


def _with_numbered_groups(files: dict[str, _Parts]) -> dict[str, _Parts]:
    """Read Canvas's team_1_501_9001_bot.py as a file of team_1, unless it is team's 9001_bot.py.

    The files of one download were uploaded at about one time, so their numbers are near each other.
    """
    other_readings = {}
    for name, parts in files.items():
        rest = re.fullmatch(r"(\d+)_(.+)", parts.get("file", ""))
        is_text = re.fullmatch(r"(text|link)\.html", parts.get("file", ""))
        if "name" in parts and "id" in parts and (rest or is_text):
            owner = {"name": f"{parts['name']}_{parts['id']}", "id": parts["upload"]}
            file = {"upload": rest[1], "file": rest[2]} if rest else {"no_file": "text"}
            other_readings[name] = owner | file
    certain = [
        int(parts["upload"])
        for name, parts in files.items()
        if "upload" in parts and name not in other_readings
    ]
    read = dict(files)
    for name, other in other_readings.items():
        upload = int(files[name]["upload"])
        other_upload = int(other.get("upload", 0))
        if certain and other_upload:
            usual = median(certain)
            fits_better = abs(other_upload - usual) < abs(upload - usual)
        else:
            is_small = int(files[name]["id"]) <= _MOST_NUMBERED_GROUPS
            fits_better = is_small and not 0 < other_upload < upload
        if fits_better:
            read[name] = other
    return read


def _with_logins(files: dict[str, _Parts], read: Callable[[str], bytes]) -> dict[str, _Parts]:
    """Add whose each of Blackboard's files is. A login and the assignment may both hold a `_`."""
    owners = {}
    for name, parts in files.items():
        if "no_file" in parts and (owner := _read_receipt(read(name), parts["head"])):
            owners[parts["head"]] = owner
    heads = {parts["head"] for parts in files.values()}
    assignments = [
        head.removesuffix(owner.get("login") or owner["group"]) for head, owner in owners.items()
    ]
    shared = os.path.commonprefix([*heads, *assignments])  # noqa: RUF071 (these are not paths)
    assignment = shared[: shared.rfind("_") + 1]
    if not owners and assignment.count("_") > 1:
        _log.warning(
            "No receipt of Blackboard's says where the logins begin. %s is taken for the"
            " assignment's name.",
            show_path(assignment[:-1]),
        )
    for head in heads - owners.keys():
        owners[head] = {"login": head.removeprefix(assignment or head.partition("_")[0] + "_")}
    return {name: {**parts, **owners[parts["head"]]} for name, parts in files.items()}


def _read_receipt(receipt: bytes, head: str) -> _Parts | None:
    """Whom the first line names, as in "Name: Ada Quill (aquill)", if the file's name agrees."""
    first_line = decode_text(receipt, guess_encoding(receipt)).partition("\n")[0]
    named = first_line.partition(":")[2].strip()
    name, _, login = named.removesuffix(")").rpartition(" (")
    if name and head.endswith(f"_{login}"):
        return {"name": name, "login": login}
    return {"group": named} if named and head.endswith(f"_{named}") else None


def moodle_group(name: str) -> str | None:
    """The group in `Group-First Last`, as Moodle before 4.1 names each member's copy."""
    parts = re.match(r"(.+?)-[^\d\s]\S* ", name)
    return parts[1] if parts else None


def gradescope_items(names: Sequence[str], metadata: bytes | None) -> list[Item]:
    """The submissions that Gradescope's metadata lists. There are none without that file."""
    if metadata is None:
        # Gradescope's numbers are long. A teacher may have made submission_1 by hand.
        submissions = [name for name in names if _read_name(name)[0] == "gradescope"]
        if submissions and all(len(name) > len("submission_1234") for name in submissions):
            raise InputError(
                f"It looks like Gradescope's export, but lacks the {GRADESCOPE_METADATA} that says"
                " whose each submission is. Give the whole export."
            )
        return []
    encoding = guess_encoding(metadata)
    items = []
    for name, details in _read_yaml(decode_text(metadata, encoding)).items():
        if _read_name(name)[0] == "gradescope" and (author := _gradescope_author(details)):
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
    return partners(members)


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
        if any(name in folders or not is_document(name) for name in own_names)
    ]
    dated = [stem for stem in stems if _DATE.search(stem)]
    if 2 * len(dated) > len(stems):
        _log.warning(
            "This layout is not known, so each name is taken for an author's. A name with a date,"
            " such as %s, will be another author next week. Name each after its author alone.",
            show_path(dated[0]),
        )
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


def is_document(name: str) -> bool:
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
