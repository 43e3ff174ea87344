"""Starts a bot's command under its caps, and ends it with everything it started."""

import itertools
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.model.limits import Caps
from arena.sandbox import installations, janitor, seccomp, traces
from arena.sandbox.bubblewrap import (
    AGENT,
    LINKS,
    SCRATCH,
    SOCKETS,
    UIDS_FOR_EACH_PROCESS,
    Sandbox,
    links_to,
    mounts,
    seal,
)
from arena.sandbox.library import library
from arena.sandbox.loopback import Loopback
from arena.sandbox.output import BEGIN, Output
from arena.sandbox.terminal import Terminal
from arena.units import GB
from protocol import kaggle_folder

_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA", "RAYON")
"""The libraries that are told, by NAME_NUM_THREADS, how many cores the table has."""
_OPEN_FILES = 1024
_serials = itertools.count()
_live_serials: set[int] = set()


def _new_serial() -> int:
    """A number for a process, whose user no live one has, unless all the users are taken.

    Otherwise a bot that is started again and again would come to share its rival's process limit.
    """
    taken = {serial % UIDS_FOR_EACH_PROCESS for serial in _live_serials.copy()}
    serial = next(_serials)
    while serial % UIDS_FOR_EACH_PROCESS in taken and len(taken) < UIDS_FOR_EACH_PROCESS:
        serial = next(_serials)
    _live_serials.add(serial)
    return serial


def _allow_reopening(read: Sequence[int], written: Sequence[int]) -> None:
    """Let a command that runs as another user open these pipes by names such as /dev/stdin."""
    for descriptors, mode in ((read, 0o644), (written, 0o622)):
        for descriptor in descriptors:
            if stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                os.fchmod(descriptor, mode)


class Process:
    """One confined command. What it prints is kept in `output`, or shown if in the foreground.

    It is made in two steps, because the bot's socket must be in `sockets` before it starts.
    """

    def __init__(self, sandbox: Sandbox, caps: Caps, foreground: bool = False) -> None:
        self._sandbox = sandbox
        self._caps = caps
        self.foreground = foreground
        self._serial = _new_serial()
        self._home = janitor.folder() / str(self._serial)
        self.sockets = self._home / "sockets"
        self.sockets.mkdir(parents=True)
        self.sockets.chmod(0o755)
        self.sockets_inside = SOCKETS if sandbox.active else self.sockets
        self.output = Output()
        self._given_descriptors = ExitStack()
        """Closes this process's copies of the descriptors that the command is given."""
        self._given_descriptors.callback(os.close, self.output.sink)
        self._child: subprocess.Popen[bytes] | None = None
        self._terminal: Terminal | None = None
        self._loopback: Loopback | None = None
        self._streams = self._standard_streams()
        self.pid = 0

    def open_log(self) -> int:
        """A new descriptor that writes where the command's standard error will. Close it."""
        return os.dup(self._streams[2])

    def open_loopback(self) -> Loopback:
        """A port on the command's loopback, at which the caller will listen."""
        self._loopback = Loopback(in_sandbox=self._sandbox.active)
        if self._loopback.inner_end:
            self._given_descriptors.enter_context(self._loopback.inner_end)
        return self._loopback

    def start(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str] | None = None,
        pipes: tuple[int, int] | None = None,
        writable: bool = False,
        is_agent: bool = False,
    ) -> None:
        """Run `command` in `folder`, which in a sandbox is read-only unless `writable`.

        `variables` are added to its environment. `pipes` are its standard input and output, where
        those carry messages. A Kaggle agent gets an empty folder, to which it copies its files.
        """
        if is_agent:
            variables = {**(variables or {}), kaggle_folder.VARIABLE: str(self._agents_folder())}
        arguments = list(command)
        programs = installations.programs(arguments)
        if programs and arguments[0] != "sh":
            arguments[0] = str(self._reachable(programs[0]))
        arguments = ["/bin/sh", "-c", self._script_that_sets_caps(), "bot", *arguments]
        with self._given_descriptors:
            stdin, stdout, stderr = self._streams
            stdin, stdout = pipes or (stdin, stdout)
            passed: list[int] = []
            if self._sandbox.active:
                traces.reset_device_times()
                _allow_reopening(read=pipes[:1] if pipes else (), written=(stdout, stderr))
                options = [*mounts(self._sandbox.private, (library(),), tuple(programs))]
                options += links_to(programs)
                options += seal(folder, writable, self.sockets)
                if rules := seccomp.program():
                    passed.append(self._pipe_holding(rules))
                    options += ["--seccomp", str(passed[0])]
                if self._loopback and self._loopback.inner_end:
                    passed.append(self._loopback.inner_end.fileno())
                    arguments = [*self._loopback.prefix(), *arguments]
                prefix = self._sandbox.prefix(options, self._serial, self._caps.scratch, is_agent)
                arguments = [*prefix, *arguments]
            self._child = subprocess.Popen(
                arguments,
                cwd=folder,
                env={**self._environment(programs), **(variables or {})},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=passed,
                start_new_session=True,
            )
            self.pid = self._child.pid

    def _agents_folder(self) -> Path:
        if self._sandbox.active:
            return AGENT
        folder = self._home / "agent"
        folder.mkdir()
        return folder

    def _standard_streams(self) -> tuple[int, int, int]:
        if not self.foreground:
            return subprocess.DEVNULL, self.output.sink, self.output.sink
        self._terminal = Terminal()
        for descriptor in self._terminal.streams:
            self._given_descriptors.callback(os.close, descriptor)
        return self._terminal.streams

    def _reachable(self, program: Path) -> Path:
        """The path by which the command can run `program`.

        Any but a system program gets its real path, since the sandbox may not show the link to it.
        If the link has another name, that may matter to the program, so it gets a new link.
        """
        in_system = str(program.parent) in installations.SYSTEM_PATH
        direct = not self._sandbox.active or (in_system and program.resolve().parts[1] == "usr")
        if direct:
            return program
        real = program.resolve()
        return real if real.name == program.name else LINKS / program.name

    def _pipe_holding(self, data: bytes) -> int:
        """A descriptor from which `data` can be read."""
        source, sink = os.pipe()
        self._given_descriptors.callback(os.close, source)
        os.write(sink, data)
        os.close(sink)
        return source

    def _script_that_sets_caps(self) -> str:
        """A shell script that sets the kernel's limits, and then runs its arguments."""
        caps = self._caps
        # The meter enforces the memory limit. This backstop leaves room for what runtimes
        # reserve and never touch. A limit on address space would stop Node and the JVM.
        backstop = 2 * caps.memory + GB
        limits = [
            "-c 0",  # No core dumps.
            f"-n {_OPEN_FILES}",
            f"-d {backstop // 1024}",  # Data, in kilobytes.
            f"-f {caps.scratch // 512}",  # The size of a file, in blocks.
        ]
        if self._sandbox.active:
            # Outside a sandbox this would count all of the organiser's processes. It is -u to
            # bash, and -p to dash.
            limits.append(f"-u {caps.tasks} || ulimit -p {caps.tasks}")
        begin = ":" if self.foreground else BEGIN
        return f'{{ ulimit {"; ulimit ".join(limits)}; }} 2>/dev/null; {begin}; exec "$@"'

    def _environment(self, programs: list[Path]) -> dict[str, str]:
        """All the variables that it gets. None of the organiser's is passed on."""
        scratch = SCRATCH
        if not self._sandbox.active:
            scratch = self._home / "scratch"
            scratch.mkdir()
        folders = [
            Path(sys.executable).parent,
            *(self._reachable(path).parent for path in programs),
        ]
        extra = [path for path in installations.libraries() if not path.is_relative_to(sys.prefix)]
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
        return {
            "PATH": os.pathsep.join(map(str, [*folders, *installations.SYSTEM_PATH])),
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "USER": "bot",
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(map(str, [library(), *extra])),
            "PYTHONHASHSEED": "0",
            "PYTHONUNBUFFERED": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            janitor.MARK: str(self._home),
        } | {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_SETTINGS}

    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    def wait(self, seconds: float) -> int | None:
        """Its exit code, if it ends in that time."""
        deadline = time.monotonic() + seconds
        while self.exit_code() is None and time.monotonic() < deadline:
            time.sleep(0.005)
        return self.exit_code()

    def ending(self) -> str:
        """How it ended, to follow "It ..."."""
        code = self.exit_code() or 0
        number = -code if code < 0 else code - 128  # bubblewrap reports signals as a shell does.
        if number in signal.valid_signals():
            return f"was ended by a signal ({signal.strsignal(number)})"
        return f"ended with exit status {code}"

    def interrupt(self) -> None:
        """Pass Ctrl-C on to the bot itself, which makes Python show where it was."""
        import psutil

        with suppress(psutil.Error):
            root = psutil.Process(self.pid)
            for process in (root, *root.children(recursive=True)):
                if process.name() != "bwrap":
                    process.send_signal(signal.SIGINT)
            psutil.wait_procs([root], timeout=1)

    def kill(self) -> None:
        """End it with everything that it started, and remove its temporary files."""
        self._given_descriptors.close()
        if child := self._child:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            if not self._sandbox.active:
                janitor.sweep(self._home)
            with suppress(ChildProcessError):
                while True:  # Orphans that this process has adopted.
                    os.waitpid(-child.pid, 0)
            self.output.wait(1)
        if self._terminal:
            self._terminal.close()
            self._terminal = None
        _live_serials.discard(self._serial)
        shutil.rmtree(self._home, ignore_errors=True)
