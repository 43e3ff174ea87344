"""Runs a Kaggle agent's file as a bot, by Kaggle's own conventions.

python -P -m protocol.kaggle SCRIPT
"""

import os
import random
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from protocol.client import run
from protocol.kaggle_package import PACKAGE, defer_package
from protocol.sdk import Bot, Start, Turn

PREFIX = "kaggle:"


class Struct(dict[str, Any]):
    """A dict whose keys are attributes too, as Kaggle's is."""

    def __init__(self, entries: Any = ()) -> None:
        super().__init__(entries)
        self.__dict__.update(self)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


def structify(value: Any) -> Any:
    """Return a copy of `value` with each dict as a Struct. Like Kaggle, drop any key `items`."""
    if isinstance(value, list):
        return [structify(item) if isinstance(item, list | dict) else item for item in value]
    if isinstance(value, dict):
        return Struct({key: structify(item) for key, item in value.items() if key != "items"})
    return value


class AgentBot(Bot):
    """A Bot that plays the Kaggle agent in `script`: the last callable that the file defines.

    The file is loaded anew for each game.
    """

    def __init__(self, script: Path) -> None:
        _forget_modules(script.parent)
        _seed_generators(self.rng.getrandbits(32), script.parent)
        try:
            self._globals = _load(script)
        except Exception as error:
            # End the process, which is one fault. Otherwise every move would be a fault of its own.
            _print_agents_traceback(error)
            sys.exit(1)
        self._script = script
        self._configuration: dict[str, Any] = {}
        # As attributes, the file's constants can be set by `--param`.
        vars(self).update((name, self._globals[name]) for name in self._constants())

    def start(self, start: Start) -> None:
        callables = list(filter(callable, self._globals.values()))
        if not start.game.startswith(PREFIX):
            sys.exit(
                f"A Python bot must end by calling run(MyBot). {self._script.name} has the form of"
                f" a Kaggle agent, which plays only {PREFIX}NAME games, and this is {start.game}."
            )
        if not callables:
            sys.exit(f"{self._script.name} has no agent. End it with: def agent(obs, config): ...")
        self._agent = callables[-1]
        self._seat = start.seat
        self._step = -1  # The last step for which the agent has been called.
        # Copy the constants back into the file, now that the parameters have been set.
        self._globals.update((name, vars(self)[name]) for name in self._constants())

    def __dir__(self) -> list[str]:
        """List the file's constants alone, for the error about an unknown parameter."""
        return self._constants()

    def _constants(self) -> list[str]:
        """Return the names of the file's top-level numbers and strings that a parameter may set."""
        return [
            name
            for name, value in self._globals.items()
            if isinstance(value, int | float | str)
            and not (name.startswith("_") or name == "rng" or hasattr(Bot, name))
        ]

    def act(self, turn: Turn) -> Any:
        move_time = turn.move_ms / 1000
        bank = turn.bank_ms / 1000
        for event in turn.events:
            if event["type"] == "configuration":
                self._configuration = {
                    **event["configuration"],
                    **dict.fromkeys(("actTimeout", "timeout"), move_time),
                    "agentTimeout": bank,
                    "runTimeout": event["configuration"]["episodeSteps"] * move_time + bank,
                    "__raw_path__": str(self._script),
                }
            elif event["type"] == "past_step" and event["views"][self._seat]["step"] > self._step:
                # The agent missed this step, which was part of the opening. Call it anyway and drop
                # its answer: many agents set themselves up at step 0, and expect every later step.
                self._call(event["views"][self._seat], bank)
        action = self._call(turn.view, bank)
        # Where the actions are listed they are numbers, and Kaggle takes None for 0.
        return 0 if action is None and not turn.open else action

    def _call(self, view: dict[str, Any], bank: float) -> Any:
        """Call the agent with the observation and the configuration, or as many as it takes."""
        self._step = view["step"]
        arguments = [{**view, "remainingOverageTime": bank}, self._configuration]
        if code := getattr(self._agent, "__code__", None):
            del arguments[code.co_argcount :]
        return self._agent(*structify(arguments))


def bot_class(script: Path) -> type[Bot]:
    """Return a Bot class that plays the agent in `script`."""
    script = script.absolute()
    sys.path.append(str(script.parent))  # Last, as on Kaggle.
    defer_package()

    class KaggleAgent(AgentBot):
        def __init__(self) -> None:
            super().__init__(script)

    return KaggleAgent


def _load(script: Path) -> dict[str, Any]:
    """Run the agent's file, and return its global names."""
    # Not named __main__, so that the author's own trial runs are left out, as on Kaggle.
    module = sys.modules["kaggle_agent"] = ModuleType("kaggle_agent")
    module.__file__ = str(script)
    exec(compile(script.read_bytes(), str(script), "exec"), vars(module))
    return vars(module)


def _forget_modules(folder: Path) -> None:
    """Unload the modules in `folder` and those of Kaggle's games, so no state outlives a game."""
    files = {
        name: file
        for name, module in list(sys.modules.items())
        if (file := str(getattr(module, "__dict__", {}).get("__file__") or ""))
        and (file.startswith(f"{folder}{os.sep}") or name.startswith(f"{PACKAGE}.envs."))
    }
    # A library with compiled parts, which an agent may bring along, cannot be loaded twice.
    compiled = {name.partition(".")[0] for name, file in files.items() if file.endswith(".so")}
    for name in files:
        if name.partition(".")[0] not in compiled:
            del sys.modules[name]
            parent, _, child = name.rpartition(".")
            if parent in sys.modules:
                vars(sys.modules[parent]).pop(child, None)


def _seed_generators(seed: int, folder: Path) -> None:
    """Seed the generators that agents use, so that `arena debug` can repeat a game."""
    # NumPy is slow to import, so it is loaded only for an agent whose files name it.
    scripts = folder.rglob("*.py")
    if "numpy" in sys.modules or any(b"numpy" in script.read_bytes() for script in scripts):
        with suppress(ImportError):
            import_module("numpy.random").seed(seed)
    random.seed(seed)


def _print_agents_traceback(error: Exception) -> None:
    """Print the traceback of `error`, without the frames of this module that lead to the agent."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


if __name__ == "__main__":
    run(bot_class(Path(sys.argv[1])))
