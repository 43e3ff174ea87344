"""Recognises a bot that is a script for the Python SDK, which can also play in process."""

import re
import sys
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from arena.bots.command import is_file
from arena.bots.python import run_script
from arena.bots.unpack.kaggle_agent import ADAPTER
from arena.errors import BotError

_IMPORTS_THE_SDK = re.compile(rb"\b(?:from|import) [\w, ]*?\b(?:protocol|sample_bots)\b")
_HARMLESS_OPTIONS = ("-u", "-B", "-P")
"""Options of Python's that make no difference to a bot in process."""


class PythonScript(NamedTuple):
    """A bot's script, and how it is to be run."""

    folder: Path
    argv: tuple[str, ...]
    """The script's path in the folder, and its arguments."""
    installed_first: frozenset[str]
    """Modules that are never looked for beside the script: see run_script.py."""


def python_script(folder: Path, run: Sequence[str]) -> PythonScript:
    """The script that the command `run` starts. Raises BotError, with the reason, if none."""
    if run[0] != sys.executable:
        raise BotError("It is not run by Python.")
    if tuple(run[1 : len(ADAPTER)]) == ADAPTER[1:]:
        raise BotError("It is a Kaggle agent.")
    argv = list(dropwhile(lambda word: word in _HARMLESS_OPTIONS, run[1:]))
    installed_first: frozenset[str] = frozenset()
    if argv and Path(argv[0]) == Path(run_script.__file__).resolve():
        _, bots = run_script.helpers_and_bots(argv[1])
        installed_first = frozenset(bots)
        argv = argv[2:]
    if not (argv and is_file(folder / argv[0])):
        raise BotError("Its command is not of the form: python SCRIPT.")
    files = (file for file in (folder / argv[0], *folder.rglob("*.py")) if file.is_file())
    if not any(_IMPORTS_THE_SDK.search(file.read_bytes()) for file in files):
        raise BotError("It does not import `protocol`.")
    return PythonScript(folder, tuple(argv), installed_first)
