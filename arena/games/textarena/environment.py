"""Finds and loads one game of the installed TextArena."""

import inspect
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.games.options import GameError
from arena.games.textarena.source import GameSource

_WORD_LISTS = "textarena.envs.utils.word_lists"


@cache
def package() -> Any:
    """Import TextArena and return it. Raises ImportError if it is not installed."""
    # Its module of word lists imports NLTK, which takes seconds in every process, and serves only
    # games that are refused. So an empty module stands in for it during the import.
    stand_in = ModuleType(_WORD_LISTS)
    sys.modules.setdefault(_WORD_LISTS, stand_in)
    try:
        return import_module("textarena")
    finally:
        if sys.modules.get(_WORD_LISTS) is stand_in:
            del sys.modules[_WORD_LISTS]


def registry() -> Mapping[str, Any]:
    """Return TextArena's entry for each of its ids, such as "TicTacToe-v0"."""
    entries: Mapping[str, Any] = package().envs.registration.ENV_REGISTRY
    return entries


class Environment:
    """The game that TextArena registers under `game_id`, loaded.

    Raises GameError, with a clause that says why, if it cannot be played.

    Attributes:
        module: The game's Python module.
        has_chance: Whether it draws random numbers.
        arguments: The value of each argument of its class that has one, by name.
    """

    def __init__(self, game_id: str) -> None:
        textarena = package()
        entry = registry()[game_id]
        module_name, _, class_name = str(entry.entry_point).partition(":")
        source = GameSource(Path(textarena.__path__[0]), module_name)
        try:
            self.module = import_module(module_name)
            self._class = getattr(self.module, class_name)
        except Exception as error:
            raise GameError(f"it fails to load ({type(error).__name__}: {error})") from None
        for name in sys.modules.keys() & source.modules:
            vars(sys.modules[name])["print"] = _ignore  # What it prints would get into exports.
        self.has_chance = source.has_chance
        defaults = {
            name: parameter.default
            for name, parameter in inspect.signature(self._class).parameters.items()
            if parameter.default is not parameter.empty
        }
        self.arguments: dict[str, Any] = {**defaults, **entry.kwargs}

        wrappers = entry.default_wrappers or ()
        self._action_wrappers = [
            wrapper for wrapper in wrappers if issubclass(wrapper, textarena.ActionWrapper)
        ]
        self._observation_wrapper = next(
            (wrapper for wrapper in wrappers if issubclass(wrapper, textarena.ObservationWrapper)),
            textarena.wrappers.LLMObservationWrapper,  # An id that ends in "-raw" has none.
        )

    def make(self, arguments: Mapping[str, Any]) -> Any:
        """Return a new instance of the game, with no wrappers."""
        return self._class(**arguments)

    def step(self, env: Any, text: str) -> bool:
        """Play a move in `env`, through the id's wrappers. Return whether the game is over."""
        for wrapper in self._action_wrappers:
            env = wrapper(env)
        done, _ = env.step(text)
        return bool(done)

    def observation(self, env: Any, seat: int, messages: list[Any]) -> str:
        """Return the text that the id's wrapper makes of all the messages that a seat has had."""
        return str(self._observation_wrapper(env).observation(seat, messages))


def _ignore(*_: object, **__: object) -> None:
    """Do nothing. It stands in for `print`."""
