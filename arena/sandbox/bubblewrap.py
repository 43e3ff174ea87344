"""The bubblewrap command that shows a bot only what it needs."""

import os
import shutil
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from arena.sandbox import installations

BOT = Path("/bot")
SCRATCH = Path("/tmp")
SOCKETS = Path("/run/arena")

_FIRST_UID = 0x4000_0000


class Isolation(StrEnum):
    OWN_USER = "own user"
    """For root: each bot runs as a user of its own, so its process limit is its own too."""
    USER_NAMESPACE = "user namespace"
    NONE = "none"


@dataclass(frozen=True)
class Sandbox:
    isolation: Isolation
    private: tuple[Path, ...] = ()
    """Folders to hide even where they lie inside a visible one, as /usr/src/app does."""

    @property
    def active(self) -> bool:
        return self.isolation is not Isolation.NONE

    def prefix(self, options: list[str], serial: int) -> list[str]:
        """The arguments to put before a bot's own. `serial` tells this process's bots apart."""
        arguments = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--hostname", "arena"]
        arguments += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
        arguments += [*options, "--chdir", str(BOT), "--cap-drop", "ALL"]
        if self.isolation is Isolation.USER_NAMESPACE:
            return [*arguments, "--unshare-user", "--uid", "65534", "--gid", "65534", "--"]
        uid = _FIRST_UID + os.getpid() * 128 + serial % 128
        for capability in ("CAP_SETUID", "CAP_SETGID"):
            arguments += ["--cap-add", capability]
        drop = [f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--inh-caps=-all"]
        return [*arguments, "--", "setpriv", *drop, "--"]


@cache
def mounts(
    private: tuple[Path, ...], visible: tuple[Path, ...], programs: tuple[Path, ...], scratch: int
) -> tuple[str, ...]:
    """Arguments for all but the bot's own folder and its socket."""
    hidden = [path for path in (*private, Path.home()) if path != Path("/")]
    shown = {*installations.system(), *installations.python(), *visible}
    shown |= {installations.installation(program, hidden) for program in programs}
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    for folder in (SCRATCH, "/dev/shm"):
        arguments += ["--perms", "1777", "--size", str(scratch), "--tmpfs", str(folder)]
    # Parents come first, and the nearest listed parent decides what a path needs.
    decided: dict[Path, bool] = {}
    for path in sorted({*shown, *hidden}):
        inside = next((decided[p] for p in path.parents if p in decided), False)
        decided[path] = path in shown
        if path in shown and not inside:
            # Left to itself, bubblewrap would make the parents for its own user alone.
            for parent in reversed(path.parents[:-1]):
                arguments += ["--dir", str(parent)]
            # A link, such as /bin on most systems, costs much less than a mount.
            real = path.resolve()
            if path.is_symlink() and shown.intersection((real, *real.parents)) - {path}:
                arguments += ["--symlink", str(real), str(path)]
            else:
                arguments += ["--ro-bind", str(path), str(path)]
        elif path not in shown and inside and path.is_dir():
            arguments += ["--size", "4096", "--tmpfs", str(path)]
    return tuple(arguments)


def seal(folder: Path, writable: bool, sockets: Path) -> list[str]:
    """The last mounts: the bot's own folder and its socket, then the rest made read-only."""
    return [
        *("--bind" if writable else "--ro-bind", str(folder), str(BOT)),
        *("--dir", str(SOCKETS.parent), "--ro-bind", str(sockets), str(SOCKETS)),
        *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"),
    ]
