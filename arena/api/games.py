"""Lists the games, and loads or checks one."""

import logging
import reprlib
from collections.abc import Mapping
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.program_check import check_program
from arena.api.setup import open_setup
from arena.errors import ArenaError, InputError
from arena.games import Game, GameError, catalog, conformance
from arena.games.programs.game import GameProgram
from arena.model.rows import GameInfo
from arena.settings.settings import DECLARED, Settings


def list_games() -> list[GameInfo]:
    """The built-in games, and those of installed packages."""
    games = []
    for name in catalog.names():
        try:
            games.append(_describe(name, catalog.find(name)))
        except GameError as error:
            logging.getLogger(__name__).warning("%s", error)
    return games


def load_game(
    name: str | Path, players: int | None = None, rules: Mapping[str, object] | None = None
) -> Game:
    """The game that `--game` would mean by `name`, set up. Raises InputError if there is none."""
    return _settings(name, players, rules).load_game()


def _settings(game: object, players: object, rules: object) -> Settings:
    """The settings for a game. Raises InputError for an argument of the wrong kind."""
    if not isinstance(game, str | Path):
        raise InputError(f"A game is named by a text or a path, not {reprlib.repr(game)}.")
    rules = {} if rules is None else rules
    if not (isinstance(rules, Mapping) and all(isinstance(key, str) for key in rules)):
        raise InputError(f"rules must be a dict of values by name, not {reprlib.repr(rules)}.")
    try:
        seats = None if players is None else DECLARED["players"].read(players)
    except InputError as error:
        raise InputError(f"players: {error}") from None
    return Settings(str(game), seats, rules=rules)


def check_game(
    game: str | Path, players: int | None = None, rules: Mapping[str, object] | None = None
) -> GameInfo:
    """Try a game as a tournament would. Raises ArenaError, naming what is wrong with it."""
    settings = _settings(game, players, rules)
    loaded = settings.game_spec().load()
    if isinstance(loaded, GameProgram):
        with open_setup(LeagueFolder(Path()), settings) as setup:
            check_program(setup)
        return _describe(loaded.name, type(loaded))
    try:
        conformance.check_game(loaded)
    except GameError as error:
        raise ArenaError(str(error)) from None
    return _describe(loaded.name, type(loaded))


def _describe(name: str, game: type[Game]) -> GameInfo:
    options = tuple(option._asdict() for option in game.options)
    return GameInfo(name, game.summary, game.min_players, game.max_players, options)
