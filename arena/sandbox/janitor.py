"""Removes a process's bots and temporary files when it ends, even by `kill -9`.

The janitor is a process in a session of its own that waits for a pipe to close.
"""

import atexit
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

MARK = "ARENA_PROCESS"
"""An environment variable that a bot's processes inherit. Its value is a temporary folder."""

_LONGEST_ROOT = 60  # A socket's path holds 107 bytes at most.
_on_duty: list[subprocess.Popen[bytes]] = []


def python_command(module: str) -> list[str]:
    """Runs `module.main()`. A league's own random.py or protocol.py must not be importable."""
    root = str(Path(__file__).resolve().parents[2])
    # What is loaded is never searched for garbage: not while it loads, nor after each match.
    load = f"gc.disable(); from {module} import main; gc.freeze(); gc.enable()"
    code = f"import gc, sys; sys.path.append({root!r}); {load}; main()"
    return [sys.executable, "-P", "-c", code]


@cache
def folder() -> Path:
    """This process's private temporary folder."""
    # Not tempfile's choice, which on a full disk would hide the cause, or be the league.
    root = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    usable = len(os.fsencode(root)) <= _LONGEST_ROOT and os.access(root, os.W_OK)
    path = Path(root if usable else "/tmp").resolve() / f"arena-{os.urandom(5).hex()}"
    janitor = subprocess.Popen(
        python_command(__name__),
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        cwd="/",
    )
    _on_duty.append(janitor)
    # Told before the folder exists, since this process may end at any moment. And told by the
    # pipe, since other users can read a command line, and could take the name first.
    assert janitor.stdin
    janitor.stdin.write(os.fsencode(path))
    path.mkdir(0o700)
    return path


def working_folder() -> Path:
    """Where this process keeps the copies that bots run from when there is no sandbox."""
    return folder() / "working"


@atexit.register
def finish() -> None:
    """Have the janitor clean up now, and wait for it. The process must then end."""
    while _on_duty:
        _on_duty.pop().communicate()


def sweep(mark: Path) -> None:
    """Kill every process whose mark is `mark` or lies inside it, along with its group."""
    import psutil

    for _ in range(100):
        found = [
            process
            for process in psutil.process_iter(["environ"])
            if Path((process.info["environ"] or {}).get(MARK, "")).is_relative_to(mark)
        ]
        if not found:
            return
        for process in found:
            with suppress(OSError):
                os.killpg(os.getpgid(process.pid), signal.SIGKILL)
        psutil.wait_procs(found, timeout=0.05)


def main() -> None:
    import psutil  # noqa: F401 (now, so that nobody waits for it at the end)

    if told := sys.stdin.buffer.read():
        path = Path(os.fsdecode(told))
        sweep(path)
        shutil.rmtree(path, ignore_errors=True)
