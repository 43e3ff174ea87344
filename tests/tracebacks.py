"""Finds tracebacks through the arena's own code, which no command should ever print."""

import re
from pathlib import Path

import arena

_FRAME = re.compile(r'File "([^"\n]+)", line \d+')
_ARENA = Path(arena.__file__).parent
_RUN_BY_BOTS_AND_GAMES = (_ARENA / "games", _ARENA / "bots/python/run_script.py")
"""A bot's or a game's own traceback may pass through these."""


def assert_no_arena_traceback(errors):
    """A bot's or a game's own traceback is allowed, whether a message quotes it or not."""
    _, _, from_first_traceback = errors.partition("Traceback (most recent call last)")
    for file in map(Path, _FRAME.findall(from_first_traceback)):
        allowed = any(map(file.is_relative_to, _RUN_BY_BOTS_AND_GAMES))
        if file.is_relative_to(_ARENA) and not allowed:
            raise AssertionError(f"A traceback passes through {file}:\n{errors}")
