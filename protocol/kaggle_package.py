"""Imports from kaggle-environments only what is used.

Its `__init__` loads every game, which takes seconds, and prints an error for each whose libraries
are missing. That is put off until a name that needs it is asked of the package.
"""

import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

PACKAGE = "kaggle_environments"
_PARTS_OF_A_GAME = ("agents", "html_renderer", "interpreter", "renderer", "specification")


def defer_package() -> ModuleType | None:
    """Put the package in `sys.modules` without running it. Return it, or None if it is absent."""
    if PACKAGE in sys.modules:
        return sys.modules[PACKAGE]
    spec = find_spec(PACKAGE)
    if spec is None or (loader := spec.loader) is None:
        return None
    package = sys.modules[PACKAGE] = module_from_spec(spec)

    def missing(name: str) -> Any:
        """Supply an attribute of the package, loading as little as will do."""
        if name == "__version__":
            return installed_version()
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        if name in ("make", "evaluate"):
            return partial(_with_one_game, name)
        if PathFinder.find_spec(name, package.__path__):
            return import_module(f"{PACKAGE}.{name}")
        # The name is not a submodule, so only the package's own `__init__` can supply it.
        del vars(package)["__getattr__"]
        with redirect_stdout(None):
            loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = missing
    return package


def installed_version() -> str:
    """Return the version of kaggle-environments, without importing it."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("kaggle-environments")
    except PackageNotFoundError:
        return "dev"  # As it calls itself in a checkout.


def _with_one_game(function: str, environment: Any, *arguments: Any, **options: Any) -> Any:
    """Call Kaggle's `make` or `evaluate`, having loaded only the game that it is given."""
    core = import_module(f"{PACKAGE}.core")
    if isinstance(environment, str) and environment not in core.environments:
        try:
            game = import_module(f"{PACKAGE}.envs.{environment}.{environment}")
            core.register(environment, {part: getattr(game, part) for part in _PARTS_OF_A_GAME})
        except (ImportError, AttributeError):
            _ = sys.modules[PACKAGE].environments  # This loads every game.
    return getattr(core, function)(environment, *arguments, **options)
