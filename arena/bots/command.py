"""Turns a manifest's command into the arguments that start it on this machine."""

import re
import shutil
import sys
from pathlib import Path, PurePath

from arena.bots.manifest import INTERPRETERS, first_line, is_program

_PYTHON = re.compile(r"python[\d.]*|py")
_IMPORTED = sys.stdlib_module_names | {"protocol", "arena", "sample_bots", "zmq", "msgpack"}
# Runs a script with its folder last on the import path, where Python would put it first.
_RUN_SCRIPT = (
    "import os, runpy, sys; del sys.argv[0];"
    " sys.path.append(os.path.dirname(os.path.abspath(sys.argv[0])));"
    " runpy.run_path(sys.argv[0], run_name='__main__')"
)


def resolve(command: tuple[str, ...], folder: Path) -> list[str]:
    """Put a script's interpreter before it, and the arena's own Python for any Python."""
    first, *rest = command
    if not PurePath(first).is_absolute() and (folder / first).is_file():
        interpreter, script = _interpreter(folder / first), str(PurePath(first))
        plain = interpreter and not script.startswith("-")
        whole = [*interpreter, script if plain else f"./{script}", *rest]
        first, *rest = whole
    if not _PYTHON.fullmatch(first):
        return [first, *rest]
    if rest and rest[0].endswith(".py") and _shadows(folder / rest[0]):
        rest = ["-P", "-c", _RUN_SCRIPT, *rest]
    return [sys.executable, *rest]


def _shadows(script: Path) -> bool:
    """Whether a file beside `script`, or the script itself, is named like a module in use."""
    return any(file.stem in _IMPORTED for file in script.parent.glob("*.py"))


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
