"""Turns a manifest's command into the arguments that start it on this machine."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath

from arena.bots.languages import INTERPRETERS
from arena.bots.unpack.file_kinds import is_program

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?")
# One word of Python's own options, such as -u, -uO or -Xutf8. A bare -W or -X has its value in the
# next word. A lone dash is no option, and -c and -m are left out because no script follows them.
_PYTHON_OPTION = re.compile(r"-[bBdEiIOPqRsSuvx]*+(?:(?P<takes_the_next>[WX])|[WX].+)?(?<!^-)")
# The modules that a Python bot imports, and that one of its own files could hide.
_IMPORTED = sys.stdlib_module_names | {"protocol", "arena", "sample_bots", "zmq", "msgpack"}
_RUN_SCRIPT = Path(__file__).resolve().parent / "python" / "run_script.py"
_STARTS_A_BOT = re.compile(rb"^[ \t]*+(protocol\.)?run\([A-Z]\w*+[),]", re.MULTILINE)


def resolve(command: tuple[str, ...], folder: Path) -> list[str]:
    """The arguments that start `command` in `folder`.

    A script gets its interpreter before it, and any Python becomes the arena's own.
    """
    first, *rest = command
    present = is_file(folder / first)
    if present and not PurePath(first).is_absolute():
        interpreter = _interpreter(folder / first)
        script = str(PurePath(first))
        if not interpreter or script.startswith("-"):
            script = f"./{script}"  # Or it would be looked for on the PATH, or read as a flag.
        whole = [*interpreter, script, *rest]
        first, *rest = whole
    # A Python at a path that is not here, such as .venv/bin/python, stayed on the author's machine.
    if not _PYTHON.fullmatch(first if present else PurePath(first).name):
        return [first, *rest]
    options, rest = _split_python_options(rest)
    if rest and rest[0].endswith(".py") and (clashes := _clashes(folder / rest[0])):
        rest = ["-P", str(_RUN_SCRIPT), ",".join(clashes), *rest]
    return [sys.executable, *options, *rest]


def _split_python_options(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split Python's arguments into its own options, such as -u, and all that follows them."""
    count = 0
    while count < len(arguments) and (option := _PYTHON_OPTION.fullmatch(arguments[count])):
        count += 2 if option["takes_the_next"] else 1
    return list(arguments[:count]), list(arguments[count:])


def is_file(path: Path) -> bool:
    """Whether it is a file. Unlike `Path.is_file`, this does not raise if the name is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def first_line(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.readline(256)


def _clashes(script: Path) -> list[str]:
    """The names of the scripts in its folder that would hide a module, for run_script.py.

    A name has `!` before it if that script is itself a bot, and so must not be imported.
    """
    if not is_file(script):
        return []
    names = []
    for file in sorted(script.parent.glob("*.py")):
        if file.stem in _IMPORTED and file.is_file():
            is_a_bot = file == script or _STARTS_A_BOT.search(file.read_bytes())
            names.append(f"!{file.stem}" if is_a_bot else file.stem)
    return names


def _interpreter(script: Path) -> list[str]:
    """The command that runs a script, by its #! line or its suffix. Empty if it runs by itself."""
    head = first_line(script)
    suffix = script.suffix.lower()
    words = head[2:].decode(errors="replace").split() if head.startswith(b"#!") else []
    if words and PurePath(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    if is_program(head) and not words:
        return []
    if suffix == ".py" or not words:
        return INTERPRETERS.get(suffix, "").split()
    # The author's machine may keep the interpreter elsewhere than this one does.
    name = PurePath(words[0]).name
    return [name if _PYTHON.fullmatch(name) or shutil.which(name) else words[0], *words[1:]]
