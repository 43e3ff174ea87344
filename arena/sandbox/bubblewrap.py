"""The bubblewrap command that shows a bot only what it needs."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from arena.sandbox import installations, janitor

BOT = Path("/bot")
SCRATCH = Path("/tmp")
SOCKETS = Path("/run/arena")
LINKS = Path("/programs")
AGENT = Path("/kaggle_simulations/agent")
"""Where Kaggle's agents look for their own files."""

_WRITABLE = (SCRATCH, Path("/dev/shm"))
_NOBODY = "65534"
_FIRST_UID = 0x4000_0000
"""Bots that run as users of their own get numbers from here on, far above any real user's."""
UIDS_FOR_EACH_PROCESS = 128


class Isolation(StrEnum):
    """The kinds of sandbox."""

    OWN_USER = "own user"
    """For root: each bot runs as a user of its own, so its process limit is its own too."""
    USER_NAMESPACE = "user namespace"
    """For an ordinary user: each bot runs as nobody, in a user namespace of its own."""
    NONE = "none"


@dataclass(frozen=True)
class Sandbox:
    """How bots are kept apart from this machine, if they are."""

    isolation: Isolation
    private: tuple[Path, ...] = ()
    """Folders to hide even where they lie inside a visible one, as /usr/src/app does."""

    @property
    def active(self) -> bool:
        return self.isolation is not Isolation.NONE

    def prefix(
        self, options: list[str], serial: int, scratch: int, is_agent: bool = False
    ) -> list[str]:
        """The arguments to put before a bot's own command.

        `options` are passed on to bubblewrap, `serial` tells this process's bots apart, and
        `scratch` is the size of each writable folder, in bytes. A Kaggle agent gets one more.
        """
        writable = (*_WRITABLE, AGENT) if is_agent else _WRITABLE
        arguments = self._with_scratch(shutil.which("bwrap") or "bwrap", writable, scratch)
        if not is_agent:
            arguments += ["--symlink", str(BOT), str(AGENT)]
        arguments += ["--die-with-parent", "--hostname", "arena"]
        arguments += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
        arguments += [*options, "--chdir", str(BOT), "--cap-drop", "ALL"]
        if self.isolation is Isolation.USER_NAMESPACE:
            return [*arguments, "--unshare-user", "--uid", _NOBODY, "--gid", _NOBODY, "--"]
        uid = _FIRST_UID + os.getpid() * UIDS_FOR_EACH_PROCESS + serial % UIDS_FOR_EACH_PROCESS
        # `setpriv` needs these to become that user, and drops them as it does.
        for capability in ("CAP_SETUID", "CAP_SETGID"):
            arguments += ["--cap-add", capability]
        drop = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--inh-caps=-all"]
        return [*arguments, "--", "setpriv", *drop, "--"]

    def _with_scratch(self, bubblewrap: str, folders: tuple[Path, ...], size: int) -> list[str]:
        """The start of the command: bubblewrap, and writable folders that hold `size` bytes."""
        arguments = [bubblewrap, "--proc", "/proc", "--dev", "/dev", "--dir", str(AGENT.parent)]
        if _has_size_option(bubblewrap):
            for folder in folders:
                arguments += ["--perms", "1777", "--size", str(size), "--tmpfs", str(folder)]
            return arguments
        # Without that option, they are mounted first, in a namespace that ends with the bot.
        unshare = [_system_program("unshare"), "--mount"]
        if self.isolation is Isolation.USER_NAMESPACE:
            unshare += ["--user", "--map-root-user"]
        mount = [_system_program("mount"), "-n", "-t", "tmpfs", "-o", f"size={size},mode=1777"]
        script = ""
        for folder in folders:
            mount_point = janitor.folder() / "scratch" / folder.name
            mount_point.mkdir(parents=True, exist_ok=True)
            script += f"{shlex.join([*mount, 'tmpfs', str(mount_point)])} && "
            arguments += ["--bind", str(mount_point), str(folder)]
        return [*unshare, "/bin/sh", "-c", f'{script}exec "$@"', "sh", *arguments]


@cache
def _has_size_option(bubblewrap: str) -> bool:
    """Whether it takes `--size`, which came in version 0.7.0. Ubuntu 22.04 has 0.6.1."""
    trial = [bubblewrap, "--size", "4096", "--tmpfs", "/tmp", "--version"]
    return subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def _system_program(name: str) -> str:
    return shutil.which(name, path=os.pathsep.join(installations.SYSTEM_PATH)) or name


@cache
def mounts(
    private: tuple[Path, ...], visible: tuple[Path, ...], programs: tuple[Path, ...]
) -> tuple[str, ...]:
    """Arguments that show the programs and libraries, and hide the private folders in them."""
    hidden = [path for path in (*private, Path.home()) if path != Path("/")]
    shown = {*installations.system(), *installations.python(), *visible}
    shown |= {installations.installation(program, hidden) for program in programs}
    arguments: list[str] = []
    read_only: list[str] = []
    is_shown: dict[Path, bool] = {}
    made: set[Path] = set()
    # Parents sort first. A path needs a mount only if it differs from its nearest listed parent.
    for path in sorted({*shown, *hidden}):
        inside_shown = next((is_shown[above] for above in path.parents if above in is_shown), False)
        is_shown[path] = path in shown
        if path in shown and not inside_shown:
            # Left to itself, bubblewrap would make the parents for its own user alone.
            for parent in sorted(set(path.parents[:-1]) - made):
                arguments += ["--dir", str(parent)]
                made.add(parent)
            # A link, such as /bin on most systems, costs much less than a mount.
            real = path.resolve()
            if path.is_symlink() and shown.intersection((real, *real.parents)) - {path}:
                arguments += ["--symlink", str(real), str(path)]
            else:
                arguments += ["--ro-bind", str(path), str(path)]
        elif path not in shown and inside_shown and path.is_dir():
            arguments += ["--tmpfs", str(path)]
            read_only += ["--remount-ro", str(path)]
    return (*arguments, *read_only)


def links_to(programs: Iterable[Path]) -> list[str]:
    """Arguments that make a link in LINKS for each program that is not called as its file is."""
    targets = {program.name: program.resolve() for program in programs}
    arguments = []
    for name, real in targets.items():
        if real.name != name:
            arguments += ["--dir", str(LINKS), "--symlink", str(real), str(LINKS / name)]
    return arguments


def seal(folder: Path, writable: bool, sockets: Path) -> list[str]:
    """The last mounts: the bot's own folder and its socket, then the rest made read-only."""
    arguments = ["--bind" if writable else "--ro-bind", str(folder), str(BOT)]
    arguments += ["--dir", str(SOCKETS.parent), "--ro-bind", str(sockets), str(SOCKETS)]
    for mount in ("/proc", "/dev", "/"):
        arguments += ["--remount-ro", mount]
    return arguments
