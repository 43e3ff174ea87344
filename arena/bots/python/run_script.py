"""Runs a bot's script when it, or a file beside it, is named like a module that the SDK may need.

    python -P run_script.py NAMES SCRIPT [ARGUMENT...]

The bot's files come first on the import path, as in plain Python, with two differences. The SDK
is loaded beforehand, so that a helper such as `queue.py` cannot break it. And a script that is a
bot, such as the sample `random.py`, is never imported in place of a module. NAMES has, separated
by commas, each such helper, and each such bot after a `!`.
"""

import runpy
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from os.path import abspath, dirname


class _InstalledFirst:
    """Looks for some modules only where they are installed."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._path = list(sys.path)

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._path) if name in self._names else None


def helpers_and_bots(names: str) -> tuple[set[str], set[str]]:
    """The two kinds of module that the argument NAMES lists."""
    listed = names.split(",")
    helpers = {name for name in listed if not name.startswith("!")}
    bots = {name.removeprefix("!") for name in listed if name.startswith("!")}
    return helpers, bots


def main() -> None:
    helpers, bots = helpers_and_bots(sys.argv[1])
    sys.argv = sys.argv[2:]
    import_module("pkgutil")  # runpy would import it later, with the bot's files in the way.
    if helpers:
        loaded_with_python = {"abc", "codecs", "encodings", "io", "os", "site", "stat"}
        with suppress(ImportError):
            import_module("protocol")
            import_module("zmq")
        # Forget the modules that have a helper's name, so that the bot imports its own.
        for name in helpers - loaded_with_python - set(sys.builtin_module_names):
            sys.modules.pop(name, None)
    sys.meta_path.insert(0, _InstalledFirst(bots))
    sys.path.insert(0, dirname(abspath(sys.argv[0])))  # noqa: PTH100, PTH120 (pathlib is slow to load)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
