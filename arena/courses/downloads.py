"""Opens a whole class's download from a course system, and gives each author's files as one bot."""

import logging
import os
import posixpath
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from arena.bots.copies import write_files
from arena.bots.hashing import content_hash, list_folder
from arena.bots.languages import LANGUAGES, suffix_of
from arena.bots.unpack.archives import Budget, archive_stem, is_archive
from arena.bots.unpack.file_kinds import MAIN_NAMES, MANIFEST
from arena.bots.unpack.files import MAX_BYTES, bounded, explaining_os_errors, names_in, walk
from arena.bots.unpack.tidy import is_source
from arena.bots.unpack.trees import (
    File,
    FolderTree,
    Tree,
    disk_file,
    leads_outside,
    open_tree,
    show_path,
)
from arena.bots.unpack.true_names import is_packed
from arena.courses import layouts
from arena.courses.hand_in_times import read_time
from arena.courses.layouts import Item
from arena.courses.people import Person, as_group
from arena.courses.systems import CANVAS_REPEAT, CANVAS_UUID, GRADESCOPE_METADATA
from arena.errors import BotError, InputError
from arena.text import tidy_text
from arena.units import GB, MB

MAX_DOWNLOAD_BYTES = 4 * GB
MAX_AUTHORS = 5000
_MAX_METADATA_BYTES = 64 * MB
_MOST_ENCLOSING_FOLDERS = 4
_LONGEST_FILE_NAME = 255
_CODE_SUFFIXES = {
    suffix for language in LANGUAGES for suffix in (*language.suffixes, *language.companions)
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """What one author handed in. It has a `path` for `BotCopies.add`, or else an `error`."""

    author: str
    id: str | None
    """The id that stays the same from week to week, if the download has one."""
    path: Path | None
    error: str | None
    handles: tuple[str, ...] = ()
    members: tuple[Person, ...] = ()

    @property
    def person(self) -> Person:
        return Person(self.author, self.id, self.handles, self.members)

    def content(self) -> str | None:
        """A value that is equal for two entries with the same files, or with the same error."""
        return content_hash(self.path, list_folder(self.path)) if self.path else self.error


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """One entry for each author, sorted by name. Their paths last until the context ends.

    Raises InputError if the download as a whole cannot be read.
    """
    if not path.exists():
        raise InputError(f"{show_path(str(path))} does not exist. Give the whole download.")
    with tempfile.TemporaryDirectory(prefix="arena-download-") as scratch:
        try:
            with explaining_os_errors(), ExitStack() as stack:
                if not (
                    path.is_dir() or (path.is_file() and is_packed(disk_file(path, path.name)))
                ):
                    raise InputError("It is not a folder, a zip or a tar. Give the whole download.")
                tree = open_tree(path, Budget(MAX_DOWNLOAD_BYTES), stack)
                entries = _entries(tree, path.resolve().name, Path(scratch))
        except (BotError, InputError) as error:
            raise InputError(f"{show_path(path.name or str(path))}: {error}") from None
        yield entries


def _entries(tree: Tree, name: str, scratch: Path) -> list[Entry]:
    """An entry for each author in the download called `name`. Their files may go in `scratch`."""
    top = _top(tree)
    refused = _refused_by_name(tree, top)
    names = sorted({*names_in(tree, top), *refused})
    if MANIFEST in names:
        raise InputError(f"It has a {MANIFEST}, so it is one bot. Submit it without --from.")
    by_person: dict[Person, list[Item]] = defaultdict(list)
    enclosing = posixpath.basename(top) or archive_stem(name)
    for item in _items(tree, top, names, enclosing):
        by_person[item.person].append(item)
    if not by_person:
        raise InputError("It holds no entries. Give a folder, archive or script for each author.")
    if len(by_person) > MAX_AUTHORS:
        raise InputError(f"It has entries from more than {MAX_AUTHORS:,} authors.")
    entries = []
    for number, (person, items) in enumerate(by_person.items()):
        path = None
        problem = next((refused[item.name] for item in items if item.name in refused), None)
        if problem is None:
            try:
                with explaining_os_errors():
                    path = _gather(tree, top, _latest(tree, top, items), scratch / str(number))
            except BotError as error:
                problem = str(error)
        tidy = _tidied(person)
        entries.append(Entry(tidy.name, tidy.id, path, problem, tidy.handles, tidy.members))
    distinct = _told_apart(_one_for_each_group(entries))
    return sorted(distinct, key=lambda entry: entry.author.casefold())


def _tidied(person: Person) -> Person:
    return Person(
        name=tidy_text(person.name) or "unnamed",
        id=person.id and tidy_text(person.id),
        handles=tuple(map(tidy_text, person.handles)),
        members=tuple(map(_tidied, person.members)),
    )


def _top(tree: Tree) -> str:
    """The folder that holds the authors' files, below any folders that only enclose it."""
    top = ""
    for _ in range(_MOST_ENCLOSING_FOLDERS):
        names = names_in(tree, top)
        inner = posixpath.join(top, names[0]) if len(names) == 1 else None
        if not inner or not tree.is_folder(inner) or layouts.is_course_name(names[0]):
            break
        if any(
            archive_stem(name).lower() in (*MAIN_NAMES, "src") for name in names_in(tree, inner)
        ):
            break  # It is the only author's folder.
        top = inner
    return top


def _refused_by_name(tree: Tree, top: str) -> dict[str, str]:
    """Why each unsafe path in an archive is refused, under the path's first name below `top`."""
    refused = {}
    for path, problem in tree.refused.items():
        inside = path.removeprefix("./").removeprefix(posixpath.join(top, ""))
        name = next((part for part in inside.split("/") if part.strip(".")), "_")
        refused[name[:_LONGEST_FILE_NAME]] = problem
    return refused


def _items(tree: Tree, top: str, names: list[str], enclosing: str) -> list[Item]:
    """Work out whose each of `names` is, by the first course system's layout that fits them."""
    paths = {name: posixpath.join(top, name) for name in names}
    folders = {name for name, path in paths.items() if tree.is_folder(path)}
    metadata = tree.file(posixpath.join(top, GRADESCOPE_METADATA))
    if metadata and metadata.size > _MAX_METADATA_BYTES:
        raise InputError(f"Its {GRADESCOPE_METADATA} is too large.")

    def read(name: str) -> bytes:
        file = tree.file(paths[name])
        return file.head() if file else b""

    items = layouts.gradescope_items(names, metadata.read() if metadata else None)
    items = items or layouts.named_items(names, folders, read)
    # What the course system did not name, the teacher may have added.
    rest = sorted(set(names) - {item.name for item in items})
    marks = (".git", ".github")
    clones = [
        name for name in folders if any(tree.exists(f"{paths[name]}/{mark}") for mark in marks)
    ]
    mostly_clones = 2 * len(clones) > len(folders)
    return items + layouts.plain_items(rest, folders, enclosing, repositories=mostly_clones)


def _latest(tree: Tree, top: str, items: list[Item]) -> list[Item]:
    """The items of an author's latest hand-in. One that has only documents does not count."""
    if len({item.time for item in items}) == 1:
        return items

    def has_more_than_documents(item: Item) -> bool:
        path = posixpath.join(top, item.name)
        names = names_in(tree, path) if tree.is_folder(path) else [item.own_name]
        return any(name and not layouts.is_document(name) for name in names)

    texts = {item.time or "" for item in list(filter(has_more_than_documents, items)) or items}
    times = {text: read_time(text) or () for text in sorted(texts)}
    if len(times) > 1 and not all(times.values()):
        raise BotError(
            f"It is not clear which hand-in is the latest: {show_path(' or '.join(times))}."
            " Remove the others from the download."
        )
    latest = max(times, key=times.__getitem__)
    _log.info(
        "%s handed in more than once. That of %s is used.", show_path(items[0].person.name), latest
    )
    return [item for item in items if item.time == latest]


def _gather(tree: Tree, top: str, items: list[Item], out: Path) -> Path:
    """Return a folder with one author's files, under the names that the author gave them.

    They are written to `out`, unless they already have a folder of their own on disk.
    """
    items = [item for item in items if item.own_name is not None]
    if not items:
        raise BotError("Only text or a link was handed in. Upload the bot as a file.")
    paths = [posixpath.join(top, item.name) for item in items]
    if isinstance(tree, FolderTree) and len(paths) == 1 and tree.is_folder(paths[0]):
        return tree.top / paths[0]
    files = bounded(_files(tree, top, items), MAX_BYTES)
    if items[0].upload_number is not None:
        files = _without_repeat_numbers(files, items)
    write_files(out, ((file.name, file.read()) for file in files))
    return out


def _files(tree: Tree, top: str, items: list[Item]) -> Iterator[File]:
    """The files of one author's items, with the contents of those that are folders."""
    for item in items:
        path = posixpath.join(top, item.name)
        if tree.is_folder(path):
            yield from walk(tree, tree.follow(path) or path)
        elif file := tree.file(path):
            if not (item.own_name or "").strip("."):
                raise BotError(f"{show_path(item.name)} cannot be the name of a file. Rename it.")
            yield file._replace(name=item.own_name or "")
        elif tree.follow(path) != path:
            raise BotError(leads_outside(f"The link {show_path(item.name)}"))


def _without_repeat_numbers(files: list[File], items: list[Item]) -> list[File]:
    """Give `helper-1.py` back its own name, unless the author's code uses the numbered one."""
    code = b"\n".join(file.head() for file in files if _is_code(file.name))
    upload_numbers = {item.own_name: item.upload_number or 0 for item in items}
    plain_names = {file.name: CANVAS_REPEAT.sub("", file.name, count=1) for file in files}
    uses = Counter(plain_names.values())
    renamed = {}
    # In order of upload, so that a later file replaces an earlier one of the same name.
    for file in sorted(files, key=lambda file: upload_numbers[file.name]):
        # Data such as layer-1.npy and layer-2.npy is a series, whose names the code may compute.
        plain_name = plain_names[file.name]
        is_data = not _is_code(plain_name) and not is_archive(plain_name)
        is_in_series = is_data and uses[plain_name] > 1 and not re.search(CANVAS_UUID, file.name)
        is_named_in_code = file.name.encode(errors="replace") in code
        name = file.name if is_in_series or is_named_in_code else plain_name
        renamed[name] = file._replace(name=name)
    return list(renamed.values())


def _is_code(name: str) -> bool:
    return is_source(name) or suffix_of(name) in _CODE_SUFFIXES


def _one_for_each_group(entries: list[Entry]) -> list[Entry]:
    """Make one entry of each group's, since older Moodles give every member a copy of the work."""
    groups = defaultdict(list)
    for entry in entries:
        from_moodle = any(handle.startswith("moodle:") for handle in entry.handles)
        groups[layouts.moodle_group(entry.author) if from_moodle else None].append(entry)
    # "Jean-Luc Picard" looks like a member of the group Jean. So take it for a group assignment
    # only if every name begins with a group, and each group's members have the same files.
    if None in groups or len(groups) == len(entries):
        return entries
    if any(len(set(map(Entry.content, members))) > 1 for members in groups.values()):
        return entries
    return [_as_one(str(name), copies) for name, copies in groups.items()]


def _as_one(name: str, copies: list[Entry]) -> Entry:
    """The entry of a group, from its members' copies, which are named `Group-First Last`."""
    shared = os.path.commonprefix([copy.author for copy in copies])  # noqa: RUF071 (not paths)
    prefix = shared[: shared.rfind("-") + 1] if len(copies) > 1 else f"{name}-"
    members = tuple(replace(copy.person, name=copy.author.removeprefix(prefix)) for copy in copies)
    # Format 2 may have stored the group under what comes before its first hyphen.
    handles = as_group(Person(prefix[:-1], None, (f"name:{name}",))).handles
    return replace(copies[0], author=prefix[:-1], handles=handles, members=members)


def _told_apart(entries: list[Entry]) -> Iterable[Entry]:
    """The entries, with a number added to the name of each author who has a namesake."""
    names = Counter(entry.author.casefold() for entry in entries)
    for ordinal, entry in enumerate(entries, 1):
        if names[entry.author.casefold()] > 1:
            values = (entry.id or "", *(handle.partition(":")[2] for handle in entry.handles))
            number = next((value for value in values if value.isdecimal()), ordinal)
            entry = replace(entry, author=f"{entry.author} ({number})")
        yield entry
