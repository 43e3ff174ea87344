"""The organiser's settings: arena.toml, overridden by flags.

A setting is declared once, as a field of Settings. Its key, its flag and its help follow from that.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, get_args

from arena.errors import InputError, suggest
from arena.games import Game, GameError, catalog
from arena.games.plain import FlawError
from arena.games.programs import game_toml
from arena.games.programs.game import GameProgram
from arena.games.sides import sides_of
from arena.model.gateway import GatewaySettings
from arena.model.limits import Limits
from arena.model.match import Deals, Forfeit, GameSpec, Partners
from arena.model.rows import RankBy
from arena.sandbox.detect import MODES
from arena.settings import setting_values as values
from arena.settings.closes import Closes, read_closes
from arena.settings.gateway import GATEWAY_KEYS, read_gateway
from arena.text import decode_text
from arena.toml_file import MAX_BYTES, parse_toml
from arena.units import MB
from protocol.kaggle import PREFIX as KAGGLE

FILENAME = "arena.toml"
_GAME_KEYS = {"game", "players", "rules"}
_MAX_GAME_BYTES = 4 * MB


class Declaration(NamedTuple):
    """How one setting is read, and how its flag is shown in the help."""

    read: Callable[[object], Any]
    """Checks a value as a person gave it, and returns it as the arena uses it."""
    metavar: str
    help: str
    group: str
    """A command takes the flags of the groups that concern it. None takes the group "file"."""


def _setting(
    default: Any, read: Callable[[object], Any], metavar: str, text: str, group: str = "play"
) -> Any:
    """Make a field of Settings that carries its Declaration. `text` is its help."""
    declaration = Declaration(read, metavar, text, group)
    return field(default_factory=lambda: default, metadata={Declaration: declaration})


@dataclass(frozen=True)
class Settings:
    """The settings in force for one command. Times are in seconds, and sizes in bytes."""

    game: str = _setting(
        catalog.DEFAULT,
        values.game,
        "GAME",
        "A name, a .py file, a folder with a game.toml, openspiel:NAME, kaggle:NAME or"
        " textarena:NAME.",
    )
    players: int | None = _setting(
        None, values.whole(1, 100), "N", "Seats at a table. Default: the game's usual number."
    )
    boards: int = _setting(5, values.whole(1, 1000), "N", "Boards in a match.")
    rules: Mapping[str, object] = _setting(
        {}, values.rules, "NAME=VALUE", "An option of the game; see `arena games`. Repeatable."
    )
    opening: int = _setting(0, values.whole(0, 1000), "N", "Random moves that begin each board.")
    deals: Deals = _setting(
        "duplicate",
        values.choice("a way to deal", get_args(Deals)),
        "WAY",
        "duplicate, or fresh: new deals in each leg, which no bot can remember.",
    )
    forfeit: Forfeit | None = _setting(
        None,
        values.choice("what a forfeit can cost", get_args(Forfeit)),
        "WHAT",
        "What a forfeit costs: match or game. Default: match, but game in Kaggle's and programs.",
    )
    partners: Partners = _setting(
        "same",
        values.choice("a way to choose partners", get_args(Partners)),
        "WAY",
        "In a game with sides. same: one bot fills a side. mixed: a bot for each seat.",
    )
    move_time: float = _setting(Limits.move_time, values.time(0.001), "TIME", "For each move.")
    bank: float = _setting(
        Limits.bank, values.time(0), "TIME", "A leg's allowance for moves that run over."
    )
    start_time: float = _setting(
        Limits.start_time, values.time(0.01), "TIME", "To start, and get ready for a leg's games."
    )
    memory: int = _setting(Limits.memory, values.size(16 * MB), "SIZE", "For each bot.")
    sandbox: str = _setting(
        "auto", values.choice("a sandbox mode", MODES), "MODE", "auto, required or off."
    )
    workers: int | None = _setting(
        None, values.whole(1, 1024), "N", "Matches played at once. Default: one a core."
    )
    cores: int = _setting(1, values.whole(1, 1024), "N", "Cores for each table.")
    gateway: GatewaySettings | None = _setting(
        None, read_gateway, "TABLE", "The provider of language models that bots may call.", "file"
    )
    rank_by: RankBy = _setting(
        "rating",
        values.choice("a way to rank", get_args(RankBy)),
        "KEY",
        "rating or payoff.",
        "ranking",
    )
    closes: Closes | None = _setting(
        None, read_closes, "WHEN", 'When uploads end: "2027-03-05 23:59 AoE", or never.', "server"
    )
    upload_size: int = _setting(20 * MB, values.size(1024), "SIZE", "Of one upload.", "server")
    unpacked_size: int = _setting(
        200 * MB, values.size(1024), "SIZE", "Of one upload, unpacked.", "server"
    )
    uploads_per_day: int = _setting(30, values.whole(1, 10**6), "N", "For each author.", "server")
    uploads_waiting: int = _setting(
        1, values.whole(1, 100), "N", "That an author may have waiting at a time.", "server"
    )
    tests_per_day: int = _setting(
        10, values.whole(0, 10**6), "N", "Private tests for each author. 0 allows none.", "server"
    )
    test_time: float = _setting(
        600.0, values.time(1), "TIME", "The workers' time for one private test.", "server"
    )
    author_disk: int = _setting(
        1024 * MB, values.size(1024), "SIZE", "For all of an author's versions.", "server"
    )
    sign_ins_per_minute: int = _setting(
        10, values.whole(1, 10**6), "N", "Wrong passwords for one member and address.", "server"
    )
    join_code: str | None = _setting(
        None, values.join_code, "CODE", "Lets anyone who has it sign up.", "server"
    )
    team_size: int = _setting(
        1, values.whole(1, 100), "N", "The members that an author may have.", "server"
    )
    session_idle: float = _setting(
        7200.0, values.time(1), "TIME", "Until a browser that is not used is signed out.", "server"
    )

    from_flags: frozenset[str] = frozenset()
    """The keys that were given for this command."""
    from_file: frozenset[str] = frozenset()
    """The keys that were taken from arena.toml."""

    @cached_property
    def limits(self) -> Limits:
        """The bots' limits. A clock that the organiser has not set is the game's, if it has one."""
        clocks = {"move_time": self.move_time, "bank": self.bank}
        for key in clocks.keys() - self.from_flags - self.from_file:
            if (usual := getattr(type(self.game_spec().load()), key)) is not None:
                clocks[key] = usual
        return Limits(**clocks, start_time=self.start_time, memory=self.memory)

    def rank_by_or(self, usual: RankBy) -> RankBy:
        """What to rank by: as the organiser has set it, or else `usual`."""
        return self.rank_by if "rank_by" in self.from_flags | self.from_file else usual

    def load_game(self) -> Game:
        """The game itself. A game program knows its folder, as one loaded from a spec does not."""
        spec = self.game_spec()
        *_, game_class = find_game(self.game)
        return game_class(spec.players, spec.rules)

    def game_spec(self) -> GameSpec:
        """The game, set up once to check its players and its rules.

        A game program has no digest yet. `Setup.game` copies it, and gives it one.
        """
        try:
            name, source, game_class = find_game(self.game)
            game = game_class(self.players, self.rules)
        except GameError as error:
            file_is_to_blame = self.from_file & _GAME_KEYS and not self.from_flags & _GAME_KEYS
            if not file_is_to_blame:
                raise InputError(str(error)) from None
            misplaced = sorted(self.rules.keys() & DECLARED.keys())
            hint = f" The setting {misplaced[0]} belongs above [rules]." if misplaced else ""
            raise InputError(f"{FILENAME}: {error}{hint}") from None
        if game.players < 2:
            raise InputError(f"A tournament needs two seats or more, and {name} has one.")
        try:
            sides = sides_of(game)
        except FlawError as flaw:
            raise InputError(f"The game {game.name} has a flaw: {flaw}.") from None
        return GameSpec(
            name=name,
            players=game.players,
            rules=game.rules,
            version=str(game.version),
            unit=game.unit,
            units=game.units(),
            source=source,
            sides=sides,
            program=game.program if isinstance(game, GameProgram) else None,
        )


DECLARED: dict[str, Declaration] = {
    setting.name: setting.metadata[Declaration] for setting in fields(Settings) if setting.metadata
}
"""Every setting, by its key."""


def usual_forfeit(game: GameSpec) -> Forfeit:
    """What a forfeit costs in that game, unless the organiser says."""
    return "game" if game.program or game.name.lower().startswith(KAGGLE) else "match"


def find_game(text: str) -> tuple[str, str | None, type[Game]]:
    """The game's name, its source if it is a file, and its class."""
    if folder := _game_folder(Path(text)):
        game_class = catalog.from_folder(folder)
        return game_class.name, None, game_class
    if not _is_file(text):
        try:
            game_class = catalog.find(text)
        except GameError:
            if os.path.isdir(text):  # noqa: PTH112 (it does not raise for a long name)
                raise GameError(f"{text} is a folder, but has no game.toml.") from None
            raise
        return (game_class.name if issubclass(game_class, GameProgram) else text), None, game_class
    path = Path(text)
    if not path.is_file():
        raise GameError(f"There is no game file {path}.")
    if path.stat().st_size > _MAX_GAME_BYTES:
        raise GameError(f"{path} is larger than {_MAX_GAME_BYTES // MB} MB.")
    source = decode_text(path.read_bytes())
    if game_toml.is_game_folder(path.parent) and "arena.games" not in source:
        raise GameError(f"{path} is part of a game program. Name its folder: {path.parent}")
    return path.name, source, catalog.from_source(source, path.name)


def _is_file(game: str) -> bool:
    return game.lower().endswith(".py")


def _game_folder(path: Path) -> Path | None:
    """The folder of the game program at `path`, which may also be that of its game.toml."""
    folder = path.parent if path.name == game_toml.FILENAME else path
    return folder.resolve() if game_toml.is_game_folder(folder) else None


def _located(game: str, places: Sequence[Path]) -> str:
    """The game's whole path, if it is a file or a folder, from the first of `places` that has it.

    Any other game stays as it is.
    """
    paths = [place / os.path.expanduser(game) for place in places]  # noqa: PTH111 (it never raises)
    if _is_file(game):
        return str(next(filter(os.path.exists, paths), paths[-1]).resolve())
    return str(next(filter(None, map(_game_folder, paths)), game))


def read_settings(folder: Path, overrides: Mapping[str, object]) -> Settings:
    """Read the folder's arena.toml, and apply the overrides from flags or arguments.

    An override of None is ignored. In an override, a plain number is seconds or bytes.
    """
    saved = _read_file(folder / FILENAME)
    given = {}
    for key, value in overrides.items():
        if key not in DECLARED:
            raise InputError(f"There is no setting {key!r}. {suggest(key, DECLARED)}")
        if value is not None:
            has_flag = DECLARED[key].group != "file"
            given[key] = _read(key, value, f"--{key.replace('_', '-')}" if has_flag else key)
    # A game's path in arena.toml is relative to the league. One in a flag is looked for in the
    # working folder first.
    if saved.get("game"):
        saved["game"] = _located(saved["game"], [folder])
    if given.get("game"):
        given["game"] = _located(given["game"], [Path(), folder])
    if given.get("game") not in (None, saved.get("game", catalog.DEFAULT)):
        # The file's players and rules were meant for another game.
        saved = {key: saved[key] for key in saved.keys() - _GAME_KEYS}
    rules = {**saved.get("rules", {}), **given.get("rules", {})}
    # Each board makes a match between models minutes longer, so those are played at more tables.
    usual = {"boards": 1} if (saved | given).get("gateway") else {}
    return Settings(
        **{**usual, **saved, **given, "rules": rules},
        from_flags=frozenset(given),
        from_file=frozenset(saved),
    )


def _read_file(path: Path) -> dict[str, Any]:
    """The checked settings of an arena.toml, by key. Empty if there is no such file."""
    if not path.is_file():
        return {}
    with path.open("rb") as stream:
        keys = [*DECLARED, "seed", *GATEWAY_KEYS]
        written = parse_toml(stream.read(MAX_BYTES + 1), FILENAME, keys)
    if misplaced := [key for key in written if key in GATEWAY_KEYS]:
        raise InputError(f"{FILENAME}: {misplaced[0]} belongs below a line [gateway].")
    if "seed" in written:
        raise InputError(f"{FILENAME}: seed is a flag only, since bots could guess a written one.")
    # Values are read as text, so that a duration or a size without its unit is refused.
    return {
        key: _read(key, value if isinstance(value, dict) else str(value), f"{FILENAME}: {key}")
        for key, value in written.items()
    }


def _read(key: str, value: object, where: str) -> Any:
    """Check one setting's value. `where` names the flag, or the file and key, in the error."""
    try:
        return DECLARED[key].read(value)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
