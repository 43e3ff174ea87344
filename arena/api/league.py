"""The front of the Python API: a league, with a method for each command."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from arena.api import person, reproduction, submit, tournaments
from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef
from arena.api.results import Results
from arena.api.setup import Setup, open_setup
from arena.api.submit import Submission
from arena.api.trial import Checkup, try_bots
from arena.model.rows import Duel, Standing, Status, Submitted
from arena.sandbox import janitor
from arena.scheduling.length import read_deadline, read_length, read_margin
from arena.scheduling.plan import choose_seed
from arena.store.tournament import StoredTournament, tournament_numbers
from arena.tournament.duel import Terms
from arena.tournament.runner import Progress
from arena.tournament.settings import read_settings

_DEMO_BOTS = ("sample:random", "sample:passive", "sample:steady", "sample:bold")


def _quietly(_: object) -> None:
    pass


class League:
    """A folder of bots and results. Nothing is written to it until a bot is submitted.

    A bot is a path, a submitted name, "name@2" or "sample:NAME". `settings` override the keys of
    arena.toml. Warnings go to the logger "arena".
    """

    def __init__(self, folder: str | Path = ".") -> None:
        self._folder = LeagueFolder(Path(folder))

    @property
    def folder(self) -> Path:
        return self._folder.path

    def check(self, bot: BotRef, **settings: Any) -> Checkup:
        """Play a short trial, as `submit` does."""
        with self._setup(settings) as setup:
            [(_, checkup)] = try_bots(setup, [setup.find(bot)])
            return checkup

    def submit(
        self,
        *bots: BotRef,
        name: str | None = None,
        check: bool = True,
        **settings: Any,
    ) -> list[Submission]:
        """Enter bots, or new versions of them. One that is refused does not stop the others."""
        with self._setup(settings) as setup:
            return submit.submit(setup, bots, name, check)

    def bots(self) -> list[Submitted]:
        return submit.list_bots(self._folder)

    def retire(self, bot: BotRef) -> str:
        """Leave a bot out of later tournaments, until it is submitted again. Returns its name."""
        return submit.retire(self._folder, bot)

    def run(
        self,
        *,
        rounds: int | None = None,
        matches: int | None = None,
        duration: str | float | None = None,
        until: str | None = None,
        until_settled: bool = False,
        margin: float | None = None,
        seed: int | str | None = None,
        cluster: str | None = None,
        progress: Callable[[Progress], None] = _quietly,
        **settings: Any,
    ) -> Results:
        """Play a new tournament of each active bot's newest version."""
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        with self._setup(settings) as setup:
            return self.results(
                tournaments.start(setup, length, choose_seed(seed), cluster, progress)
            )

    def resume(
        self,
        *,
        tournament: int | None = None,
        rounds: int | None = None,
        matches: int | None = None,
        duration: str | float | None = None,
        until: str | None = None,
        until_settled: bool = False,
        margin: float | None = None,
        cluster: str | None = None,
        workers: int | None = None,
        cores: int | None = None,
        sandbox: str | None = None,
        progress: Callable[[Progress], None] = _quietly,
    ) -> Results:
        """Finish a tournament, the latest by default. A length adds that much to it."""
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        with (
            self._folder.tournament(tournament) as stored,
            self._setup_for(stored, sandbox, {"workers": workers, "cores": cores}) as setup,
        ):
            tournaments.resume(setup, stored, length, cluster, progress)
            return self.results(stored.number)

    def results(self, tournament: int | None = None) -> Results:
        """Those of the latest tournament by default."""
        return Results(self._folder, tournament)

    def tournaments(self) -> list[Status]:
        if not self._folder.exists():
            return []
        with self._folder.database() as database:
            return [self.results(number).status() for number in tournament_numbers(database)]

    def duel(
        self,
        a: BotRef,
        b: BotRef,
        *,
        field: Sequence[BotRef] = (),
        margin: float | None = None,
        duration: str | float = "10m",
        min_boards: int = 0,
        seed: int | str | None = None,
        cluster: str | None = None,
        progress: Callable[[Duel], None] = _quietly,
        **settings: Any,
    ) -> Duel:
        """Find out whether `a` is better than `b`. Nothing is stored."""
        terms = Terms(read_margin(margin), read_deadline(duration), min_boards)
        with self._setup(settings) as setup:
            return tournaments.duel(
                setup, (a, b), field, terms, choose_seed(seed), cluster, progress
            )

    def debug(
        self,
        fault: str | None = None,
        bot: BotRef | None = None,
        *,
        tournament: int | None = None,
        break_in: bool = False,
        sandbox: str | None = None,
    ) -> reproduction.Reproduction:
        """Send a bot, or the fixed copy `bot`, what it was sent up to a fault.

        `fault` is a Fault's id, or a bot's name for its first. The bot has this process's
        standard streams. `break_in` enters Python's debugger at the move in question.
        """
        with (
            self._folder.tournament(tournament) as stored,
            self._setup_for(stored, sandbox, {}) as setup,
        ):
            return reproduction.debug(setup, stored, fault, bot, break_in)

    def play(
        self,
        *opponents: BotRef,
        seed: int | str | None = None,
        ask: Callable[[str], str] = input,
        show: Callable[[str], None] = print,
        **settings: Any,
    ) -> dict[str, float] | None:
        """Seat a person for one game. Returns the payoffs by name, or None if they left."""
        with self._setup(settings) as setup:
            return person.play(setup, opponents, choose_seed(seed), ask, show)

    def _setup(self, settings: dict[str, Any]) -> AbstractContextManager[Setup]:
        return open_setup(self._folder, read_settings(self.folder, settings))

    def _setup_for(
        self, stored: StoredTournament, sandbox: str | None, settings: dict[str, Any]
    ) -> AbstractContextManager[Setup]:
        return self._setup({**settings, "sandbox": sandbox or stored.tournament.sandbox})


def demo(progress: Callable[[Progress], None] = _quietly) -> list[Standing]:
    """Run the sample bots for a few matches in a scratch league, and return the leaderboard."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as folder:
        league = League(folder)
        league.submit(*_DEMO_BOTS, check=False)
        return league.run(matches=2, boards=10, progress=progress).leaderboard()
