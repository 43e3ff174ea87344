"""Removes a process's bots and temporary files when it ends, even by `kill -9`.

The janitor is a process in a session of its own that waits for its input to close.
"""

import atexit
import os
import shutil
import signal
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.sandbox.child_process import ChildProcess

MARK = "ARENA_PROCESS"
"""An environment variable that a bot's processes inherit. Its value is a temporary folder."""

_LONGEST_ROOT = 60  # A socket's path holds 107 bytes at most.
_MOST_SWEEPS = 100  # A process may fork while it is being killed, so one sweep is not enough.
_on_duty: list[ChildProcess] = []


@cache
def folder() -> Path:
    """This process's private temporary folder. The first call makes it, and starts the janitor."""
    # On a full disk, `tempfile` would hide the cause, or fall back on the league's own folder.
    root = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    usable = len(os.fsencode(root)) <= _LONGEST_ROOT and os.access(root, os.W_OK)
    path = Path(root if usable else "/tmp").resolve() / f"arena-{os.urandom(5).hex()}"
    janitor = ChildProcess(__name__, own_session=True, silent=True, folder="/")
    _on_duty.append(janitor)
    # The janitor learns the path before the folder exists, since this process may end at any
    # moment. The path is not an argument: other users could read that, and make the folder first.
    janitor.write(os.fsencode(path))
    path.mkdir(0o700)
    return path


def working_folder() -> Path:
    """Where this process keeps the copies that bots run from when there is no sandbox."""
    return folder() / "working"


@atexit.register
def finish() -> None:
    """Have the janitor clean up now, and wait for it. The process must then end."""
    while _on_duty:
        _on_duty.pop().close(kill_after=None)


def sweep(mark: Path) -> None:
    """Kill every process whose mark is `mark` or lies inside it, along with its group."""
    import psutil

    for _ in range(_MOST_SWEEPS):
        marked = [
            process
            for process in psutil.process_iter(["environ"])
            if Path((process.info["environ"] or {}).get(MARK, "")).is_relative_to(mark)
        ]
        if not marked:
            return
        for process in marked:
            with suppress(OSError):
                os.killpg(os.getpgid(process.pid), signal.SIGKILL)
        psutil.wait_procs(marked, timeout=0.05)


def main() -> None:
    """The janitor: read the folder's path until the input closes, and then clean up."""
    import psutil  # noqa: F401 (now, so that nobody waits for it at the end)

    if encoded_path := sys.stdin.buffer.read():
        path = Path(os.fsdecode(encoded_path))
        sweep(path)
        shutil.rmtree(path, ignore_errors=True)
