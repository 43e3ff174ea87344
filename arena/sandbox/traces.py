"""Wipes out traces that a bot could leave on the machine, as notes for its next leg.

The system-call filter in `seccomp.py` denies the other ways that are known.
"""

import os
from contextlib import suppress
from pathlib import Path

_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
"""The machine's own files in /dev that bubblewrap shows to every bot."""


def reset_device_times() -> None:
    """Set the shared devices' times to now. Any bot may do the same, at a moment of its choice."""
    for name in _DEVICES:
        with suppress(OSError):  # Then a bot cannot set them either.
            os.utime(f"/dev/{name}")


def load_into_cache(folder: Path) -> None:
    """Have the kernel cache all of a bot's files, so that it cannot tell which it has read before.

    The filter keeps the bot from dropping them again.
    """
    with Path(os.devnull).open("wb") as nowhere:
        for path in folder.rglob("*"):
            if not path.is_symlink() and path.is_file():
                with path.open("rb", buffering=0) as file:
                    while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
                        pass
