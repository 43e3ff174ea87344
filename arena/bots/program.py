"""A bot that is ready to run, and the build that makes it so."""

import re
import shutil
import stat
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from arena.bots.command import first_line, is_file, resolve
from arena.bots.copies import BotCopies
from arena.bots.installed import installed_languages
from arena.bots.manifest import Manifest, Transport, read_manifest
from arena.bots.products import ready_for_build
from arena.bots.unpack.file_kinds import LINUX_PROGRAM, MACOS_PROGRAM
from arena.bots.unpack.kaggle_agent import ADAPTER
from arena.bots.unpack.trees import show_path
from arena.errors import BotError, DamagedCopyError
from arena.model.limits import BUILD_CAPS, BUILD_TIME
from arena.sandbox import janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.installations import find_program
from arena.sandbox.meter import open_meter
from arena.sandbox.output import last_lines
from arena.sandbox.process import Process
from arena.text import decode_text
from arena.units import show_duration, show_size

_FOREIGN_PROGRAMS = {b"MZ": "Windows"} | (
    {LINUX_PROGRAM: "Linux"} if sys.platform == "darwin" else {MACOS_PROGRAM: "macOS"}
)
"""By its first bytes: the other system for which a program was compiled."""
_NOT_FOUND = re.compile(
    r"^  (?:bot|sh|make\S*): (?:.*: )?([\w+-]+): (?:(?:command )?not found|No such file.*)$",
    re.MULTILINE,
)
"""What a shell, or make, prints of a program that is not installed."""
_BLOCK = 4096
"""What even an empty file is taken to occupy."""
_LINES_OF_A_FAILED_BUILD = 40


@dataclass(frozen=True)
class Program:
    """The command that starts a bot, and the folder to run it in."""

    folder: Path
    run: tuple[str, ...]
    transport: Transport

    @property
    def is_agent(self) -> bool:
        """Whether it is a Kaggle agent, which the adapter runs."""
        return self.run[1 : len(ADAPTER)] == ADAPTER[1:]

    def as_line_bot(self) -> "Program":
        """The same bot for a game program. One that only looks like an agent gets no adapter."""
        run = (self.run[0], *self.run[len(ADAPTER) :]) if self.is_agent else self.run
        return Program(self.folder, run, Transport.LINES)


def prepare(copies: BotCopies, digest: str, sandbox: Sandbox) -> Program:
    """The bot with this digest, built unless it has been.

    Raises BotError if it cannot run, and DamagedCopyError if the stored copy is not what was sent.
    """
    copies.verify(digest)
    folder = copies.source(digest)
    manifest = _manifest_of_copy(folder)
    if manifest.build:
        if not copies.holds_build(digest):
            _make_build(copies, digest, manifest, sandbox)
        folder = copies.built(digest)
    if not sandbox.active:
        folder = working_copy(folder)
    run = resolve(manifest.run, folder)
    _check_runnable(run[0], folder, manifest)
    return Program(folder, tuple(run), manifest.transport)


@lru_cache(maxsize=512)
def _manifest_of_copy(folder: Path) -> Manifest:
    """The manifest of a stored copy, which cannot change. Working it out may read all its files."""
    return read_manifest(folder)


def _check_runnable(program: str, folder: Path, manifest: Manifest) -> None:
    """Raise BotError if the first word of a bot's command cannot be run on this machine."""
    name = show_path(program)
    exists = is_file(folder / program) if "/" in program else shutil.which(program)
    if not exists:
        raise BotError(
            f"It is run with {name}, which is not among its files, and which the machine that runs"
            f" it does not have. Check any `run` in its {manifest.filename}. {_other_languages()}"
        )
    for mark, system in _FOREIGN_PROGRAMS.items():
        if program.startswith("./") and first_line(folder / program).startswith(mark):
            raise BotError(
                f"{name} was compiled for {system}, and cannot run here. Submit its source code."
            )


def working_copy(folder: Path) -> Path:
    """This process's own copy of a bot. With no sandbox, it could write to the stored one."""
    copies = BotCopies(janitor.working_folder())
    path = copies.root / folder.name
    if not path.is_dir():
        with copies.draft(folder) as draft, suppress(OSError):  # Another thread may be first.
            draft.rename(path)
    return path


def _make_build(copies: BotCopies, digest: str, manifest: Manifest, sandbox: Sandbox) -> None:
    """Build the bot for the first time, or again because its build is damaged or has no hash."""
    recorded = copies.recorded_build_hash(digest) is not None
    # An older league may hold a build with no hash. It is used if no new one can be made.
    unchecked = not recorded and copies.built(digest).is_dir()
    try:
        with copies.build_lock():
            if copies.holds_build(digest):
                return
            try:
                with copies.draft(copies.source(digest)) as draft:
                    _build(manifest, draft, sandbox)
                    copies.publish_build(draft, digest)
            except BotError as error:
                if recorded:
                    raise DamagedCopyError(
                        "The arena's build of a bot was damaged, which is not the bot's fault, and"
                        f" could not be made again. Check that its tools are installed. {error}"
                    ) from None
                if not unchecked:
                    raise
                copies.record_build(digest)
    except OSError:  # The league is read-only.
        if not unchecked:
            raise


def _build(manifest: Manifest, folder: Path, sandbox: Sandbox) -> None:
    """Run the build in `folder`. Raises BotError if it fails."""
    command = manifest.build
    if manifest.language and not find_program(manifest.language.program):
        raise BotError(
            f"It is written in {manifest.language.name}, but the machine that runs it does not have"
            f" the compiler, {manifest.language.program}. {_other_languages()}"
        )
    for name, name_to_compile in manifest.names_to_compile.items():
        # Compilers insist on UTF-8, and some on a file's name.
        text = decode_text((folder / name).read_bytes())
        (folder / name).rename(folder / name_to_compile).write_text(text, "utf-8")
    ready_for_build(folder, command)
    # The build may run as another user. The folder above keeps everyone else out.
    for path in (folder, *folder.rglob("*")):
        executable = path.stat().st_mode & stat.S_IXUSR
        path.chmod(0o777 if executable else 0o666)
    process = Process(sandbox, BUILD_CAPS)
    try:
        process.start(resolve(command, folder), folder, writable=True)
        problem = _watch(process, folder)
    finally:
        process.kill()
    if problem:
        tail = last_lines(process.output.data(), _LINES_OF_A_FAILED_BUILD)
        if missing := _NOT_FOUND.search(tail):
            raise BotError(
                f"Its build needs {missing[1]}, which the machine that runs it does not have."
                f" {_other_languages()}{tail}"
            )
        raise BotError(f"Its build {problem}.{tail}")


def _other_languages() -> str:
    return f"Ask the organiser for it, or use one of: {', '.join(installed_languages())}."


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
        return sum(max(path.lstat().st_size, _BLOCK) for path in folder.rglob("*"))
    except FileNotFoundError:
        return 0  # The build has just removed a file. The next check will count again.
