"""Tries a game's parameters in a process of their own, since bad ones can crash OpenSpiel."""

import json
import signal
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from arena.games.options import GameError

_CPU_SECONDS = 15
_ACTIONS_TRIED = 60
_SCRIPT = f"""
import json, resource, sys, pyspiel
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_CPU, ({_CPU_SECONDS}, {_CPU_SECONDS + 1}))
parameters = json.loads(sys.argv[1])
print("trying", flush=True)
try:
    state = pyspiel.load_game(parameters.pop("name"), parameters).new_initial_state()
    for _ in range({_ACTIONS_TRIED}):
        if not state.is_terminal():
            state.apply_action(state.legal_actions()[0])
except Exception:
    pass
"""


def probe(parameters: Mapping[str, Any]) -> None:
    """Play a few actions with `parameters` in another process. Raise GameError on a crash or hang.

    An ordinary exception is ignored here: the caller meets it when it loads the game itself.
    """
    if problem := _problem(json.dumps(parameters, sort_keys=True)):
        settings = ", ".join(f"{key}={value}" for key, value in parameters.items() if key != "name")
        raise GameError(
            f"OpenSpiel cannot set up {parameters['name']} with {settings}: {problem}."
            " Check that these fit each other and the game's other options."
        )


@cache
def _problem(parameters: str) -> str:
    """Return "it hangs", "it crashes" or "", for the parameters given as JSON."""
    command = [sys.executable, "-P", "-c", _SCRIPT, parameters]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    # A process that failed before it printed "trying" says nothing about the parameters.
    if done.returncode == 0 or not done.stdout.startswith(b"trying"):
        return ""
    return "it hangs" if done.returncode == -signal.SIGXCPU else "it crashes"
