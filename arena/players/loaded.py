"""A Python bot's script, loaded into this process beside others."""

import io
import marshal
import os
import sys
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.bots.python.python_script import PythonScript
from arena.sandbox.output import Excerpt
from protocol import Bot, client

_NEVER_REPLACED = {"abc", "codecs", "encodings", "io", "os", "site", "stat", "protocol"}
"""Modules that a bot's own process would have loaded before any file of the bot's."""
_extensions: dict[Path, dict[str, ModuleType]] = defaultdict(dict)
"""By bot folder: its packages that hold compiled code, which cannot be loaded twice."""


class _RunCalled(BaseException):
    """Ends a script at its `run(MyBot)`, since what follows is meant for after the last game."""


class LoadedScript:
    """A bot's script. Inside `with`, this process looks to the bot as its own process would.

    The bot has its own modules, import path, working folder and standard streams. So two bots may
    each have a `helper.py`, and two copies of one bot share no variable.
    """

    def __init__(self, script: PythonScript, shares_streams: bool = False) -> None:
        """With `shares_streams`, it uses this process's standard streams, and `output` is empty."""
        self.output = Excerpt()
        self._script = script
        self._folder = str(script.folder)
        self._file = script.folder / script.argv[0]
        self._main = ModuleType("__main__")
        self._main.__file__ = str(self._file)
        self._modules = {"__main__": self._main, **_extensions[script.folder]}
        self._replaced = _replaced_modules(self._file, script.installed_first)
        printed = io.TextIOWrapper(_Sink(self.output), "utf-8", "replace", write_through=True)
        path = [str(self._file.parent), *sys.path]
        streams: tuple[Any, Any, Any] = (io.StringIO(), printed, printed)
        if shares_streams:
            streams = (sys.stdin, sys.stdout, sys.stderr)
        self._own = (path, list(script.argv), *streams)
        """The bot's `sys.path`, `sys.argv` and three standard streams."""
        self._outer_folder = os.getcwd()  # noqa: PTH109 (text, since chdir is called at each move)

    def load(self) -> tuple[type[Bot], bool] | None:
        """Run the script, inside `with`. Return what it passed to `run`, if it called that."""

        def take_over(bot_class: type[Bot], batch: bool) -> None:
            called.append((bot_class, batch))
            raise _RunCalled

        # Each copy of a bot has code of its own, which Python tunes to that copy's variables.
        code = marshal.loads(_compiled(self._file.read_bytes(), str(self._file)))
        called: list[tuple[type[Bot], bool]] = []
        client.take_over = take_over
        try:
            with suppress(_RunCalled):
                exec(code, vars(self._main))
        finally:
            client.take_over = None
        return called[0] if called else None

    def __enter__(self) -> None:
        modules = sys.modules
        os.chdir(self._folder)
        self._outer = sys.path, sys.argv, sys.stdin, sys.stdout, sys.stderr
        sys.path, sys.argv, sys.stdin, sys.stdout, sys.stderr = self._own
        self._hidden = {name: modules.pop(name) for name in self._replaced if name in modules}
        modules.update(self._modules)
        self._module_count = len(modules)

    def __exit__(self, *_: object) -> None:
        modules = sys.modules
        if len(modules) != self._module_count:
            self._claim_modules()
        for name in self._modules:
            modules.pop(name, None)
        modules.update(self._hidden)
        self._own = sys.path, sys.argv, sys.stdin, sys.stdout, sys.stderr
        sys.path, sys.argv, sys.stdin, sys.stdout, sys.stderr = self._outer
        os.chdir(self._outer_folder)

    def _claim_modules(self) -> None:
        """Note which of the modules that are loaded came from the bot's folder."""
        prefix = self._folder + os.sep
        compiled_packages = set()
        for name, module in list(sys.modules.items()):
            attributes = getattr(module, "__dict__", {})
            # A package with no __init__.py has only a `__path__`, whose text names its folder.
            origin = str(attributes.get("__file__") or attributes.get("__path__"))
            if prefix in origin:
                self._modules[name] = module
                if origin.endswith(tuple(EXTENSION_SUFFIXES)):
                    compiled_packages.add(name.partition(".")[0])
        for name, module in self._modules.items():
            if name.partition(".")[0] in compiled_packages:
                _extensions[self._script.folder][name] = module


class _Sink(io.BufferedIOBase):
    """A binary stream that adds all that is written to an Excerpt."""

    name = "<output>"

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._excerpt.add(data)
        return len(data)


@lru_cache(maxsize=16)
def _compiled(source: bytes, file: str) -> bytes:
    return marshal.dumps(compile(source, file, "exec", dont_inherit=True))


def _replaced_modules(script: Path, installed_first: frozenset[str]) -> list[str]:
    """The loaded modules to hide from the bot, because it has files of its own by those names."""
    for name in installed_first:
        with suppress(ImportError):
            import_module(name)
    names = {file.stem for file in script.parent.glob("*.py") if file != script}
    names |= {file.parent.name for file in script.parent.glob("*/__init__.py")}
    names -= installed_first | _NEVER_REPLACED | set(sys.builtin_module_names)
    return ["__main__", *(name for name in sys.modules if name.partition(".")[0] in names)]
