"""Reads a TextArena game's source, to find what bars it before any of it runs.

Some games download word lists as soon as they are imported, so trying them is no way to find out.
"""

import ast
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

from arena.games.options import GameError

_GAMES = "textarena.envs."
_DOWNLOADS = "it downloads word lists"
_CALLS_A_PROVIDER = "it calls a language model of its own, at a provider"
_USES_THE_NETWORK = "it may use the network"
_BARRED = {
    "nltk": _DOWNLOADS,
    "textarena.envs.utils.word_lists": _DOWNLOADS,
    "openai": _CALLS_A_PROVIDER,
    "textarena.agents": _CALLS_A_PROVIDER,
    "textarena.envs.utils.jury": _CALLS_A_PROVIDER,
    **dict.fromkeys(
        ("asyncio", "ftplib", "http", "socket", "subprocess", "textarena.api", "urllib"),
        _USES_THE_NETWORK,
    ),
}
"""The modules that a game must not use, each with the reason."""
_OFFLINE = {"chess", "numpy", "rich", "textarena", *sys.stdlib_module_names}
"""The packages that a game may use. Of any other, nobody has checked that it stays offline."""


class GameSource:
    """The source of the game in `module`, and of the other games' modules that it imports.

    `root` is TextArena's folder. Raises GameError, with a clause that says why, if the game cannot
    be played.
    """

    def __init__(self, root: Path, module: str) -> None:
        self._root = root
        self.modules: list[str] = []
        """The names of the modules that were read."""
        self.has_chance = False
        """Whether any of them draws random numbers."""
        file = self._file_of(module)
        if file is None:
            raise GameError(f"TextArena lists it, but has no module {module}")
        # This comes before parsing, so that a puzzle gets this reason on any Python.
        if b"SinglePlayerState" in file.read_bytes():
            raise GameError("it is for one player")
        self._read(module)

    def _file_of(self, module: str) -> Path | None:
        """Return the file of one of the games' modules, or None if that is no such module."""
        if not module.startswith(_GAMES):
            return None
        path = self._root.joinpath(*module.split(".")[1:])
        files = (path / "__init__.py", path.with_suffix(".py"))
        return next((file for file in files if file.is_file()), None)

    def _read(self, module: str) -> None:
        """Check a module, and then every module of the games that importing it would run."""
        file = self._file_of(module)
        if file is None or module in self.modules:
            return
        self.modules.append(module)
        try:
            tree = ast.parse(file.read_bytes())
        except SyntaxError:
            python = f"{sys.version_info.major}.{sys.version_info.minor}"
            raise GameError(f"it is written for a newer Python than {python}") from None
        parent = module.rpartition(".")[0]
        package = module if file.name == "__init__.py" else parent
        used = list(_names_used(tree, package))
        for name in used:
            _check_allowed(name)
        self.has_chance = self.has_chance or any(map(_draws, ast.walk(tree)))
        for name in (parent, *used):
            self._read(name)


def _names_used(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the full name of all that a module of `package` imports, or takes from TextArena."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                origin = resolve_name("." * level + (module or ""), package)
                yield origin
                yield from (f"{origin}.{alias.name}" for alias in aliases)
            case ast.Attribute(value=ast.Name(id="ta" | "textarena"), attr=attribute):
                yield f"textarena.{attribute}"


def _check_allowed(name: str) -> None:
    for barred, reason in _BARRED.items():
        if name == barred or name.startswith(f"{barred}."):
            raise GameError(reason)
    package = name.partition(".")[0]
    if package not in _OFFLINE:
        raise GameError(f"it needs the package {package}, which may use the network")


def _draws(node: ast.AST) -> bool:
    """Whether the node uses a module `random`. Many games import it, and then never do."""
    match node:
        case ast.Name(id="random") | ast.Attribute(attr="random") | ast.ImportFrom(module="random"):
            return True
    return False
