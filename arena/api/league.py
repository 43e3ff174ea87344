"""The front of the Python API: a league, with a method for each command."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Unpack

from arena.api import debugging, entering, playing, running
from arena.api.bench import Bench, open_bench
from arena.api.checking import Checkup, try_bots
from arena.api.finding import BotRef
from arena.api.home import Home
from arena.api.results import Results
from arena.api.rows import Standing, Status
from arena.bots import janitor
from arena.store.record import Record, tournament_numbers
from arena.tournament.duel import Duel, Terms
from arena.tournament.length import read_deadline, read_length, read_margin
from arena.tournament.plan import choose_seed
from arena.tournament.runner import Progress
from arena.tournament.settings import Overrides, read_settings

_DEMO_BOTS = ("sample:random", "sample:passive", "sample:steady", "sample:bold")


def _quietly(_: object) -> None:
    pass


class League:
    """A folder of bots and results. Nothing is written to it until a bot is submitted.

    A bot is a path, a submitted name, "name@2" or "sample:NAME". `settings` override the keys of
    arena.toml. Warnings go to the logger "arena".
    """

    def __init__(self, folder: str | Path = ".") -> None:
        self._home = Home(Path(folder))

    @property
    def folder(self) -> Path:
        return self._home.folder

    def check(self, bot: BotRef, **settings: Unpack[Overrides]) -> Checkup:
        """Play a short trial, as `submit` does."""
        with self._bench(settings) as bench:
            [(_, checkup)] = try_bots(bench, [bench.find(bot)])
            return checkup

    def submit(
        self,
        *bots: BotRef,
        name: str | None = None,
        check: bool = True,
        **settings: Unpack[Overrides],
    ) -> list[entering.Submission]:
        """Enter bots, or new versions of them. One that is refused does not stop the others."""
        with self._bench(settings) as bench:
            return entering.submit(bench, bots, name, check)

    def bots(self) -> list[entering.Submitted]:
        return entering.list_bots(self._home)

    def retire(self, bot: BotRef) -> str:
        """Leave a bot out of later tournaments, until it is submitted again. Returns its name."""
        return entering.retire(self._home, bot)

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
        **settings: Unpack[Overrides],
    ) -> Results:
        """Play a new tournament of each active bot's newest version."""
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        with self._bench(settings) as bench:
            return self.results(running.start(bench, length, choose_seed(seed), cluster, progress))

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
            self._home.record(tournament) as record,
            self._bench_for(record, sandbox, {"workers": workers, "cores": cores}) as bench,
        ):
            running.resume(bench, record, length, cluster, progress)
            return self.results(record.number)

    def results(self, tournament: int | None = None) -> Results:
        """Those of the latest tournament by default."""
        return Results(self._home, tournament)

    def tournaments(self) -> list[Status]:
        if not self._home.exists():
            return []
        with self._home.database() as database:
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
        **settings: Unpack[Overrides],
    ) -> Duel:
        """Find out whether `a` is better than `b`. Nothing is stored."""
        terms = Terms(read_margin(margin), read_deadline(duration), min_boards)
        with self._bench(settings) as bench:
            return running.duel(bench, (a, b), field, terms, choose_seed(seed), cluster, progress)

    def debug(
        self,
        fault: str | None = None,
        bot: BotRef | None = None,
        *,
        tournament: int | None = None,
        break_in: bool = False,
        sandbox: str | None = None,
    ) -> debugging.Reproduction:
        """Send a bot, or the fixed copy `bot`, what it was sent up to a fault.

        `fault` is a Fault's id, or a bot's name for its first. The bot has this process's
        standard streams. `break_in` enters Python's debugger at the move in question.
        """
        with self._home.record(tournament) as record, self._bench_for(record, sandbox, {}) as bench:
            return debugging.debug(bench, record, fault, bot, break_in)

    def play(
        self,
        *opponents: BotRef,
        seed: int | str | None = None,
        ask: Callable[[str], str] = input,
        show: Callable[[str], None] = print,
        **settings: Unpack[Overrides],
    ) -> dict[str, float] | None:
        """Seat a person for one game. Returns the payoffs by name, or None if they left."""
        with self._bench(settings) as bench:
            return playing.play(bench, opponents, choose_seed(seed), ask, show)

    def _bench(self, settings: Overrides) -> AbstractContextManager[Bench]:
        return open_bench(self._home, read_settings(self.folder, settings))

    def _bench_for(
        self, record: Record, sandbox: str | None, settings: Overrides
    ) -> AbstractContextManager[Bench]:
        return self._bench({**settings, "sandbox": sandbox or record.tournament.sandbox})


def demo(progress: Callable[[Progress], None] = _quietly) -> list[Standing]:
    """Run the sample bots for a few matches in a scratch league, and return the leaderboard."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as folder:
        league = League(folder)
        league.submit(*_DEMO_BOTS, check=False)
        return league.run(matches=2, boards=10, progress=progress).leaderboard()
