"""Gives a Kaggle agent a folder of its own files in which it may write."""

import os
import shutil
from pathlib import Path

VARIABLE = "ARENA_AGENT_FOLDER"
"""Names an empty folder that the arena removes when the process ends."""
MOST_BYTES_COPIED = 32 << 20
_PAGE = 4096
"""The least room that a file takes."""


def enter_writable_folder() -> None:
    """Fill that folder from the working folder, and work there. Do nothing if there is none.

    The smallest files are copied, and so can be changed. The rest are linked, and cannot.
    """
    if VARIABLE not in os.environ:
        return
    source, target = Path.cwd(), Path(os.environ.pop(VARIABLE))
    sizes = {}
    for path in sorted(source.rglob("*")):
        if path.is_dir():
            (target / path.relative_to(source)).mkdir()
        else:
            sizes[path] = path.stat().st_size + _PAGE
    room = MOST_BYTES_COPIED
    for path in sorted(sizes, key=sizes.__getitem__):
        copy = target / path.relative_to(source)
        room -= sizes[path]
        if room >= 0:
            shutil.copyfile(path, copy)
            copy.chmod(path.stat().st_mode | 0o600)
        else:
            copy.symlink_to(path)
    os.chdir(target)
