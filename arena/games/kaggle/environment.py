"""Loads one game of the installed kaggle-environments, and calls its code repeatably."""

import json
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from arena.games.global_random import seeded_globally
from arena.games.options import GameError
from protocol.kaggle import PREFIX, structify
from protocol.kaggle_package import PACKAGE, defer_package

_INSTALL = "pip install --no-deps kaggle-environments && pip install jsonschema requests"


class Environment:
    """One of Kaggle's games, loaded by its `name`.

    Attributes:
        folder: Where the game's files are.
        module: The game's Python module, with its interpreter, renderer and agents.
        specification: Kaggle's description of the game.
        configuration, observation: The schema of each key, Kaggle's common keys included.
        action, reward, status: The schema of each of these values.
    """

    def __init__(self, name: str) -> None:
        try:
            package = defer_package()
            if package is None:
                raise ImportError("it is not installed")
            root = Path(package.__path__[0])
            self.folder = root / "envs" / name
            if not (self.folder / f"{name}.py").is_file():
                raise ImportError("the installed version lacks this game, so add --upgrade")
            with redirect_stdout(None):
                self.module = import_module(f"{PACKAGE}.envs.{name}.{name}")
        except ImportError as error:
            raise GameError(
                f"{PREFIX}{name} needs kaggle-environments ({error}). Install it with: {_INSTALL}"
            ) from None
        for loaded, module in list(sys.modules.items()):
            if loaded.startswith(f"{PACKAGE}.envs.{name}."):
                # Kaggle's runner captures what games print. Here it would get into exports.
                vars(module)["print"] = ignore
        common = json.loads((root / "schemas.json").read_bytes())
        state = common["state"]["properties"]
        self.specification = own = self.module.specification
        self.configuration = _extended(common["configuration"], own["configuration"])
        self.observation = _extended(state["observation"], own["observation"])
        self.action, self.reward, self.status = (
            {**state[key], **own.get(key, {})} for key in ("action", "reward", "status")
        )

    @cached_property
    def action_validator(self) -> Any:
        """The validator of this game's actions against their schema."""
        # Making a Struct drops the schema's key `items`, so a list's items go unchecked. Kaggle's
        # runner does the same, and this must accept whatever that accepts.
        return import_module("jsonschema").Draft7Validator(structify(self.action))

    def call(self, function: Callable[..., Any], seed: int, *arguments: Any) -> Any:
        """Call a function of the game with as many arguments as it takes, as Kaggle does.

        Whatever it draws at random follows from `seed`, and no generator is left changed.
        """
        with seeded_globally(seed, self.module), self._without_system_randomness():
            return function(*arguments[: function.__code__.co_argcount])

    @contextmanager
    def _without_system_randomness(self) -> Iterator[None]:
        """In the block, make the game's name `random` draw only from the seeded generator."""
        names = vars(self.module)
        source = names.get("random")
        if source is not random and not isinstance(source, random.SystemRandom):
            yield
            return
        names["random"] = _GlobalRandom()
        try:
            yield
        finally:
            names["random"] = source


class _GlobalRandom:
    """The module `random`, except that a generator made with no seed is seeded from it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(random, name)

    def Random(self, seed: Any = None) -> random.Random:
        return random.Random(random.getrandbits(256) if seed is None else seed)


def ignore(*_: object, **__: object) -> None:
    """Do nothing. It stands in for the functions with which a game prints."""


def _extended(common: dict[str, Any], own: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the schemas of Kaggle's `common` keys and of the game's `own`, by key.

    A dict in `own` is a whole schema. Any other value is a new default for a common key.
    """
    schemas = dict(common["properties"])
    for key, value in own.items():
        schemas[key] = value if isinstance(value, dict) else {**schemas[key], "default": value}
    return schemas
