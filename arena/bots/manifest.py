"""How a bot is built and run: what its bot.toml says, or what its files make obvious."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from arena.bots.params import Param, check_params
from arena.bots.unpack.files import is_desktop_litter, walk
from arena.bots.unpack.kaggle_agent import ADAPTER, is_agent
from arena.bots.unpack.main_script import (
    INTERPRETERS,
    MANIFEST,
    has_own_script,
    main_script,
    runs_in_own_folder,
)
from arena.bots.unpack.trees import FolderTree
from arena.errors import BotError, InputError, suggest
from arena.toml_file import MAX_BYTES, parse_toml

_KEYS = ("name", "run", "build", "transport", "params")
_TRANSPORTS = ("zeromq", "stdio")
_SHELL_SYNTAX = re.compile(r"[|&;<>*$`\n]|^\w+=")
_WINDOWS_PATH = re.compile(r"(?<![\w.\\-])([\w.-]++)(?:\\[\w.-]++)++")
# In TOML's double quotes, the \b of "src\bot.py" is read as a backspace, and so on.
_ESCAPES = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_ESCAPED_PATH = re.compile(r"(?<![\w./-])[\w./-]++(?:[\x08\f\n\r\t][\w./-]++)++")


@dataclass(frozen=True)
class Manifest:
    """A bot's name, commands, transport and parameters."""

    name: str | None
    run: tuple[str, ...]
    build: tuple[str, ...]
    stdio: bool
    params: dict[str, Param] = field(default_factory=dict)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of the bot in `folder`. Raises BotError if it is wrong or unclear."""
    values = _values(folder / MANIFEST)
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
    run = _command(values, "run", folder)
    if not run and (below := sorted(params.keys() & {"run", "build"})):
        raise BotError(
            f"{MANIFEST}: {below[0]} is below [params], so it is a parameter. Move it up."
        )
    run = run or _obvious_command(folder)
    return Manifest(
        name=name,
        run=run if transport == "stdio" else _with_adapter(run, folder),
        build=_command(values, "build", folder),
        stdio=transport == "stdio",
        params=params,
    )


def _obvious_command(folder: Path) -> tuple[str, ...]:
    """The command that starts the main script, for a bot whose bot.toml gives no `run`."""
    tree = FolderTree(folder)
    # This runs before every match, so the subfolders are listed only if they have to be.
    top = [file for name in tree.children("") if (file := tree.file(name))]
    top = [file for file in top if not is_desktop_litter(file.name)] or top
    files = {file.name: file for file in (top if has_own_script(top) else walk(tree, ""))}
    name = main_script([files[name] for name in sorted(files)])
    if not runs_in_own_folder(files[name]) or is_agent(files[name], files.values()):
        return (f"./{name}",)
    script = PurePath(name)
    start = [*INTERPRETERS.get(script.suffix.lower(), "").split(), f"./{script.name}"]
    return ("sh", "-ec", f"cd {shlex.quote(f'./{script.parent}')}; exec {shlex.join(start)}")


def _with_adapter(run: tuple[str, ...], folder: Path) -> tuple[str, ...]:
    """The command that runs a Kaggle agent, if `run` starts one. Otherwise `run`."""
    *interpreter, path = run
    if interpreter not in ([], ["python"], ["python3"]) or path.startswith("/") or ".." in path:
        return run
    tree = FolderTree(folder)
    script = tree.file(str(PurePath(path))) if path.lower().endswith(".py") else None
    return (*ADAPTER, path) if script and is_agent(script, walk(tree, "")) else run


def _values(file: Path) -> dict[str, object]:
    """The values in a bot.toml. There are none if the file is missing."""
    if not file.is_file():
        return {}
    try:
        with file.open("rb") as stream:
            return parse_toml(stream.read(MAX_BYTES + 1), MANIFEST, _KEYS)
    except InputError as error:
        raise BotError(str(error)) from None


def _command(values: dict[str, object], key: str, folder: Path) -> tuple[str, ...]:
    """The arguments of the "run" or "build" command. Empty if the manifest has none."""
    given = values.get(key, "")
    if "\0" in (" ".join(map(str, given)) if isinstance(given, list) else str(given)):
        raise BotError(f"{MANIFEST}: {key} holds a NUL character.")
    if isinstance(given, list) and all(isinstance(word, str) for word in given):
        return tuple(_with_slashes(word, key, folder, quoted=True) for word in given)
    if not isinstance(given, str):
        raise BotError(f'{MANIFEST}: {key} must be a command, such as {key} = "python bot.py".')
    given = _with_slashes(given, key, folder, quoted="'" in given or '"' in given)
    if _SHELL_SYNTAX.search(given.strip()):
        return ("sh", "-ec", given)
    try:
        return tuple(shlex.split(given))
    except ValueError as error:
        raise BotError(f"{MANIFEST}: {key} cannot be read as a command: {error}.") from None


def _with_slashes(command: str, key: str, folder: Path, quoted: bool) -> str:
    """The command with slashes in its Windows paths.

    If it is `quoted`, a backslash may mean something else, so only paths that exist are changed.
    """
    tree = FolderTree(folder)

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
        raise BotError(f"{MANIFEST}: {key} has a backslash in a path. Write paths with / instead.")
    return command
