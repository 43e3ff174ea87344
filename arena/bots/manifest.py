"""How a bot is built and run: what its bot.toml says, or what its files make obvious."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path, PurePath

from arena.bots.languages import INTERPRETERS, Language
from arena.bots.params import Param, check_params
from arena.bots.recipes import Recipe
from arena.bots.unpack.file_kinds import MANIFEST
from arena.bots.unpack.files import is_desktop_litter, walk
from arena.bots.unpack.kaggle_agent import ADAPTER, imports_the_protocol, is_agent
from arena.bots.unpack.main_script import has_own_script, main_script, runs_in_own_folder
from arena.bots.unpack.source_or_script import bot_to_build, plainly_has_a_script
from arena.bots.unpack.trees import File, FolderTree
from arena.errors import BotError, InputError, suggest
from arena.games.programs import game_toml
from arena.toml_file import MAX_BYTES, parse_toml

GAME_MARK = ".arena-game"
"""An empty file that the arena adds to its copy of a game program, whose game.toml then counts."""
_KEYS = ("name", "run", "build", "transport", "params")
_TRANSPORTS = ("zeromq", "stdio")
_SHELL_SYNTAX = re.compile(r"[|&;<>*$`\n]|^\w+=")
_WINDOWS_PATH = re.compile(r"(?<![\w.\\-])([\w.-]++)(?:\\[\w.-]++)++")
# In TOML's double quotes, the \b of "src\bot.py" is read as a backspace, and so on.
_ESCAPES = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_ESCAPED_PATH = re.compile(r"(?<![\w./-])[\w./-]++(?:[\x08\f\n\r\t][\w./-]++)++")


class Transport(StrEnum):
    """How a bot's messages travel."""

    ZEROMQ = "zeromq"
    STDIO = "stdio"
    EITHER = "either"
    """It is offered both, and its hello decides."""
    LINES = "lines"
    """A game program's own lines. The game decides on that, and never the bot."""


@dataclass(frozen=True)
class Manifest:
    """A bot's name, commands, transport and parameters."""

    name: str | None
    run: tuple[str, ...]
    build: tuple[str, ...]
    transport: Transport
    params: dict[str, Param] = field(default_factory=dict)
    main_file: str | None = None
    """The file that the arena took for the bot. None if its bot.toml gives `run`."""
    language: Language | None = None
    """Set if the arena worked out its build."""
    names_to_compile: Mapping[str, str] = field(default_factory=dict)
    """For such a build: each file of code, with the name that its compiler needs it to have."""
    filename: str = MANIFEST
    """The file in which its commands are given, or could be."""


def read_manifest(folder: Path) -> Manifest:
    """The manifest of the bot in `folder`. Raises BotError if it is wrong or unclear."""
    if (folder / GAME_MARK).is_file():
        return _manifest_of_game(folder)
    values = _values(folder / MANIFEST, _KEYS)
    written = str(values.get("transport", "zeromq"))[:80]
    transport = written.strip().lower().replace("zmq", "zeromq")
    if transport not in _TRANSPORTS:
        hint = suggest(transport, _TRANSPORTS)
        raise BotError(f"{MANIFEST}: transport cannot be {written!r}. {hint}")
    name = values.get("name")
    if not isinstance(name, str | None):
        raise BotError(f'{MANIFEST}: name must be text in quotes, such as name = "ada".')
    try:
        params = check_params(values.get("params", {}))
    except InputError as error:
        raise BotError(f"{MANIFEST}: {error}") from None
    run = _command(values, "run", folder / MANIFEST)
    if not run and (below := sorted(params.keys() & {"run", "build"})):
        raise BotError(
            f"{MANIFEST}: {below[0]} is below [params], so it is a parameter. Move it up."
        )
    build = _command(values, "build", folder / MANIFEST)
    manifest = Manifest(name, run, build, Transport(transport), params)
    if not run:
        manifest = _with_obvious_commands(manifest, folder)
    if transport != "stdio":
        manifest = replace(manifest, run=_with_adapter(manifest.run, folder))
    if "transport" not in values and not _surely_uses_zeromq(manifest, folder):
        manifest = replace(manifest, transport=Transport.EITHER)
    return manifest


def _manifest_of_game(folder: Path) -> Manifest:
    file = folder / game_toml.FILENAME
    values = _values(file, game_toml.KEYS)
    if not (run := _command(values, "run", file)):
        raise BotError(f'{file.name}: run is missing. Add a line such as: run = "./mygame"')
    build = _command(values, "build", file)
    return Manifest(name=None, run=run, build=build, transport=Transport.STDIO, filename=file.name)


def _with_obvious_commands(manifest: Manifest, folder: Path) -> Manifest:
    """The manifest with the commands that the files call for, when no `run` is given."""
    tree = FolderTree(folder)
    # The subfolders may hold thousands of files, so they are listed only if they have to be.
    top = [file for name in tree.children("") if (file := tree.file(name))]
    top = sorted([file for file in top if not is_desktop_litter(file.name)] or top)
    files = top if plainly_has_a_script(top) else sorted(walk(tree, ""))
    if not manifest.build and (compiled := bot_to_build(files)):
        recipe = Recipe(compiled, files)
        return replace(
            manifest,
            run=recipe.run(),
            build=recipe.build(),
            main_file=compiled.main,
            language=compiled.language,
            names_to_compile=recipe.names_to_compile,
        )
    files = top if has_own_script(top) else files
    name = main_script(files)
    return replace(manifest, run=_script_command(name, files), main_file=name)


def _script_command(name: str, files: Sequence[File]) -> tuple[str, ...]:
    """The command that starts the script of that name."""
    file = next(file for file in files if file.name == name)
    if not runs_in_own_folder(file) or is_agent(file, files):
        return (f"./{name}",)
    script = PurePath(name)
    start = [*INTERPRETERS.get(script.suffix.lower(), "").split(), f"./{script.name}"]
    return ("sh", "-ec", f"cd {shlex.quote(f'./{script.parent}')}; exec {shlex.join(start)}")


def _surely_uses_zeromq(manifest: Manifest, folder: Path) -> bool:
    """Whether it is a Python bot that the SDK, or the adapter for Kaggle's agents, speaks for.

    Such a bot is not offered its standard streams, so that `breakpoint()` can have them.
    """
    if manifest.run[: len(ADAPTER)] == ADAPTER:
        return True
    tree = FolderTree(folder)
    named = [manifest.main_file] if manifest.main_file else manifest.run
    paths = [PurePath(word) for word in named if word.endswith(".py") and ".." not in word]
    script = tree.file(str(paths[0])) if paths and not paths[0].is_absolute() else None
    if script is None or tree.exists(str(paths[0].with_name("protocol.py"))):
        return False
    return imports_the_protocol(script, walk(tree, ""))


def _with_adapter(run: tuple[str, ...], folder: Path) -> tuple[str, ...]:
    """The command that runs a Kaggle agent, if `run` starts one. Otherwise `run`."""
    *interpreter, path = run
    if interpreter not in ([], ["python"], ["python3"]) or path.startswith("/") or ".." in path:
        return run
    tree = FolderTree(folder)
    script = tree.file(str(PurePath(path))) if path.lower().endswith(".py") else None
    return (*ADAPTER, path) if script and is_agent(script, walk(tree, "")) else run


def _values(file: Path, keys: Sequence[str]) -> dict[str, object]:
    """The values in a bot.toml or a game.toml. There are none if the file is missing."""
    if not file.is_file():
        return {}
    try:
        with file.open("rb") as stream:
            return parse_toml(stream.read(MAX_BYTES + 1), file.name, keys)
    except InputError as error:
        raise BotError(str(error)) from None


def _command(values: dict[str, object], key: str, file: Path) -> tuple[str, ...]:
    """The arguments of the "run" or "build" command in `file`. Empty if it has none."""
    given = values.get(key, "")
    if "\0" in (" ".join(map(str, given)) if isinstance(given, list) else str(given)):
        raise BotError(f"{file.name}: {key} holds a NUL character.")
    if isinstance(given, list) and all(isinstance(word, str) for word in given):
        return tuple(_with_slashes(word, key, file, quoted=True) for word in given)
    if not isinstance(given, str):
        raise BotError(f'{file.name}: {key} must be a command, such as {key} = "python bot.py".')
    given = _with_slashes(given, key, file, quoted="'" in given or '"' in given)
    if _SHELL_SYNTAX.search(given.strip()):
        return ("sh", "-ec", given)
    try:
        return tuple(shlex.split(given))
    except ValueError as error:
        raise BotError(f"{file.name}: {key} cannot be read as a command: {error}.") from None


def _with_slashes(command: str, key: str, file: Path, quoted: bool) -> str:
    """The command with slashes in its Windows paths.

    If it is `quoted`, a backslash may mean something else, so only paths that exist are changed.
    """
    tree = FolderTree(file.parent)

    def exists(path: str) -> bool:
        return not path.startswith("/") and ".." not in path and tree.exists(path)

    def unescaped(written: re.Match[str]) -> str:
        path = written[0].translate(_ESCAPES)
        return path if exists(path) or written[0].startswith(".\b") else written[0]

    def slashed(written: re.Match[str]) -> str:
        path = written[0].replace("\\", "/")
        return path if not quoted or exists(path) else written[0]

    command = _WINDOWS_PATH.sub(slashed, _ESCAPED_PATH.sub(unescaped, command))
    if re.search(r"\w[\x08\f]\w", command):
        raise BotError(f"{file.name}: {key} has a backslash in a path. Write paths with / instead.")
    return command
