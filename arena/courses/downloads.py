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
_LONGEST_FILE_NAME = 255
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
                    path = _gather(tree, top, items, scratch / str(number))
            except BotError as error:
                problem = str(error)
        entries.append(
            Entry(
                author=tidy_text(person.name) or "unnamed",
                id=person.id and tidy_text(person.id),
                path=path,
                error=problem,
                handles=tuple(map(tidy_text, person.handles)),
            )
        )
    distinct = _told_apart(_one_for_each_group(entries))
    return sorted(distinct, key=lambda entry: entry.author.casefold())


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
    clones = [
        name for name in folders if any(tree.exists(f"{paths[name]}/{mark}") for mark in marks)
    ]
    mostly_clones = 2 * len(clones) > len(folders)
    return items + layouts.plain_items(rest, folders, enclosing, repositories=mostly_clones)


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
    code = b"\n".join(file.head() for file in files if is_source(file.name))
    upload_numbers = {item.own_name: item.upload_number or 0 for item in items}
    plain_names = {file.name: _REPEAT.sub("", file.name, count=1) for file in files}
    uses = Counter(plain_names.values())
    renamed = {}
    # In order of upload, so that a later file replaces an earlier one of the same name.
    for file in sorted(files, key=lambda file: upload_numbers[file.name]):
        # Data such as layer-1.npy and layer-2.npy is a series, whose names the code may compute.
        is_data = not is_source(file.name) and not is_archive(file.name)
        is_in_series = is_data and uses[plain_names[file.name]] > 1
        is_named_in_code = file.name.encode(errors="replace") in code
        name = file.name if is_in_series or is_named_in_code else plain_names[file.name]
        renamed[name] = file._replace(name=name)
    return list(renamed.values())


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
    if any(len(set(map(_content, members))) > 1 for members in groups.values()):
        return entries
    return [replace(members[0], author=str(name), handles=()) for name, members in groups.items()]


def _content(entry: Entry) -> str | None:
    """A value that is equal for two entries with the same files, or with the same error."""
    return content_hash(entry.path, list_folder(entry.path)) if entry.path else entry.error


def _told_apart(entries: list[Entry]) -> Iterable[Entry]:
    """The entries, with a number added to the name of each author who has a namesake."""
    names = Counter(entry.author.casefold() for entry in entries)
    for ordinal, entry in enumerate(entries, 1):
        if names[entry.author.casefold()] > 1:
            values = (entry.id or "", *(handle.partition(":")[2] for handle in entry.handles))
            number = next((value for value in values if value.isdecimal()), ordinal)
            entry = replace(entry, author=f"{entry.author} ({number})")
        yield entry
