"""A bot that is ready to run, and the build that makes it so."""

import fcntl
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from arena.bots.command import resolve
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from arena.errors import ArenaError, BotError
from arena.model.limits import BUILD_CAPS, BUILD_TIME
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.meter import open_meter
from arena.sandbox.output import last_lines
from arena.sandbox.process import Process
from arena.units import show_duration, show_size


@dataclass(frozen=True)
class Program:
    folder: Path
    run: tuple[str, ...]
    stdio: bool


def prepare(copies: BotCopies, digest: str, sandbox: Sandbox) -> Program:
    """The bot with this digest, built unless it has been. Raises BotError if it cannot run."""
    folder = copies.source(digest)
    if not folder.is_dir():
        raise ArenaError(f"The arena's copy of a bot is missing from {folder}. Submit it again.")
    manifest = read_manifest(folder)
    if manifest.build:
        with (copies.root / "build.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not copies.built(digest).is_dir():
                with copies.draft(folder) as draft:
                    _build(manifest.build, draft, sandbox)
                    copies.publish(draft, copies.built(digest))
        folder = copies.built(digest)
    run = resolve(manifest.run, folder)
    first = run[0]
    if not (shutil.which(first) if "/" not in first else (folder / first).is_file()):
        raise BotError(f"It is run with {first}, which is not among its files, nor installed here.")
    return Program(folder, tuple(run), manifest.stdio)


def _build(command: tuple[str, ...], folder: Path, sandbox: Sandbox) -> None:
    # The build may run as another user. The folder above keeps everyone else out.
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o777 if path.stat().st_mode & 0o100 else 0o666)
    process = Process(sandbox, BUILD_CAPS)
    try:
        process.start(resolve(command, folder), folder, writable=True)
        problem = _watch(process, folder)
    finally:
        process.kill()
    if problem:
        raise BotError(f"Its build {problem}.{last_lines(process.output.data(), 40)}")


def _watch(process: Process, folder: Path) -> str:
    """Wait for the build, and say what went wrong with it, if anything did."""
    meter = open_meter(process.pid)
    deadline = time.monotonic() + BUILD_TIME
    while True:
        code = process.exit_code()
        usage = meter.usage()
        if _size(folder) > BUILD_CAPS.scratch:
            return f"wrote more than {show_size(BUILD_CAPS.scratch)}"
        if code is not None:
            return process.ending() if code else ""
        if meter.exceeds(usage, BUILD_CAPS.memory) or usage.tasks > 2 * BUILD_CAPS.tasks:
            return f"used more than {show_size(BUILD_CAPS.memory)} or too many processes"
        if time.monotonic() > deadline:
            return f"took more than {show_duration(BUILD_TIME)}"
        time.sleep(0.05)


def _size(folder: Path) -> int:
    try:
        return sum(max(path.lstat().st_size, 4096) for path in folder.rglob("*"))
    except FileNotFoundError:
        return 0  # The build removed a file under our eyes; the next look will do.
