"""Turns a manifest's command into the arguments that start it on this machine."""

import os
import re
import shutil
import sys
from pathlib import Path, PurePath

from arena.bots.unpack.main_script import INTERPRETERS, is_program

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?")
_IMPORTED = sys.stdlib_module_names | {"protocol", "arena", "sample_bots", "zmq", "msgpack"}
_RUN_SCRIPT = Path(__file__).resolve().parent / "python" / "run_script.py"
_STARTS_A_BOT = re.compile(rb"^[ \t]*+(protocol\.)?run\([A-Z]\w*+[),]", re.MULTILINE)


def resolve(command: tuple[str, ...], folder: Path) -> list[str]:
    """Put a script's interpreter before it, and the arena's own Python for any Python."""
    first, *rest = command
    present = is_file(folder / first)
    if present and not PurePath(first).is_absolute():
        interpreter, script = _interpreter(folder / first), str(PurePath(first))
        plain = interpreter and not script.startswith("-")
        whole = [*interpreter, script if plain else f"./{script}", *rest]
        first, *rest = whole
    # A Python at a path that is not here, such as .venv/bin/python, stayed on the author's machine.
    if not _PYTHON.fullmatch(first if present else PurePath(first).name):
        return [first, *rest]
    if rest and rest[0].endswith(".py") and (clashes := _clashes(folder / rest[0])):
        rest = ["-P", str(_RUN_SCRIPT), ",".join(clashes), *rest]
    return [sys.executable, *rest]


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it raises nothing for a name that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def first_line(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.readline(256)


def _clashes(script: Path) -> list[str]:
    """The scripts in its folder that are named like a module, as run_script.py takes them."""
    return [
        f"!{file.stem}" if file == script or _STARTS_A_BOT.search(file.read_bytes()) else file.stem
        for file in (sorted(script.parent.glob("*.py")) if is_file(script) else ())
        if file.stem in _IMPORTED and file.is_file()
    ]


def _interpreter(script: Path) -> list[str]:
    head, suffix = first_line(script), script.suffix.lower()
    words = head[2:].decode(errors="replace").split() if head.startswith(b"#!") else []
    if words and PurePath(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    if suffix == ".py" or not words:
        return [] if is_program(head) and not words else INTERPRETERS.get(suffix, "").split()
    # The author's machine may keep the interpreter elsewhere than this one does.
    name = PurePath(words[0]).name
    return [name if _PYTHON.fullmatch(name) or shutil.which(name) else words[0], *words[1:]]
