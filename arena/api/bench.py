"""What every command that runs bots sets up: settings, a game, a sandbox and workers."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from arena.api.finding import BotRef, Found, find_bot
from arena.api.home import Home
from arena.bots import janitor
from arena.bots.probe import choose_sandbox
from arena.bots.sandbox import Sandbox
from arena.bots.shelf import Shelf
from arena.bots.site import Site, open_site
from arena.errors import BotError, InputError
from arena.games import GameError
from arena.games.conformance import check_game
from arena.referee.spec import GameSpec
from arena.tournament.local import LocalPool
from arena.tournament.pool import Pool
from arena.tournament.settings import Settings


class Bench:
    def __init__(self, home: Home, settings: Settings, scratch: Shelf) -> None:
        self.home = home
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
        sandbox, warning = choose_sandbox(self.settings.sandbox, private=(self.home.folder,))
        if warning:
            logging.getLogger(__name__).warning("%s", warning)
        return sandbox

    @cached_property
    def house(self) -> Found:
        return self.find(self.game.load().house_bot)

    def find(self, bot: BotRef) -> Found:
        try:
            return find_bot(self.home, bot, self.scratch)
        except BotError as error:
            raise BotError(f"{bot} is refused. {error}") from None

    def site(self, bots: Iterable[Found], must_build: bool = False) -> Site:
        bots = list(bots)
        site = open_site(self.sandbox, {b.digest: b.shelf for b in bots}, self.settings.cores)
        for bot in bots if must_build else ():
            if problem := site.problems().get(bot.digest):
                raise BotError(f"{bot.name} is refused. {problem}")
        return site

    @contextmanager
    def pool(self, bots: list[Found], game: GameSpec, cluster: str | None = None) -> Iterator[Pool]:
        pool: Pool
        if cluster is None:
            pool = LocalPool(self.site(bots), self.settings.workers)
        else:
            try:
                from arena.tournament.cluster import ClusterPool
                from arena.tournament.remote import Needs
            except ImportError as error:
                raise InputError(
                    f"--cluster needs Dask ({error}). Install it: pip install 'dask[distributed]'"
                ) from None
            by_digest = {bot.digest: bot for bot in bots}
            pool = ClusterPool(
                cluster,
                Needs(game, tuple(by_digest), self.settings.sandbox, self.settings.cores),
                contents=lambda digest: by_digest[digest].shelf.contents(digest),
                runs_here=lambda digest: digest not in self.site([by_digest[digest]]).problems(),
            )
        with closing(pool):
            yield pool


@contextmanager
def open_bench(home: Home, settings: Settings) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as scratch:
        yield Bench(home, settings, Shelf(Path(scratch)))
