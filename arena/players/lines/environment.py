"""The environment variables of a line bot: its parameters, and what CodinGame's starters expect."""

import json
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

_READLINE = Path(__file__).resolve().with_name("readline.cjs")


def parameter_variables(params: Mapping[str, object]) -> dict[str, str]:
    """A variable for each parameter, since the game's own lines have no room for them."""
    return {
        f"ARENA_PARAM_{name}": as_text(value).replace("\0", "") for name, value in params.items()
    }


def as_text(value: object) -> str:
    """A rule or a parameter, as a program in any language would expect it."""
    return value if isinstance(value, str) else json.dumps(value)


@cache
def starter_variables() -> dict[str, str]:
    """The variables that make a bot's runtime behave as it does on CodinGame."""
    node_options = f"--require {json.dumps(str(_READLINE), ensure_ascii=False)}"
    return {**_line_buffering(), "NODE_OPTIONS": node_options}


def _line_buffering() -> dict[str, str]:
    """The variables with which `stdbuf` makes C's library send each line as it is printed.

    CodinGame does that for its bots, so their starters never flush.
    """
    stdbuf, env = shutil.which("stdbuf"), shutil.which("env")
    if not (stdbuf and env):
        return {}
    listing = subprocess.run([stdbuf, "-oL", env], env={}, capture_output=True, text=True).stdout
    return dict(line.split("=", 1) for line in listing.splitlines())
