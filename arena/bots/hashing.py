"""Hashes of stored folders: to name a copy, to notice that it has changed, and to compare code."""

import os
import re
import stat
import time
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path, PurePath

from arena.bots.unpack.file_kinds import MANIFEST, is_program
from arena.bots.unpack.files import is_desktop_litter
from arena.bots.unpack.tidy import is_source
from arena.bots.unpack.trees import disk_file

Listing = list[tuple[str, os.stat_result]]
"""The path and the status of each file under a folder."""

_OTHER_CODE = (".rs", ".go", ".ts", ".cs", ".kt", ".scala", ".hs", ".ml", ".hpp", ".swift", ".jar")
_IMPORT = re.compile(rb"\b(import|require|include)\b")


def list_folder(folder: Path) -> Listing:
    """Everything under `folder` that is not a folder, sorted by name. Links are not followed."""
    listing = []
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(f"{prefix}{entry.name}/")
                else:
                    listing.append((prefix + entry.name, entry.stat(follow_symlinks=False)))
    # Leave out the files that Finder adds, or looking at a copy would count as altering it. But if
    # there are no others, they are the bot.
    kept = [
        (name, status) for name, status in listing if not is_desktop_litter(name.rpartition("/")[2])
    ]
    return sorted(kept or listing, key=lambda pair: pair[0])


def content_hash(folder: Path, listing: Listing) -> str:
    """The hash of the names and contents. It names stored bots, so it must never change."""
    hasher = sha256()
    for name, status in listing:
        hasher.update(b"%b\0%d\0" % (os.fsencode(name), status.st_size))
        if stat.S_ISREG(status.st_mode):
            for chunk in disk_file(folder / name, name).chunks():
                hasher.update(chunk)
        elif stat.S_ISLNK(status.st_mode):
            hasher.update(b"link\0" + os.fsencode((folder / name).readlink()))
        else:
            hasher.update(b"special\0")
    return hasher.hexdigest()[:32]


def build_hash(folder: Path, listing: Listing) -> str:
    """The hash of a build. It also covers which files can be run, since the build decided that."""
    modes = bytes(bool(status.st_mode & stat.S_IXUSR) for _, status in listing)
    return sha256(content_hash(folder, listing).encode() + modes).hexdigest()[:32]


def stamp(listing: Listing) -> bytes | None:
    """A cheap value that changes when any file does.

    None if a file changed so lately that the file system might give the next change the same time.
    """
    newest = max((status.st_ctime_ns for _, status in listing), default=0)
    has_fractions = newest % 10**9 != 0
    tick = 0.02 if has_fractions else 2  # In seconds. Some file systems count in steps of two.
    if abs(time.time() - newest / 1e9) < tick:
        return None
    facts = [
        (name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for name, status in listing
    ]
    return sha256(ascii(facts).encode()).digest()


def code_hash(files: Iterable[tuple[str, bytes]]) -> str:
    """The hash of the code alone: not of file names, blank lines, the manifest or other files."""
    everything = dict(files)
    code = {
        name: data
        for name, data in everything.items()
        if name != MANIFEST and (is_source(name) or name.endswith(_OTHER_CODE) or is_program(data))
    } or everything
    # Renaming a helper changes the code that uses it, so helpers' names are left out.
    stems = {os.fsencode(PurePath(name).stem) for name in code}
    imports = (line for data in code.values() for line in data.splitlines() if _IMPORT.search(line))
    imported = stems.intersection(word for line in imports for word in re.findall(rb"\w+", line))
    helpers = imported if len(code) > 1 else set()
    hashes = []
    for data in code.values():
        if lines := [_without(helpers, line) for line in data.splitlines() if line.strip()]:
            hashes.append(sha256(b"\n".join(lines)).digest())
    return sha256(b"".join(sorted(hashes))).hexdigest()[:32]


def _without(helpers: set[bytes], line: bytes) -> bytes:
    """The line without the names of helpers where it imports them or reaches into them."""
    if not helpers:
        return line.rstrip()
    name = rb"\b\w++" if _IMPORT.search(line) else rb"\b\w++(?=\.\w)"
    return re.sub(name, lambda word: b"" if word[0] in helpers else word[0], line.rstrip())
