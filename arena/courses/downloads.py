"""Opens a whole class's download from a course system, and gives each author's files as one bot."""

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
from arena.bots.unpack.archives import Budget, archive_stem, is_archive
from arena.bots.unpack.files import MAX_BYTES, bounded, explaining_os_errors, names_in, walk
from arena.bots.unpack.main_script import MAIN_NAMES, MANIFEST
from arena.bots.unpack.tidy import is_source
from arena.bots.unpack.trees import File, FolderTree, Tree, leads_outside, open_tree, show_path
from arena.courses import layouts
from arena.courses.layouts import Item
from arena.courses.people import Person
from arena.errors import BotError, InputError
from arena.text import tidy_text
from arena.units import GB, MB

MAX_DOWNLOAD_BYTES = 4 * GB
MAX_AUTHORS = 5000
_MAX_METADATA_BYTES = 64 * MB
_MOST_ENCLOSING_FOLDERS = 4
# What Canvas adds to the name of a file that it has seen before: bot-1.py, bot-1.tar.gz.
_REPEAT = re.compile(r"(?<=.)-\d+(?=\.|$)")


@dataclass(frozen=True)
class Entry:
    """What one author handed in. It has a `path` for `BotCopies.add`, or else an `error`."""

    author: str
    id: str | None
    """The id that stays the same from week to week, if the download has one."""
    path: Path | None
    error: str | None
    handles: tuple[str, ...] = ()

    @property
    def person(self) -> Person:
        return Person(self.author, self.id, self.handles)


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """One entry for each author, sorted by name. Their paths last until the context ends.

    Raises InputError if the download as a whole cannot be read.
    """
    if not path.is_dir() and not (path.is_file() and is_archive(path.name)):
        problem = "is not a folder, a zip or a tar" if path.exists() else "does not exist"
        raise InputError(f"{show_path(str(path))} {problem}. Give the whole download.")
    with tempfile.TemporaryDirectory(prefix="arena-download-") as scratch:
        try:
            with explaining_os_errors(), ExitStack() as stack:
                tree = open_tree(path, Budget(MAX_DOWNLOAD_BYTES), stack)
                entries = _entries(tree, path.resolve().name, Path(scratch))
        except (BotError, InputError) as error:
            raise InputError(f"{show_path(path.name or str(path))}: {error}") from None
        yield entries


def _entries(tree: Tree, name: str, scratch: Path) -> list[Entry]:
    top = _top(tree)
    refused = _refused_by_name(tree, top)
    names = sorted({*names_in(tree, top), *refused})
    if MANIFEST in names:
        raise InputError(f"It has a {MANIFEST}, so it is one bot. Submit it without --from.")
    by_person: dict[Person, list[Item]] = defaultdict(list)
    for item in _items(tree, top, names, posixpath.basename(top) or archive_stem(name)):
        by_person[item.person].append(item)
    if not by_person:
        raise InputError("It holds no entries. Give a folder, archive or script for each author.")
    if len(by_person) > MAX_AUTHORS:
        raise InputError(f"It has entries from more than {MAX_AUTHORS:,} authors.")
    entries = []
    for number, (person, items) in enumerate(by_person.items()):
        author, handles = tidy_text(person.name) or "unnamed", tuple(map(tidy_text, person.handles))
        entry = Entry(author, person.id and tidy_text(person.id), None, None, handles)
        try:
            for problem in (refused[item.name] for item in items if item.name in refused):
                raise BotError(problem)
            with explaining_os_errors():
                entries.append(
                    replace(entry, path=_gather(tree, top, items, scratch / str(number)))
                )
        except BotError as error:
            entries.append(replace(entry, error=str(error)))
    return sorted(_told_apart(_one_for_each_group(entries)), key=lambda e: e.author.casefold())


def _top(tree: Tree) -> str:
    """The folder that holds the authors' files, inside any that only enclose it."""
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
    """An archive's unsafe paths, by the file or folder at the top that each begins with."""
    refused = {}
    for path, problem in tree.refused.items():
        inside = path.removeprefix("./").removeprefix(posixpath.join(top, ""))
        refused[next((part for part in inside.split("/") if part.strip(".")), "_")[:255]] = problem
    return refused


def _items(tree: Tree, top: str, names: list[str], enclosing: str) -> list[Item]:
    paths = {name: posixpath.join(top, name) for name in names}
    folders = {name for name, path in paths.items() if tree.is_folder(path)}
    metadata = tree.file(posixpath.join(top, layouts.GRADESCOPE_METADATA))
    if metadata and metadata.size > _MAX_METADATA_BYTES:
        raise InputError(f"Its {layouts.GRADESCOPE_METADATA} is too large.")
    items = (
        layouts.gradescope_items(names, metadata.read() if metadata else None)
        or layouts.moodle_items(names)
        or layouts.canvas_items(names, folders)
    )
    # What the course system did not name, the teacher may have added.
    rest = sorted(set(names) - {item.name for item in items})
    marks = (".git", ".github")
    clones = [n for n in folders if any(tree.exists(f"{paths[n]}/{mark}") for mark in marks)]
    return items + layouts.plain_items(rest, folders, enclosing, 2 * len(clones) > len(folders))


def _gather(tree: Tree, top: str, items: list[Item], place: Path) -> Path:
    """One author's files together, under the names that the author gave them."""
    items = [item for item in items if item.own_name is not None]
    if not items:
        raise BotError("Only text or a link was handed in. Upload the bot as a file.")
    paths = [posixpath.join(top, item.name) for item in items]
    if isinstance(tree, FolderTree) and len(paths) == 1 and tree.is_folder(paths[0]):
        return tree.top / paths[0]
    files = bounded(_files(tree, top, items), MAX_BYTES)
    if items[0].upload_number is not None:
        files = _without_repeat_numbers(files, items)
    write_files(place, ((file.name, file.read()) for file in files))
    return place


def _files(tree: Tree, top: str, items: list[Item]) -> Iterator[File]:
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
    """Gives `helper-1.py` back its name, unless the author's code knows it by the numbered one."""
    code = b"\n".join(file.head() for file in files if is_source(file.name))
    uploads = {item.own_name: item.upload_number or 0 for item in items}
    plain = {file.name: _REPEAT.sub("", file.name, count=1) for file in files}
    sharing = Counter(plain.values())
    renamed = {}
    for file in sorted(files, key=lambda file: uploads[file.name]):  # A later upload replaces one.
        # Data such as layer-1.npy and layer-2.npy is a series, whose names the code may compute.
        series = sharing[plain[file.name]] > 1 and not (
            is_source(file.name) or is_archive(file.name)
        )
        name = (
            file.name if series or file.name.encode(errors="replace") in code else plain[file.name]
        )
        renamed[name] = file._replace(name=name)
    return list(renamed.values())


def _one_for_each_group(entries: list[Entry]) -> list[Entry]:
    """Older Moodles give each member a copy of the group's work, which is entered once."""
    groups = defaultdict(list)
    for entry in entries:
        from_moodle = any(handle.startswith("moodle:") for handle in entry.handles)
        groups[layouts.moodle_group(entry.author) if from_moodle else None].append(entry)
    # Jean-Luc Picard is no group. In a group assignment, every name begins with one.
    if None in groups or len(groups) == len(entries):
        return entries
    if any(len(set(map(_content, members))) > 1 for members in groups.values()):
        return entries
    return [replace(members[0], author=str(name), handles=()) for name, members in groups.items()]


def _content(entry: Entry) -> str | None:
    return content_hash(entry.path, list_folder(entry.path)) if entry.path else entry.error


def _told_apart(entries: list[Entry]) -> Iterable[Entry]:
    """Adds a number to each of two authors with one name."""
    names = Counter(entry.author.casefold() for entry in entries)
    for place, entry in enumerate(entries, 1):
        if names[entry.author.casefold()] > 1:
            values = (entry.id or "", *(handle.partition(":")[2] for handle in entry.handles))
            number = next((value for value in values if value.isdecimal()), place)
            entry = replace(entry, author=f"{entry.author} ({number})")
        yield entry
