"""How a bot is built and run: what its bot.toml says, or what its files make obvious."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from arena.errors import BotError, InputError, suggest
from arena.toml_file import parse_toml

FILENAME = "bot.toml"
INTERPRETERS = {
    ".py": "python",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".sh": "bash",
    ".rb": "ruby",
    ".pl": "perl",
    ".lua": "lua",
    ".php": "php",
    ".r": "Rscript",
    ".jl": "julia",
    ".java": "java",
    ".jar": "java -jar",
}
_TRANSPORTS = ("zeromq", "stdio")
_BINARY_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


@dataclass(frozen=True)
class Manifest:
    name: str | None
    run: tuple[str, ...]
    build: tuple[str, ...]
    stdio: bool


def read_manifest(folder: Path) -> Manifest:
    file = folder / FILENAME
    keys = ("name", "run", "build", "transport")
    try:
        values = parse_toml(file.read_bytes(), FILENAME, keys) if file.is_file() else {}
    except InputError as error:
        raise BotError(str(error)) from None
    transport = str(values.get("transport", "zeromq")).strip().lower().replace("zmq", "zeromq")
    if transport not in _TRANSPORTS:
        hint = suggest(transport, _TRANSPORTS)
        raise BotError(f"{FILENAME}: transport cannot be {values['transport']!r}. {hint}")
    if not isinstance(values.get("name", ""), str):
        raise BotError(f'{FILENAME}: name must be text in quotes, such as name = "ada".')
    return Manifest(
        name=values.get("name"),
        run=_command(values, "run") or (f"./{_main_script(folder)}",),
        build=_command(values, "build"),
        stdio=transport == "stdio",
    )


def is_program(head: bytes) -> bool:
    """Whether a file that begins with `head` says for itself that it can be run."""
    return head.startswith((b"#!", *_BINARY_MARKS))


def first_line(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.readline(256)


def _command(values: dict[str, object], key: str) -> tuple[str, ...]:
    given = values.get(key, "")
    if "\0" in (" ".join(map(str, given)) if isinstance(given, list) else str(given)):
        raise BotError(f"{FILENAME}: {key} holds a NUL character.")
    if isinstance(given, list) and all(isinstance(word, str) for word in given):
        return tuple(given)
    if not isinstance(given, str):
        raise BotError(f'{FILENAME}: {key} must be a command, such as {key} = "python bot.py".')
    if re.search(r"[|&;<>*$`\n]|^\w+=", given.strip()):
        return ("sh", "-ec", given)
    try:
        return tuple(shlex.split(given))
    except ValueError as error:
        raise BotError(f"{FILENAME}: {key} cannot be read as a command: {error}.") from None


def _main_script(folder: Path) -> str:
    scripts = sorted(
        file
        for file in folder.iterdir()
        if file.is_file() and (file.suffix.lower() in INTERPRETERS or is_program(first_line(file)))
    )
    named = [f for f in scripts if f.stem.lower() in ("bot", "main", "__main__", "index")]
    speaking = [f for f in scripts if re.search(rb"ARENA_ENDPOINT|\brun\(\w+\)", f.read_bytes())]
    for candidates in (scripts, [f for f in named if f in speaking], named, speaking):
        if len(candidates) == 1:
            return candidates[0].name
    if scripts:
        raise BotError(
            f"It is not clear which script to run: {', '.join(f.name for f in scripts[:8])}."
            f' Add a {FILENAME} that says, such as run = "{scripts[0].name}".'
        )
    raise BotError(
        f"It has no script to run: none ends in {', '.join(INTERPRETERS)} or starts with #!."
        f" For anything else, submit a folder with a {FILENAME} that gives `run`, and `build`."
    )
