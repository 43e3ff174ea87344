"""What every command that runs bots sets up: settings, a game, a sandbox and workers."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from arena.api.folder import LeagueFolder
from arena.api.game_check import check_unless_passed
from arena.api.resolve import BotRef, ResolvedBot, copy_bot, resolve
from arena.bots.copies import BotCopies
from arena.bots.game_copy import copy_game
from arena.bots.host import Host
from arena.bots.python.python_script import python_script
from arena.errors import BotError, DamagedCopyError, InputError
from arena.games import GameError
from arena.games.programs.game import GameProgram
from arena.games.sides import sides_of
from arena.gateway.gateway import Gateway, read_key
from arena.gateway.ledger import LeagueLedger
from arena.model.entrants import Entrant
from arena.model.match import Forfeit, GameSpec
from arena.pools.local import LocalPool
from arena.pools.pool import (
    IN_PROCESS_HAS_NO_GATEWAY,
    IN_PROCESS_HAS_NO_SANDBOX,
    IN_PROCESS_IS_LOCAL,
    Pool,
)
from arena.sandbox import janitor
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.detect import choose_sandbox
from arena.scheduling.plan import Plan
from arena.settings.game_programs import refuse_what_cannot_apply
from arena.settings.settings import Settings, find_game, usual_forfeit

_Plan = TypeVar("_Plan", bound=Plan)


class Setup:
    """What one command needs in order to run bots. Each part is made when it is first used."""

    def __init__(self, folder: LeagueFolder, settings: Settings, scratch: BotCopies) -> None:
        self.folder = folder
        self.settings = settings
        self.scratch = scratch
        """Copies of the bots that this command names by path. They go when the command ends."""

    @cached_property
    def game(self) -> GameSpec:
        """The game of the settings. Raises InputError if it fails the conformance check.

        A game program is copied instead, so that it stays as it is now. It is not started.
        """
        spec = self.settings.game_spec()
        if spec.program:
            refuse_what_cannot_apply(self.settings, spec.name)
            if self.folder.exists() and self.folder.path.is_relative_to(self.settings.game):
                logging.getLogger(__name__).warning(
                    "The league is inside the game's folder, so each new bot or report there"
                    " changes the game. Move the game to a folder of its own."
                )
            return with_copy(spec, self.settings.game, self.scratch)
        try:
            check_unless_passed(self.folder, spec)
        except GameError as error:
            raise InputError(str(error)) from None
        return spec

    @property
    def forfeit(self) -> Forfeit:
        """What a forfeit costs: as the organiser has set it, or else as is usual for the game."""
        return self.settings.forfeit or usual_forfeit(self.game)

    @property
    def table_size(self) -> int:
        """How many bots play at a table."""
        return self.game.table_size(self.settings.partners)

    def follow(self, plan: Plan, unless_given: bool) -> bool:
        """Take the game and the limits from a tournament's plan. Returns whether it did.

        With `unless_given`, a flag or a key of arena.toml is kept, and nothing is taken if one
        names another game.
        """
        settings = self.settings
        given = settings.from_flags | settings.from_file if unless_given else frozenset()
        if "game" in given and not self.game.is_same_game(plan.game):
            return False
        if plan.game.program and given and "game" not in given:
            refuse_what_cannot_apply(settings, plan.game.name)
        planned = vars(plan.limits) | {
            "boards": plan.boards,
            "opening": plan.opening,
            "deals": plan.deals,
            "forfeit": plan.forfeit,
            "partners": plan.partners,
        }
        taken: dict[str, Any] = {key: planned[key] for key in planned.keys() - given}
        # They count as flags, or else a game's own default would replace the plan's move time.
        self.settings = replace(settings, **taken, from_flags=settings.from_flags.union(taken))
        self.game = plan.game
        if given & {"players", "rules", "partners"}:
            players = settings.players or plan.game.players
            rules = {**plan.game.rules, **settings.rules}
            try:
                game = replace(plan.game, players=players, rules=rules).load()
                sides = sides_of(game)
            except GameError as error:
                raise InputError(str(error)) from None
            self.game = replace(
                plan.game, players=players, rules=game.rules, units=game.units(), sides=sides
            )
        return True

    @cached_property
    def sandbox(self) -> Sandbox:
        sandbox, warning = choose_sandbox(self.settings.sandbox, private=(self.folder.path,))
        if warning:
            logging.getLogger(__name__).warning("%s", warning)
        return sandbox

    @cached_property
    def ledger(self) -> LeagueLedger | None:
        """The league's count of tokens. None if there is no gateway."""
        if (gateway := self.settings.gateway) is None:
            return None
        return LeagueLedger(self.folder.ledger, gateway.tokens_in_all, gateway.calls_at_once)

    @cached_property
    def house(self) -> ResolvedBot:
        """The game's house bot, which fills the seats for which there is no entrant."""
        return self.house_of(self.game)

    def house_of(self, game: GameSpec) -> ResolvedBot:
        """That game's house bot. A game program's is taken from the arena's copy of the game."""
        if game.program is None:
            return self.find(game.load().house_bot)
        self._verify_game(game)
        path = self.source(game.program.digest) / game.program.house_bot
        try:
            return copy_bot(path, "house", GameProgram.house_bot, self.scratch)
        except BotError as error:
            raise InputError(f"The house bot of {game.name} is refused. {error}") from None

    def find(self, bot: BotRef) -> ResolvedBot:
        """Find the bot that the user means. One given by its path is copied to `scratch`."""
        try:
            return self.resolve(bot)
        except BotError as error:
            raise BotError(f"{bot} is refused. {error}") from None

    def resolve(self, bot: BotRef) -> ResolvedBot:
        """As `find`, but a BotError does not name the bot."""
        if str(bot) == GameProgram.house_bot:
            return self.house
        return resolve(self.folder, bot, self.scratch)

    def _copies_of(self, digest: str) -> BotCopies:
        """Where to take a bot from: the league if its copy is sound, as it may be built already."""
        only_in_scratch = self.scratch.holds(digest) and not self.folder.copies.holds(digest)
        return self.scratch if only_in_scratch else self.folder.copies

    def source(self, digest: str) -> Path:
        """The folder of the arena's copy of a bot."""
        return self._copies_of(digest).source(digest)

    def keep(self, digest: str) -> None:
        """Have the league keep a copy of the bot. This also mends a damaged one."""
        self.folder.copies.adopt(self._copies_of(digest), digest)

    def keep_game(self) -> None:
        """Have the league keep what a tournament needs of its game: its house bot, and its copy."""
        for digest in (self.house.digest, *self.game.digests):
            self.keep(digest)

    def mend_game(self, game: GameSpec) -> None:
        """If the league's copy of a game program is damaged, copy it again if it is at hand."""
        if game.program is None or self.folder.copies.holds(game.program.digest):
            return
        for name in (self.settings.game, game.name):
            with suppress(InputError):
                if with_copy(Settings(name).game_spec(), name, self.scratch).is_same_game(game):
                    self.keep(game.program.digest)

    def _verify_game(self, game: GameSpec) -> None:
        for digest in game.digests:
            if not self._copies_of(digest).holds(digest):
                raise DamagedCopyError(
                    f"The arena's copy of the game {game.name} is missing or altered. To mend it,"
                    " name the game's folder in arena.toml, as it was when the tournament began,"
                    " and run: arena resume"
                )

    def build_game(self, game: GameSpec) -> None:
        """Build a game program here, unless that has been done. Raises InputError if it fails."""
        self._verify_game(game)
        for digest in game.digests:
            if problem := self.host([]).problem(digest):
                raise InputError(f"The game {game.name} cannot be played. {problem}")

    def verify(self, bot: ResolvedBot | Entrant) -> None:
        """Raise DamagedCopyError if the arena's copy of the bot is missing or altered."""
        try:
            self._copies_of(bot.digest).verify(bot.digest)
        except DamagedCopyError as error:
            raise DamagedCopyError(f"{bot.name} cannot be played. {error}") from None

    def host(self, bots: Iterable[ResolvedBot | Entrant], must_build: bool = False) -> Host:
        """Make this machine's host, with these bots verified and built. It can play others too.

        With `must_build`, a bot that cannot be built raises BotError. Without it, that bot
        forfeits.
        """
        bots = list(bots)
        copies = [self.folder.copies, self.scratch]
        if any(self._is_damaged_in_league(bot.digest) for bot in bots):
            copies.reverse()  # The first that has a bot is used, and the scratch copy is sound.
        gateway = Gateway(self.settings.gateway, self.ledger) if self.settings.gateway else None
        host = Host(self.sandbox, tuple(copies), self.settings.cores, gateway=gateway)
        for bot in bots:
            self.verify(bot)
            if (problem := host.problem(bot.digest)) and must_build:
                raise BotError(f"{bot.name} is refused. {problem}")
        return host

    def _is_damaged_in_league(self, digest: str) -> bool:
        return self.folder.copies.source(digest).exists() and not self.folder.copies.holds(digest)

    def check_in_process(self, bots: Sequence[Entrant], cluster: str | None) -> None:
        """Raise InputError unless these bots can play inside the workers' own processes."""
        if self.game.program:
            raise InputError(
                f"--in-process cannot apply to {self.game.name}, which is a game program: its bots"
                " talk on their standard streams, so each needs a process of its own."
            )
        if cluster is not None:
            raise InputError(IN_PROCESS_IS_LOCAL)
        if self.settings.sandbox == "required":
            raise InputError(IN_PROCESS_HAS_NO_SANDBOX)
        host = self.host(bots)
        for bot in bots:
            try:
                # A bot that cannot be built is let through. It forfeits, as it would anywhere.
                if not host.problem(bot.digest):
                    program = host.program(bot.digest)
                    python_script(program.folder, program.run)
            except BotError as error:
                raise InputError(
                    f"--in-process is only for Python bots that call run(MyBot), and {bot.name}"
                    f" is not one. {error} Leave out --in-process."
                ) from None

    def plan(
        self,
        plan_type: type[_Plan],
        entrants: Iterable[Entrant],
        seed: str,
        title: str = "",
        **of_its_kind: Any,
    ) -> _Plan:
        """A new tournament's plan, with these settings."""
        return plan_type(
            game=self.game,
            boards=self.settings.boards,
            limits=self.settings.limits,
            sandbox=self.settings.sandbox,
            entrants=tuple(entrants),
            house=self.house.digest,
            seed=seed,
            opening=self.settings.opening,
            deals=self.settings.deals,
            forfeit=self.forfeit,
            partners=self.settings.partners,
            title=title,
            **of_its_kind,
        )

    @contextmanager
    def pool(
        self,
        bots: Sequence[ResolvedBot | Entrant],
        game: GameSpec,
        cluster: str | None = None,
        in_process: bool = False,
    ) -> Iterator[Pool]:
        """Open the workers, on this machine or on the Dask cluster at that address.

        `bots` are those known at the start. Any other of the league's may join later.
        """
        pool: Pool
        gateway = self.settings.gateway
        if gateway and in_process:
            raise InputError(IN_PROCESS_HAS_NO_GATEWAY)
        if cluster is None:
            if gateway:
                read_key(gateway)
            self.build_game(game)
            required = self.settings.sandbox == "required"
            pool = LocalPool(lambda: self.host(bots), self.settings.workers, required, in_process)
        else:
            try:
                from arena.pools.cluster import ClusterPool
                from arena.pools.remote import Needs
            except ImportError as error:
                raise InputError(
                    f"--cluster needs Dask ({error}). Install it: pip install 'dask[distributed]'"
                ) from None
            for bot in bots:
                self.verify(bot)
            self._verify_game(game)
            digests = (*dict.fromkeys(bot.digest for bot in bots), *game.digests)
            pool = ClusterPool(
                cluster,
                Needs(game, digests, self.settings.sandbox, self.settings.cores, gateway),
                contents=lambda digest: self._copies_of(digest).contents(digest),
                runs_here=lambda digest: not self.host([]).problem(digest),
                ledger=self.ledger,
            )
        with closing(pool):
            yield pool


def with_copy(spec: GameSpec, named: str, copies: BotCopies) -> GameSpec:
    """The spec with a game program's digest, once its folder has been copied to `copies`.

    `named` is the setting from which the spec came. The spec of any other game stays as it is.
    """
    *_, game_class = find_game(named)
    if not (spec.program and issubclass(game_class, GameProgram) and game_class.folder):
        return spec
    try:
        digest = copy_game(game_class.folder, copies)
    except BotError as error:
        raise InputError(f"The game {spec.name} is refused. {error}") from None
    return replace(spec, program=replace(spec.program, digest=digest))


@contextmanager
def open_setup(folder: LeagueFolder, settings: Settings) -> Iterator[Setup]:
    """Make a Setup, with a scratch folder that is removed when the block ends."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as scratch:
        yield Setup(folder, settings, BotCopies(Path(scratch)))
