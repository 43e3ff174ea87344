"""Reads and checks the game.toml of a game program's folder."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from arena.errors import InputError, suggest
from arena.games.options import GameError
from arena.games.plain import MAX_SCORE
from arena.games.programs.game import Payoff, ProgramSpec, Rule
from arena.text import decode_text, printable, tidy_text
from arena.toml_file import MAX_BYTES, parse_toml
from arena.units import show_size

FILENAME = "game.toml"
KEYS = (
    "name",
    "build",
    "run",
    "players",
    "payoff",
    "ejected_score",
    "lowest_score",
    "house_bot",
    "starters",
    "description",
    "rules",
)
_EXAMPLES = {"run": '"./mygame"', "players": "2", "house_bot": '"bots/boss.py"'}
"""The keys that must be given, each with a value to suggest."""
_MOST_PLAYERS = 100
_LONGEST_NAME = 60
_MOST_DESCRIPTION_BYTES = 256 * 1024
_RULE_NAME = re.compile(r"[\w.-]+")


def is_game_folder(path: Path) -> bool:
    return os.path.isfile(path / FILENAME)  # noqa: PTH113 (it does not raise for a long name)


def read_game_toml(folder: Path) -> ProgramSpec:
    """What the folder's game.toml says. Raises GameError, which names the file, if it is wrong.

    `run` and `build` are checked where they are used, as a bot's are: see `bots/manifest.py`.
    """
    try:
        with (folder / FILENAME).open("rb") as stream:
            values = parse_toml(stream.read(MAX_BYTES + 1), FILENAME, KEYS)
    except InputError as error:
        raise GameError(str(error)) from None
    try:
        return _spec(values, folder)
    except GameError as error:
        raise GameError(f"{FILENAME}: {error}") from None


def _spec(values: Mapping[str, Any], folder: Path) -> ProgramSpec:
    defaults = _defaults(values.get("rules", {}))
    if misplaced := sorted(defaults.keys() & KEYS - values.keys()):
        raise GameError(f"{misplaced[0]} is below [rules], so it is a rule. Move it up.")
    for key, example in _EXAMPLES.items():
        if values.get(key, "") in ("", []):
            raise GameError(f"{key} is missing. Add a line such as: {key} = {example}")
    min_players, max_players = _players(values["players"])
    starters = _path(values, "starters", folder)
    if starters and not (folder / starters).is_dir():
        raise GameError(f"starters must name a folder, and {starters} is a file.")
    return ProgramSpec(
        name=_name(values.get("name", folder.name)),
        min_players=min_players,
        max_players=max_players,
        payoff=_payoff(values.get("payoff", "place")),
        ejected_score=_score(values, "ejected_score"),
        lowest_score=_score(values, "lowest_score"),
        house_bot=str(_path(values, "house_bot", folder)),
        starters=starters,
        description=_description(folder, _path(values, "description", folder)),
        defaults=defaults,
    )


def _name(given: object) -> str:
    name = tidy_text(given) if isinstance(given, str) else ""
    if not 0 < len(name) <= _LONGEST_NAME:
        raise GameError(f"name must be 1 to {_LONGEST_NAME} characters in quotes.")
    return name


def _players(given: object) -> tuple[int, int]:
    """The least and the most players."""
    span = given if isinstance(given, list) else [given]
    counts = [int(text) for text in map(str, span) if re.fullmatch(r"[0-9]{1,3}", text)]
    if not (
        len(counts) == len(span) <= 2
        and 1 <= counts[0] <= counts[-1]
        and 2 <= counts[-1] <= _MOST_PLAYERS
    ):
        raise GameError(
            f"players must be a number from 2 to {_MOST_PLAYERS}, or the least and the most, as"
            f" in players = [2, 4]. It is {printable(str(given))[:80]}."
        )
    return counts[0], counts[-1]


def _payoff(given: object) -> Payoff:
    word = str(given).strip().lower()[:80]
    choices: tuple[Payoff, ...] = get_args(Payoff)
    for choice in choices:
        if word == choice:
            return choice
    raise GameError(f"payoff cannot be {word!r}. {suggest(word, choices)}")


def _score(values: Mapping[str, Any], key: str) -> float | None:
    """The score that `key` gives. None if the key is left out."""
    if key not in values:
        return None
    try:
        score = float(str(values[key]))
    except ValueError:
        score = math.nan
    if not abs(score) < MAX_SCORE:
        raise GameError(f"{key} must be a number, such as {key} = -1.")
    return score


def _path(values: Mapping[str, Any], key: str, folder: Path) -> str | None:
    """The path that `key` gives, from the game's folder. None if the key is left out."""
    given = values.get(key, "")
    if given == "":
        return None
    if not (isinstance(given, str) and given.isprintable()):
        raise GameError(f"{key} must be a path in quotes, written with / and not a backslash.")
    path = os.path.normpath(given.strip().replace("\\", "/"))
    if path == "." or path.startswith("/") or path.split("/")[0] == "..":
        raise GameError(f"{key} must name something inside the game's folder, not {given[:200]}.")
    if not os.path.exists(folder / path):  # noqa: PTH110 (it does not raise for a long name)
        raise GameError(f"{key} names {given[:200]}, which is not in the game's folder.")
    return path


def _description(folder: Path, name: str | None) -> str:
    if name is None:
        return ""
    file = folder / name
    if not file.is_file() or file.stat().st_size > _MOST_DESCRIPTION_BYTES:
        raise GameError(
            f"description must name a text file of up to {show_size(_MOST_DESCRIPTION_BYTES)}."
        )
    return printable(decode_text(file.read_bytes())).strip()


def _defaults(given: object) -> dict[str, Rule]:
    if not isinstance(given, dict):
        raise GameError("give the rules under a line [rules], each as NAME = value.")
    for name, value in given.items():
        if name == "seed":
            raise GameError("seed cannot be a rule, since the arena gives each board its own.")
        if not _RULE_NAME.fullmatch(name):
            raise GameError(f"{name[:80]!r} cannot name a rule. Use letters, digits and _.")
        if not (isinstance(value, Rule) and str(value).isprintable()):
            raise GameError(f"the rule {name} must be a number, true, false or one line of text.")
    return given
