"""Runs a Kaggle agent's file as a bot, by Kaggle's own conventions.

python -P -m protocol.kaggle SCRIPT
"""

import gc
import math
import os
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from protocol import kaggle_advice as advice
from protocol.client import run
from protocol.kaggle_folder import enter_writable_folder
from protocol.kaggle_package import PACKAGE, defer_package
from protocol.sdk import Bot, End, Start, Turn

PREFIX = "kaggle:"
_GAMES_WITH_A_SEED = ("kaggriculture", "orbit_wars", "planet_wars")
"""The games whose configuration has the key `seed`."""
_DUMMY_SEED = 0
"""Kaggle's kits need a seed to be there. The real one would show them the game's future."""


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

    _warnings_for_check: ClassVar[dict[str, None]] = {}
    """What `arena check` is to tell the author. They are keys, so that each comes once."""
    _has_loaded: ClassVar[bool] = False

    def __init__(self, script: Path, end_leftovers: Callable[[], None] = lambda: None) -> None:
        """`end_leftovers` is called after the game, to end whatever the agent left running."""
        self._end_leftovers = end_leftovers
        _forget_modules(script.parent)
        if AgentBot._has_loaded:
            gc.collect()  # The last game's globals refer to each other, and may be large.
        _seed_generators(self.rng.getrandbits(32), script.parent)
        try:
            code = compile(script.read_bytes(), str(script), "exec")
            if not AgentBot._has_loaded:  # Before the agent has written any file.
                self._warn(*advice.on_the_script(code, script))
            AgentBot._has_loaded = True
            self._globals = _load(code)
        except Exception as error:
            if note := advice.on_an_error(error, script):
                error.add_note(note)
            # End the process, which is one fault. Otherwise every move would be a fault of its own.
            _print_agents_traceback(error)
            sys.exit(1)
        self._script = script
        self._imported_at_load = _own_modules(script.parent)
        self._configuration: dict[str, Any] = {}
        # As attributes, the file's constants can be set by `--param`.
        vars(self).update((name, self._globals[name]) for name in self._constants())

    def start(self, start: Start) -> None:
        callables = [name for name, value in self._globals.items() if callable(value)]
        if not start.game.startswith(PREFIX):
            sys.exit(
                f"A Python bot must end by calling run(MyBot). {self._script.name} has the form of"
                f" a Kaggle agent, which plays only {PREFIX}NAME games, and this is {start.game}."
            )
        if not callables:
            sys.exit(f"{self._script.name} has no agent. End it with: def agent(obs, config): ...")
        self._agent = self._globals[callables[-1]]
        self._warn(advice.on_the_last_callable(self._globals, callables[-1]))
        self._game = start.game.removeprefix(PREFIX)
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
                self._configure(event["configuration"], move_time, bank)
            elif event["type"] == "past_step" and event["views"][self._seat]["step"] > self._step:
                # The agent missed this step, which was part of the opening. Call it anyway and drop
                # its answer: many agents set themselves up at step 0, and expect every later step.
                self._call(event["views"][self._seat], bank)
        action = self._call(turn.view, bank)
        self._warn(advice.on_an_action(action))
        # Where the actions are listed they are numbers, and Kaggle takes None for 0.
        return 0 if action is None and not turn.open else action

    def end(self, end: End) -> None:
        folder = self._script.parent
        if sys.path.count(str(folder)) == 1:  # Otherwise the agent has put it there itself.
            late = sorted(_own_modules(folder) - self._imported_at_load)
            self._warn(*map(advice.on_a_late_import, late[:1]))
        self._end_leftovers()

    def _warn(self, *warnings: str) -> None:
        self._warnings_for_check.update(dict.fromkeys(filter(None, warnings)))

    def _configure(self, rules: dict[str, Any], move_time: float, bank: float) -> None:
        """Add the keys that the arena sets. Kits in typed languages read them as whole numbers."""
        act_timeout = int(move_time) if move_time.is_integer() else move_time
        self._configuration = {
            **rules,
            **dict.fromkeys(("actTimeout", "timeout"), act_timeout),
            "agentTimeout": math.floor(bank),
            "runTimeout": math.ceil(rules["episodeSteps"] * move_time + bank),
            "randomSeed": _DUMMY_SEED,
            **({"seed": _DUMMY_SEED} if self._game in _GAMES_WITH_A_SEED else {}),
            "__raw_path__": str(self._script),
        }

    def _call(self, view: dict[str, Any], bank: float) -> Any:
        """Call the agent with the observation and the configuration, or as many as it takes."""
        self._step = view["step"]
        arguments = [{**view, "remainingOverageTime": bank}, self._configuration]
        if code := getattr(self._agent, "__code__", None):
            del arguments[code.co_argcount :]
        try:
            return self._agent(*structify(arguments))
        except Exception as error:
            in_the_call = error.__traceback__ is not None and error.__traceback__.tb_next is None
            if note := advice.on_an_error(error, self._script, in_the_call):
                error.add_note(note)
            raise


def bot_class(script: Path, end_leftovers: Callable[[], None] = lambda: None) -> type[Bot]:
    """Return a Bot class that plays the agent in `script`."""
    script = script.absolute()
    sys.path.append(str(script.parent))  # Last, as on Kaggle.
    defer_package()

    class KaggleAgent(AgentBot):
        def __init__(self) -> None:
            super().__init__(script, end_leftovers)

    return KaggleAgent


def _load(code: CodeType) -> dict[str, Any]:
    """Run the agent's file, and return its global names."""
    # Not named __main__, so that the author's own trial runs are left out, as on Kaggle.
    module = sys.modules["kaggle_agent"] = ModuleType("kaggle_agent")
    module.__file__ = code.co_filename
    exec(code, vars(module))
    return vars(module)


def _own_modules(folder: Path) -> set[str]:
    """Return the names of the modules and packages that have been imported from `folder`."""
    return {
        name
        for name, module in list(sys.modules.items())
        if "." not in name
        and _file_of(module).startswith((f"{folder / name}.", f"{folder / name}{os.sep}"))
    }


def _file_of(module: object) -> str:
    return str(getattr(module, "__dict__", {}).get("__file__") or "")


def _forget_modules(folder: Path) -> None:
    """Unload the modules in `folder` and those of Kaggle's games, so no state outlives a game."""
    files = {
        name: file
        for name, module in list(sys.modules.items())
        if (file := _file_of(module))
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


def _main() -> None:
    from protocol.kaggle_leftovers import (
        Leftovers,  # Here, because only an agent's process needs it.
    )

    enter_writable_folder()
    script = Path(sys.argv[1]).absolute()
    run(bot_class(script, Leftovers(str(Path.cwd())).end))


if __name__ == "__main__":
    _main()
