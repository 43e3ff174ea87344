"""Finds out, by trying, which sandbox works on this machine."""

import os
import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena.errors import ArenaError
from arena.model.limits import Caps, Limits
from arena.sandbox.bubblewrap import Isolation, Sandbox
from arena.sandbox.process import Process

MODES = ("auto", "required", "off")


def choose_sandbox(mode: str, private: tuple[Path, ...]) -> tuple[Sandbox, str]:
    """The sandbox, and a warning to give if `auto` had to do without."""
    if mode == "off":
        return Sandbox(Isolation.NONE), ""
    isolation, obstacle = _detect(shutil.which("bwrap"))
    if obstacle and mode == "required":
        raise ArenaError(f"A sandbox is required, but {obstacle}. Or use --sandbox auto.")
    warning = "Bots run without a sandbox, so they can read your files and use the network"
    return Sandbox(isolation, private), f"{warning}: {obstacle}." if obstacle else ""


def sandbox_obstacle() -> str:
    """What keeps the sandbox from working on this machine, or "" if it works."""
    return _detect(shutil.which("bwrap"))[1]


@cache
def _detect(bubblewrap: str | None) -> tuple[Isolation, str]:
    """The best kind of sandbox that works. If none does, the text says why."""
    if bubblewrap is None:
        return Isolation.NONE, "bubblewrap is not installed (on Linux: apt install bubblewrap)"
    candidates = [Isolation.USER_NAMESPACE]
    if os.geteuid() == 0:
        candidates.insert(0, Isolation.OWN_USER)
    for isolation in candidates:
        process = Process(Sandbox(isolation), Caps(Limits.memory))
        try:
            process.start((sys.executable, "-c", "import protocol, zmq"), process.sockets)
            process.wait(60)
        finally:
            process.kill()
        if process.exit_code() == 0:
            return isolation, ""
    last_line = process.output.data().decode(errors="replace").strip().rpartition("\n")[2]
    return Isolation.NONE, f"bubblewrap does not work here ({last_line}); {remedy()}"


def remedy(root: Path = Path("/")) -> str:
    """What to do about the usual reasons for which bubblewrap is refused on such a machine."""
    if (root / ".dockerenv").exists():
        options = ("seccomp", "apparmor", "systempaths")
        flags = (f"--security-opt {option}=unconfined" for option in options)
        return f"start this container with `docker run {' '.join(flags)}` (see docs/sandbox.md)"
    rule = root / "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
    with suppress(OSError):
        if rule.read_text().strip() == "1":
            return (
                "AppArmor denies it user namespaces. Allow them until the next boot with"
                f" `sudo sysctl kernel.{rule.name}=0`, or for bubblewrap alone with the"
                " profile in docs/sandbox.md"
            )
    return "see docs/sandbox.md"
