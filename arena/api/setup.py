"""What every command that runs bots sets up: settings, a game, a sandbox and workers."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, ResolvedBot, find_bot
from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.errors import BotError, InputError
from arena.games import GameError
from arena.games.conformance import check_game
from arena.model.match import GameSpec
from arena.pools.local import LocalPool
from arena.pools.pool import Pool
from arena.sandbox import janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.detect import choose_sandbox
from arena.tournament.settings import Settings


class Setup:
    def __init__(self, folder: LeagueFolder, settings: Settings, scratch: BotCopies) -> None:
        self.folder = folder
        self.settings = settings
        self.scratch = scratch

    @cached_property
    def game(self) -> GameSpec:
        spec = self.settings.game_spec()
        try:
            check_game(spec.load())
        except GameError as error:
            raise InputError(str(error)) from None
        return spec

    @cached_property
    def sandbox(self) -> Sandbox:
        sandbox, warning = choose_sandbox(self.settings.sandbox, private=(self.folder.path,))
        if warning:
            logging.getLogger(__name__).warning("%s", warning)
        return sandbox

    @cached_property
    def house(self) -> ResolvedBot:
        return self.find(self.game.load().house_bot)

    def find(self, bot: BotRef) -> ResolvedBot:
        try:
            return find_bot(self.folder, bot, self.scratch)
        except BotError as error:
            raise BotError(f"{bot} is refused. {error}") from None

    def host(self, bots: Iterable[ResolvedBot], must_build: bool = False) -> Host:
        host = Host(self.sandbox, (self.folder.copies, self.scratch), self.settings.cores)
        for bot in bots:
            if (problem := host.problem(bot.digest)) and must_build:
                raise BotError(f"{bot.name} is refused. {problem}")
        return host

    @contextmanager
    def pool(
        self, bots: list[ResolvedBot], game: GameSpec, cluster: str | None = None
    ) -> Iterator[Pool]:
        pool: Pool
        if cluster is None:
            pool = LocalPool(self.host(bots), self.settings.workers)
        else:
            try:
                from arena.pools.cluster import ClusterPool
                from arena.pools.remote import Needs
            except ImportError as error:
                raise InputError(
                    f"--cluster needs Dask ({error}). Install it: pip install 'dask[distributed]'"
                ) from None
            by_digest = {bot.digest: bot for bot in bots}
            pool = ClusterPool(
                cluster,
                Needs(game, tuple(by_digest), self.settings.sandbox, self.settings.cores),
                contents=lambda digest: by_digest[digest].copies.contents(digest),
                runs_here=lambda digest: not self.host([]).problem(digest),
            )
        with closing(pool):
            yield pool


@contextmanager
def open_setup(folder: LeagueFolder, settings: Settings) -> Iterator[Setup]:
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as scratch:
        yield Setup(folder, settings, BotCopies(Path(scratch)))
