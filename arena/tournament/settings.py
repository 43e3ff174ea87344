"""The organiser's settings: arena.toml, overridden by flags."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from arena.errors import InputError, suggest
from arena.games import Game, GameError, catalog
from arena.model.limits import Limits
from arena.model.match import GameSpec
from arena.sandbox.detect import MODES
from arena.text import decode_text
from arena.toml_file import MAX_BYTES, parse_toml
from arena.units import MB, read_duration, read_size, show_duration

FILENAME = "arena.toml"
_GAME_KEYS = {"game", "players", "rules"}
_WEEK = 7 * 86400
_MAX_GAME_BYTES = 4 * MB


class Overrides(TypedDict, total=False):
    """The keys of arena.toml as keyword arguments. Plain numbers are seconds or bytes."""

    game: str | Path | None
    players: int | None
    boards: int | None
    rules: Mapping[str, object] | None
    move_time: str | float | None
    bank: str | float | None
    start_time: str | float | None
    memory: str | int | None
    sandbox: str | None
    workers: int | None
    cores: int | None


@dataclass(frozen=True)
class Settings:
    game: str = catalog.DEFAULT
    players: int | None = None
    boards: int = 5
    rules: Mapping[str, object] = field(default_factory=dict)
    move_time: float = Limits.move_time
    bank: float = Limits.bank
    start_time: float = Limits.start_time
    memory: int = Limits.memory
    sandbox: str = "auto"
    workers: int | None = None
    cores: int = 1
    game_from_file: bool = False
    """Whether arena.toml alone is to blame for a wrong game, rule or number of players."""

    @property
    def limits(self) -> Limits:
        return Limits(self.move_time, self.bank, self.start_time, self.memory)

    def game_spec(self) -> GameSpec:
        """The game, set up once to check its players and its rules."""
        try:
            name, source, kind = find_game(self.game)
            game = kind(self.players, self.rules)
        except GameError as error:
            if not self.game_from_file:
                raise InputError(str(error)) from None
            misplaced = sorted(self.rules.keys() & _READERS.keys())
            hint = f" The setting {misplaced[0]} belongs above [rules]." if misplaced else ""
            raise InputError(f"{FILENAME}: {error}{hint}") from None
        if game.players < 2:
            raise InputError(f"A tournament needs two seats or more, and {name} has one.")
        version = str(game.version)
        return GameSpec(name, game.players, game.rules, version, game.unit, game.units(), source)


def find_game(text: str) -> tuple[str, str | None, type[Game]]:
    """The game's name, its source if it is a file, and its class."""
    if not _is_file(text):
        return text, None, catalog.find(text)
    path = Path(text)
    if not path.is_file():
        raise GameError(f"There is no game file {path}.")
    if path.stat().st_size > _MAX_GAME_BYTES:
        raise GameError(f"{path} is larger than {_MAX_GAME_BYTES // MB} MB.")
    source = decode_text(path.read_bytes())
    return path.name, source, catalog.from_source(source, path.name)


def _is_file(game: str) -> bool:
    return game.lower().endswith(".py")


def read_settings(folder: Path, overrides: Overrides) -> Settings:
    saved = _read_file(folder / FILENAME)
    given = {}
    for key, value in overrides.items():
        if key not in _READERS:
            raise InputError(f"There is no setting {key!r}. {suggest(key, _READERS)}")
        if value is not None:
            given[key] = _read(key, value, f"--{key.replace('_', '-')}")
    for values in (saved, given):
        game = values.get("game", "")
        if _is_file(game) and (values is saved or not Path(game).expanduser().exists()):
            game = str(folder / Path(game).expanduser())
        if game:
            values["game"] = str(Path(game).expanduser().resolve()) if _is_file(game) else game
    if given.get("game") not in (None, saved.get("game", catalog.DEFAULT)):
        saved = {key: saved[key] for key in saved.keys() - _GAME_KEYS}
    from_file = bool(saved.keys() & _GAME_KEYS) and not given.keys() & _GAME_KEYS
    rules = {**saved.get("rules", {}), **given.get("rules", {})}
    return Settings(**{**saved, **given, "rules": rules}, game_from_file=from_file)


def _read_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    with path.open("rb") as stream:
        values = parse_toml(stream.read(MAX_BYTES + 1), FILENAME, [*_READERS, "seed"])
    if "seed" in values:
        raise InputError(f"{FILENAME}: seed is a flag only, since bots could guess a written one.")
    # As text, so that a bare number of unknown unit is refused.
    return {
        key: _read(key, value if isinstance(value, dict) else str(value), f"{FILENAME}: {key}")
        for key, value in values.items()
    }


def _read(key: str, value: object, where: str) -> Any:
    try:
        return _READERS[key](value)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _whole(most: int) -> Callable[[object], int]:
    def read(given: object) -> int:
        text = str(given).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise InputError(f"{given!r} is not a whole number from 1 to {most:,}.")
        return int(text)

    return read


def _time(least: float) -> Callable[[object], float]:
    def read(given: object) -> float:
        seconds = given if isinstance(given, int | float) else read_duration(given)
        if not least <= seconds <= _WEEK:
            raise InputError(f"{given!r} is not from {show_duration(least)} to a week.")
        return seconds

    return read


def _memory(given: object) -> int:
    size = given if isinstance(given, int) else read_size(given)
    if not 16 * MB <= size <= MB * MB:
        raise InputError(f"{given!r} is not from 16 MB to 1 TB.")
    return size


def _mode(given: object) -> str:
    mode = str(given).strip().lower()
    if mode not in MODES:
        raise InputError(f"{given!r} is not a sandbox mode. {suggest(mode, MODES)}")
    return mode


def _game(given: object) -> str:
    name = str(given).strip()
    return catalog.DEFAULT if name.lower() == catalog.DEFAULT else name


def _rules(given: object) -> dict[str, object]:
    if not isinstance(given, Mapping):
        raise InputError("give the rules under a line [rules], each as name = value.")
    return dict(given)


_READERS: dict[str, Callable[[object], Any]] = {
    "game": _game,
    "players": _whole(100),
    "boards": _whole(1000),
    "rules": _rules,
    "move_time": _time(0.001),
    "bank": _time(0),
    "start_time": _time(0.01),
    "memory": _memory,
    "sandbox": _mode,
    "workers": _whole(1024),
    "cores": _whole(1024),
}
