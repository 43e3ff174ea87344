"""`play_local`: one game in this process, of a game and bots that may be given by name."""

import reprlib
import tempfile
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.games import load_game
from arena.api.resolve import BotRef, resolve
from arena.bots import command
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from arena.bots.program import working_copy
from arena.bots.python.python_script import python_script
from arena.errors import BotError, InputError
from arena.games import Game, State
from arena.games.programs.game import GameProgram
from arena.players.loaded import LoadedScript
from arena.referee import in_process
from arena.referee.in_process import LoadedBot
from arena.sandbox import janitor
from protocol import Bot


def play_local(
    game: Game | str | Path,
    bots: Sequence[type[Bot] | BotRef],
    seed: int | str = 0,
    move_ms: int = 100,
    opening: int = 0,
) -> State:
    """Play one game, with `bots` by seat, and return its final state.

    A game that is given by name gets a seat for each bot. A bot is a Bot class, or a Python bot as
    the commands name one, which is loaded anew for each seat.

    The seed fixes the deal, the `opening` random moves and the bots' own seeds. A bot's exception
    passes through, and an illegal move raises BotError. `move_ms` is what the bots are told:
    nothing enforces it.
    """
    if isinstance(bots, str | Mapping) or not isinstance(bots, Collection):
        raise _wrong("bots", "a list with a bot for each seat", bots)
    for name, number, kind in (("move_ms", move_ms, Real), ("opening", opening, Integral)):
        if not isinstance(number, kind) or number < 0:
            raise _wrong(name, "a whole number from 0 up", number)
    set_up = _set_up(game, players=len(bots))
    return in_process.play_local(set_up, list(map(_ready, bots)), seed, move_ms, opening)


def _set_up(game: object, players: int) -> Game:
    if isinstance(game, str | Path):
        game = load_game(game, players)
    if isinstance(game, type) and issubclass(game, Game):
        raise InputError(f"game must be an instance, such as {game.__name__}(), and not its class.")
    if not isinstance(game, Game):
        raise _wrong("game", 'a Game, or a name such as "racehorse"', game)
    if isinstance(game, GameProgram):
        raise InputError(
            f"{game.name} is a game program, so it cannot be played in this process. Use a"
            " League's duel or run."
        )
    return game


def _ready(bot: object) -> type[Bot] | LoadedBot:
    if isinstance(bot, str | Path):
        return _load(bot)
    if isinstance(bot, Bot):
        raise InputError(f"A bot must be a class, such as {type(bot).__name__}, not an instance.")
    if not (isinstance(bot, type) and hasattr(bot, "act")):
        raise _wrong("A bot", 'a class that extends Bot, or a name such as "sample:random"', bot)
    return bot


def _load(given: BotRef) -> LoadedBot:
    """Run a bot's script, in a copy of its files, up to its `run(MyBot)`."""
    league = LeagueFolder(Path())
    try:
        with tempfile.TemporaryDirectory(dir=janitor.folder()) as folder:
            scratch = BotCopies(Path(folder))
            bot = resolve(league, given, scratch)
            copies = scratch if scratch.holds(bot.digest) else league.copies
            source = working_copy(copies.source(bot.digest))
        manifest = read_manifest(source)
        if manifest.build:
            raise BotError("It has to be built.")
        script = python_script(source, command.resolve(manifest.run, source))
        loaded = LoadedScript(script, shares_streams=True)
    except BotError as error:
        raise _not_python(given, str(error)) from None
    with loaded:
        called = loaded.load()
    if called is None:
        raise _not_python(given, "It never calls run.")
    bot_class, _ = called
    return LoadedBot(bot.name, bot_class, bot.params, loaded)


def _not_python(bot: BotRef, reason: str) -> InputError:
    return InputError(
        f"play_local is only for Python bots that call run(MyBot), and {bot} is not one. {reason}"
    )


def _wrong(name: str, due: str, given: object) -> InputError:
    return InputError(f"{name} must be {due}, not {reprlib.repr(given)}.")
