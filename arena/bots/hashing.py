"""Hashes of stored folders: to name a copy, to notice that it has changed, and to compare code."""

import os
import re
import stat
import time
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path, PurePath

from arena.bots.unpack.files import is_desktop_litter
from arena.bots.unpack.main_script import MANIFEST, is_program
from arena.bots.unpack.tidy import is_source
from arena.bots.unpack.trees import disk_file

Listing = list[tuple[str, os.stat_result]]

_OTHER_CODE = (".rs", ".go", ".ts", ".cs", ".kt", ".scala", ".hs", ".ml", ".hpp", ".swift", ".jar")
_IMPORT = re.compile(rb"\b(import|require|include)\b")


def list_folder(folder: Path) -> Listing:
    """Everything under `folder` that is not a folder, sorted by name. Links are not followed."""
    found, waiting = [], [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(f"{prefix}{entry.name}/")
                else:
                    found.append((prefix + entry.name, entry.stat(follow_symlinks=False)))
    # Looking at a folder in Finder must not damage it. A bot's only file is never litter.
    kept = [pair for pair in found if not is_desktop_litter(pair[0].rpartition("/")[2])]
    return sorted(kept or found, key=lambda pair: pair[0])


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
    """It also covers which files can be run, since only the build knew that."""
    modes = bytes(bool(status.st_mode & stat.S_IXUSR) for _, status in listing)
    return sha256(content_hash(folder, listing).encode() + modes).hexdigest()[:32]


def stamp(listing: Listing) -> bytes | None:
    """A cheap value that changes when any file does.

    None if a file changed so lately that the file system might give the next change the same time.
    """
    newest = max((status.st_ctime_ns for _, status in listing), default=0)
    tick = 0.02 if newest % 10**9 else 2
    if abs(time.time() - newest / 1e9) < tick:
        return None
    facts = [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in listing]
    return sha256(ascii(facts).encode()).digest()


def code_hash(files: Iterable[tuple[str, bytes]]) -> str:
    """The hash of the code alone: not of file names, blank lines, the manifest or other files."""
    everything = dict(files)
    code = {
        name: data
        for name, data in everything.items()
        if name != MANIFEST and (is_source(name) or name.endswith(_OTHER_CODE) or is_program(data))
    } or everything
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
    return re.sub(name, lambda found: b"" if found[0] in helpers else found[0], line.rstrip())
