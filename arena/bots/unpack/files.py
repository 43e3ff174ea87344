"""Picks the files that make up a bot from a script, a folder or an archive."""

import errno
import posixpath
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.bots.unpack.archives import Budget, archive_stem, is_archive, read_archive
from arena.bots.unpack.bot_folder import bot_folder
from arena.bots.unpack.source_or_script import has_renamed_code, holds_a_bot
from arena.bots.unpack.trees import (
    MAX_DEPTH,
    ArchiveTree,
    File,
    Tree,
    disk_file,
    leads_outside,
    open_tree,
    show_path,
)
from arena.bots.unpack.true_names import (
    is_packed,
    named_by_content,
    refuse_if_not_code,
    with_added_suffixes_removed,
)
from arena.errors import BotError
from arena.units import MB, show_size

MAX_BYTES = 256 * MB
MAX_FILES = 20_000

_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_LITTER = {
    ".git",
    ".hg",
    ".svn",
    ".arena",
    ".idea",
    ".vscode",
    ".ipynb_checkpoints",
    "__pycache__",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    "__MACOSX",
}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_MOST_NAMES = 10 * MAX_FILES  # With those that are left out.
_MOST_FOLDER_LINKS = 4000
_MOST_ARCHIVES_SIDE_BY_SIDE = 4
_MOST_ARCHIVES_DEEP = 3


@contextmanager
def open_files(path: Path, most_bytes: int = MAX_BYTES) -> Iterator[list[File]]:
    """The files that make up the bot at `path`, sorted by name."""
    with explaining_os_errors(), ExitStack() as stack:
        budget = Budget(most_bytes)
        if path.is_dir() or (path.is_file() and is_packed(disk_file(path, path.name))):
            files = _tree_files(open_tree(path, budget, stack), most_bytes)
            files = _with_archives_opened(files, budget, stack, _MOST_ARCHIVES_DEEP)
            yield _inside(bot_folder(files), files)
        elif path.is_file():
            files = bounded([disk_file(path, path.name)], most_bytes)
            refuse_if_not_code(files[0])
            yield files if holds_a_bot(files) else named_by_content(files)
        else:
            raise BotError("It is neither a file nor a folder.")


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    """Turn an error about one file into a BotError, which names the file but not its folders."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE, errno.ENFILE):
            raise  # The machine is at fault.
        name = show_path(Path(str(error.filename or "It")).name)
        raise BotError(f"{name} cannot be copied: {error.strerror}.") from None


def is_desktop_litter(name: str) -> bool:
    """Whether it is a file that Finder or Explorer leaves in any folder that they show."""
    return name in _DESKTOP_LITTER or name.startswith("._")


def names_in(tree: Tree, folder: str) -> list[str]:
    """What a folder holds, without litter."""
    return sorted(
        name
        for name in tree.children(folder)
        if name not in _LITTER and not is_desktop_litter(name)
    )


def walk(tree: Tree, top: str) -> Iterator[File]:
    """The files under `top`, named from there, without litter or virtual environments."""
    folders = links = names = 0
    # Each has a folder's path in the tree, its path from `top`, and the folders that led to it.
    waiting: list[tuple[str, str, tuple[str, ...]]] = [(top, "", ())]
    while waiting:
        folder, prefix, above = waiting.pop()
        if len(above) > MAX_DEPTH:
            raise BotError(f"Its folders are nested more than {MAX_DEPTH} deep.")
        folders += 1
        names += sum(1 for _ in tree.children(folder))
        if folders > MAX_FILES or links > _MOST_FOLDER_LINKS or names > _MOST_NAMES:
            raise BotError(
                "It is too large: it has too many folders, counting a folder once for each link"
                " that leads to it. Leave out the folders and links that it does not need."
            )
        for name in names_in(tree, folder):
            path = posixpath.join(folder, name)
            target = tree.follow(path)
            if any(tree.exists(f"{target or path}/{mark}") for mark in _ENVIRONMENT_MARKS):
                continue
            if target is None or (top and not f"{target}/".startswith(f"{top}/")):
                raise BotError(leads_outside(f"The link {show_path(prefix + name)}"))
            if file := tree.file(target):
                yield file._replace(name=prefix + name)
            elif tree.is_folder(target) and target not in (*above, folder):
                if target != path:
                    links += 1
                waiting.append((target, f"{prefix}{name}/", (*above, folder)))


def bounded(unsorted: Iterable[File], most_bytes: int) -> list[File]:
    """The files, sorted by name. Raises BotError if they are none, too many or too large."""
    files = []
    size = 0
    for file in unsorted:
        files.append(file)
        size += file.size
        if size > most_bytes or len(files) > MAX_FILES:
            raise BotError(
                f"It is too large: a bot may hold {show_size(most_bytes)} in {MAX_FILES:,} files."
            )
    if not files:
        raise BotError("It holds no files, apart from caches and virtual environments.")
    return sorted(files, key=lambda file: file.name)


def _tree_files(tree: Tree, most_bytes: int) -> list[File]:
    """The files of a folder or an archive, named from the deepest folder that holds them all."""
    if tree.refused:
        raise BotError(next(iter(tree.refused.values())))
    # An archive's enclosing folder stands for the bot's own, even if it is a virtual environment.
    names = names_in(tree, "")
    enclosed = len(names) == 1 and tree.is_folder(names[0]) and tree.follow(names[0]) == names[0]
    files = bounded(walk(tree, names[0] if enclosed else ""), most_bytes)
    return _inside(posixpath.commonpath([posixpath.dirname(file.name) for file in files]), files)


def _inside(folder: str, files: list[File]) -> list[File]:
    """The files under `folder`, named from there."""
    prefix = posixpath.join(folder, "")
    return [
        file._replace(name=file.name[len(prefix) :])
        for file in files
        if file.name.startswith(prefix)
    ]


def _with_archives_opened(
    files: list[File], budget: Budget, stack: ExitStack, levels: int
) -> list[File]:
    """The files, with any archive that holds the bot replaced by its contents.

    Archives beside a script stay packed. `levels` is how many more may be opened inside one
    another.
    """
    if holds_a_bot(files):
        return with_added_suffixes_removed(files) if has_renamed_code(files) else files
    # No bot shows, so files may have been renamed. But if there is an archive with a proper name,
    # the bot is most likely in that, and a text beside it may only look like code.
    if not any(is_archive(file.name) and is_packed(file) for file in files):
        files = named_by_content(files)
    archives = [file for file in files if is_archive(file.name)]
    if not 0 < len(archives) <= _MOST_ARCHIVES_SIDE_BY_SIDE or holds_a_bot(files):
        return files
    if not levels:
        raise BotError("It has too many archives inside one another. Make one plain zip.")
    opened = {}
    for archive in archives:
        inner = _with_archives_opened(_open(archive, budget, stack), budget, stack, levels - 1)
        if holds_a_bot(inner) or len(archives) == 1:
            opened[archive.name] = inner
    by_name = {file.name: file for file in files if file.name not in opened}
    for name, inner in opened.items():
        folder = posixpath.dirname(name)
        if len(opened) > 1:
            own_folder = archive_stem(posixpath.basename(name)).strip(".") or "_"
            folder = posixpath.join(folder, own_folder)
        for file in inner:
            path = posixpath.join(folder, file.name)
            by_name[path] = file._replace(name=path)
    return bounded(by_name.values(), budget.most_bytes)


def _open(archive: File, budget: Budget, stack: ExitStack) -> list[File]:
    """The files in an archive that is itself one of a bot's files."""
    budget.unpack(archive.size)
    stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    stream.writelines(archive.chunks())
    stream.seek(0)
    try:
        tree = ArchiveTree(read_archive(stream, budget, stack), budget)
        return _tree_files(tree, budget.most_bytes)
    except BotError as error:
        raise BotError(f"{show_path(archive.name)}: {error}") from None
