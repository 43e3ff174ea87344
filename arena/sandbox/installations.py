"""Where the programs and libraries that a bot needs are installed."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("protocol", "arena", "sample_bots")
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")
_CONFIGURATION = (
    "ld.so.*",
    "alternatives",
    "java*",
    "python3*",
    "perl",
    "php",
    "R",
    "mono",
    "localtime",
)
_LIBRARIES = ("lib", "lib64", "libexec")
_PARTS_OF_PYTHON = ("bin", "lib", "lib64", "include", "pyvenv.cfg")


@cache
def system() -> list[Path]:
    """The system's programs and libraries, and the parts of /etc that runtimes need."""
    folders = [Path("/", name) for name in _SYSTEM]
    folders += [path for pattern in _CONFIGURATION for path in Path("/etc").glob(pattern)]
    return [path for path in folders if path.exists()]


@cache
def packages() -> list[Path]:
    """This project's packages, which in a checkout stand beside things that bots must not see."""
    origins = [spec.origin for spec in map(find_spec, PACKAGES) if spec]
    return [Path(origin).resolve().parent for origin in origins if origin]


@cache
def libraries() -> list[Path]:
    """The folders of installed Python packages, the user's own among them."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return [folder for folder in folders if folder.is_dir()]


@cache
def python() -> list[Path]:
    """The parts of the arena's Python, with its packages.

    The folder that holds the parts is left out, since a league may be a virtual environment too.
    """
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parents[1]}
    parts = [prefix / part for prefix in prefixes for part in _PARTS_OF_PYTHON]
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        parts.append(link)
    return [path for path in parts if path.exists()] + libraries() + packages()


def programs(arguments: Iterable[str]) -> list[Path]:
    """The paths of the programs on the organiser's PATH that a command names.

    In a shell command, any word may name one. In any other, only the first does.
    """
    first, *rest = arguments
    words = rest[-1].replace(";", " ").split() if first == "sh" and "-ec" in rest else [first]
    paths: list[Path] = []
    for word in words:
        name = Path(word).name
        names_a_program = word != sys.executable and word in (name, shutil.which(name))
        if names_a_program and (path := find_program(name)):
            paths.append(path)
    return paths


def find_program(name: str) -> Path | None:
    """The path of the program of that name on the organiser's PATH, if there is one."""
    found = shutil.which(name)
    if found is None:
        return None
    path = Path(found)
    rustup = path.with_name("rustup")
    # The `rustc` and `cargo` of rustup are rustup itself, which would look for the real ones in a
    # home folder that no bot sees.
    if path != rustup and rustup.exists() and path.samefile(rustup):
        return _in_rustups_toolchain(rustup, name)
    return path


@cache
def _in_rustups_toolchain(rustup: Path, name: str) -> Path | None:
    answer = subprocess.run([rustup, "which", name], cwd="/", capture_output=True, text=True)
    return Path(answer.stdout.strip()) if answer.returncode == 0 else None


def installation(program: Path, private: Iterable[Path]) -> Path:
    """The folder that `program` was installed in, or it alone if that may hold private things.

    A bot chooses which programs it names, so any `bin` on the organiser's PATH can be asked for.
    """
    real = program.resolve()
    root = real.parent.parent
    installed = real.parent.name == "bin" and any((root / name).is_dir() for name in _LIBRARIES)
    # Such as ~/.local and ~/.cargo, which hold the user's settings and keys too.
    personal = root.name.startswith(".") and root.parent == Path.home().resolve()
    holds_private = any(path.is_relative_to(root) for path in private)
    return root if installed and not (personal or holds_private) else real
