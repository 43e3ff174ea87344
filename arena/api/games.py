"""Lists the games, and checks one."""

import logging
from collections.abc import Mapping
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.program_check import check_program
from arena.api.setup import open_setup
from arena.errors import ArenaError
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


def check_game(
    game: str | Path, players: int | None = None, rules: Mapping[str, object] | None = None
) -> GameInfo:
    """Try a game as a tournament would. Raises ArenaError, naming what is wrong with it."""
    seats = None if players is None else DECLARED["players"].read(players)
    settings = Settings(str(game), seats, rules=rules or {})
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
