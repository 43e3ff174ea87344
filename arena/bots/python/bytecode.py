"""Spares a Python bot from being compiled again at every leg, without touching its stored copy."""

import os
import sys
import tempfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from arena.bots.command import is_file
from arena.bots.hashing import list_folder
from arena.bots.program import Program
from arena.model.limits import Caps
from arena.sandbox import janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.library import bytecode_path, library
from arena.sandbox.process import Process
from arena.units import GB

_FEWEST_BYTES = 2048
"""Less source than this compiles too quickly to matter."""
_MOST_BYTES = 1 << 20
_MOST_FILES = 500
_SECONDS = 20


def with_bytecode(program: Program, sandbox: Sandbox) -> Program:
    """The program, to be run from bytecode if it is a plain `python SCRIPT` that would gain."""
    python, *arguments = program.run
    if python != sys.executable or not arguments or not arguments[0].endswith(".py"):
        return program
    if arguments[0].startswith("-") or not is_file(program.folder / arguments[0]):
        return program
    if not (bytecode := _compile(program.folder, sandbox)):
        return program
    return replace(program, run=(python, "-P", _runner(), *arguments), bytecode=bytecode)


def _runner() -> str:
    return str(bytecode_path(library() / "arena/bots/python/run_compiled.py"))


@lru_cache(maxsize=64)
def _compile(folder: Path, sandbox: Sandbox) -> bytes:
    """Empty if it fails. In the sandbox, because a source file can crash the compiler.

    None of the bot's code is run, so a bot cannot use the result to carry news between legs.
    """
    names, size = [], 0
    for name, status in sorted(list_folder(folder), key=lambda pair: pair[0].count("/")):
        if name.endswith(".py") and size + status.st_size <= _MOST_BYTES:
            names.append(name)
            size += status.st_size
    if size < _FEWEST_BYTES:
        return b""
    command = [sys.executable, "-I", "-S", _runner(), "--compile", *names[:_MOST_FILES]]
    process = Process(sandbox, Caps(GB))
    with tempfile.TemporaryFile(dir=janitor.folder()) as result, Path(os.devnull).open() as nothing:
        try:
            process.start(command, folder, pipes=(nothing.fileno(), result.fileno()))
            succeeded = process.wait(_SECONDS) == 0
        finally:
            process.kill()
        result.seek(0)
        return result.read() if succeeded else b""
