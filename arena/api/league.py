"""The front of the Python API: a league, with a method for each command."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, overload

from arena.api import gauntlet, tournaments
from arena.api.authoring import person, reproduction
from arena.api.authoring.starters import new_bot
from arena.api.entering import authors, invitations, roster, submit
from arena.api.entering.invitations import Invitation
from arena.api.entering.submit import Submission
from arena.api.entering.trial import Checkup, try_bots
from arena.api.folder import LeagueFolder
from arena.api.reading.fault_file import SUFFIX, FaultFile
from arena.api.reading.feedback import write_feedback
from arena.api.reading.results import Results
from arena.api.resolve import BotRef
from arena.api.setup import Setup, open_setup
from arena.errors import InputError
from arena.model.rows import Author, Duel, GauntletResult, Progress, Standing, Status, Submitted
from arena.sandbox import janitor
from arena.scheduling.length import read_deadline, read_length, read_margin
from arena.scheduling.plan import choose_seed
from arena.settings.settings import read_settings
from arena.store.tournament import StoredTournament, tournament_kinds
from arena.tournament.all_kinds import ROLLING, ROUND_ROBIN
from arena.tournament.gauntlet.kind import DEFAULT_DURATION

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

    def new_bot(self, path: str | Path, language: str | None = None, **settings: Any) -> Path:
        """Write a starter that suits the league's game."""
        return new_bot(path, language, read_settings(self.folder, settings).game_spec().load())

    def check(self, bot: BotRef, **settings: Any) -> Checkup:
        """Play a short trial, as `submit` does."""
        with self._setup(settings) as setup:
            return try_bots(setup, [setup.find(bot)])[0]

    def submit(
        self,
        *bots: BotRef,
        name: str | None = None,
        check: bool = True,
        params: Mapping[str, object] | None = None,
        server: str | None = None,
        **settings: Any,
    ) -> list[Submission]:
        """Enter bots, or new versions of them. One that is refused does not stop the others.

        With `server`, an author's personal link, one bot goes to that site instead of this league.
        """
        if server is not None:
            from arena.api.entering.client import submit_to_server  # HTTP is slow to import.

            if len(bots) != 1 or name is not None or params or settings or not check:
                raise InputError(
                    "--server (or ARENA_SERVER) takes one bot, with no --name, --param, --no-check"
                    " or settings. The server names it and tries it; parameters go in bot.toml."
                )
            return [submit_to_server(self._folder, bots[0], server)]
        with self._setup(settings) as setup:
            return submit.submit(setup, bots, name, params or {}, check)

    def submit_from(
        self, download: str | Path, *, check: bool = True, **settings: Any
    ) -> list[Submission]:
        """Enter one bot for each author in a course system's download: a zip or a folder."""
        with self._setup(settings) as setup:
            return submit.submit_download(setup, self._path(download), check)

    def bots(self) -> list[Submitted]:
        return roster.list_bots(self._folder)

    def authors(self, add: str | Path | None = None) -> list[Author]:
        """List the authors, after adding those of the class list `add`."""
        if add is not None:
            authors.add_class_list(self._folder, self._path(add))
        return authors.list_authors(self._folder)

    def invite(
        self, *authors: str, url: str | None = None, revoke: bool = False
    ) -> list[Invitation]:
        """Replace or revoke these authors' links. With no names, give each author a further one."""
        if revoke:
            return invitations.revoke(self._folder, authors)
        return invitations.invite(self._folder, authors, url)

    @overload
    def retire(self, bot: BotRef) -> str: ...
    @overload
    def retire(self, bot: BotRef, second: BotRef, /, *more: BotRef) -> list[str]: ...
    def retire(self, bot: BotRef, *more: BotRef) -> str | list[str]:
        """Leave bots out of later play, until submitted again. Returns the name, or the names."""
        names = roster.retire(self._folder, (bot, *more))
        return names if more else names[0]

    def disqualify(self, *bots: BotRef, undo: bool = False) -> list[str]:
        """Take bots out of every ranking, past ones too, and rate the rest again."""
        return roster.disqualify(self._folder, bots, undo)

    def rename(self, old: BotRef, new: str) -> str:
        """The bot keeps its versions, results and alias. Returns its new name."""
        return roster.rename(self._folder, old, new)

    def run(
        self,
        *bots: BotRef,
        top: int | None = None,
        title: str = "",
        rolling: bool = False,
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
        """Play a new tournament: of `bots`, of the latest one's `top`, or of every active bot.

        The field of a `rolling` one follows the league.
        """
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        if rolling and (bots or top is not None):
            raise InputError(
                "A rolling tournament has every active bot: name none, and give no --top."
            )
        run = tournaments.RunRequest(length, cluster, progress)
        with self._setup(settings) as setup:
            entrants = tournaments.choose_entrants(self._folder, bots, top)
            kind = ROLLING if rolling else ROUND_ROBIN
            number = tournaments.start(setup, kind, entrants, choose_seed(seed), title, run)
        return self.results(number)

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
            tournaments.resume(setup, stored, tournaments.RunRequest(length, cluster, progress))
            return self.results(stored.number)

    def results(self, tournament: int | None = None) -> Results:
        """Those of the latest tournament by default."""
        return Results(self._folder, tournament)

    def tournaments(self) -> list[Status]:
        if not self._folder.exists():
            return []
        with self._folder.database() as database:
            return [self.results(number).status() for number in tournament_kinds(database)]

    def duel(
        self,
        a: BotRef,
        b: BotRef,
        *,
        field: Sequence[BotRef] = (),
        margin: float | None = None,
        duration: str | float = DEFAULT_DURATION,
        min_boards: int = 0,
        seed: int | str | None = None,
        cluster: str | None = None,
        in_process: bool = False,
        progress: Callable[[Duel], None] = _quietly,
        **settings: Any,
    ) -> Duel:
        """Find out whether `a` is better than `b`. Nothing is stored."""
        request = gauntlet.GauntletRequest(
            *(field, b, False, read_margin(margin), min_boards, read_deadline(duration)),
            *(choose_seed(seed), cluster),
            in_process=in_process,
        )
        with self._setup(settings) as setup:
            return gauntlet.duel(setup, a, request, progress)

    def gauntlet(
        self,
        *bots: BotRef,
        field: Sequence[BotRef] = (),
        baseline: BotRef | None = None,
        params: Mapping[str, object] | None = None,
        best: bool = False,
        margin: float | None = None,
        duration: str | float = DEFAULT_DURATION,
        min_boards: int = 0,
        seed: int | str | None = None,
        cluster: str | None = None,
        in_process: bool = False,
        progress: Callable[[GauntletResult], None] = _quietly,
        **settings: Any,
    ) -> GauntletResult:
        """Have candidates play the same boards against one field: `bots`, or else the league's.

        `params` gives each name a value, or a list of values to make a candidate of each.
        """
        request = gauntlet.GauntletRequest(
            *(field, baseline, best, read_margin(margin), min_boards, read_deadline(duration)),
            *(choose_seed(seed), cluster),
            in_process=in_process,
        )
        with self._setup(settings) as setup:
            return gauntlet.gauntlet(setup, bots, params or {}, request, progress)

    def feedback(self, out: str | Path, *, tournament: int | None = None) -> list[Path]:
        """Write a folder for each bot's author into `out`, and return those folders."""
        return write_feedback(self._folder, tournament, Path(out).expanduser())

    def debug(
        self,
        fault: str | Path | None = None,
        bot: BotRef | None = None,
        *,
        tournament: int | None = None,
        break_in: bool = False,
        sandbox: str | None = None,
    ) -> reproduction.Reproduction:
        """Send a bot, or the fixed copy `bot`, what it was sent up to a fault.

        `fault` is a Fault's id, a bot's name for its first, or a .fault file, which needs no
        league. The bot has this process's standard streams. `break_in` enters Python's debugger
        at the move in question.
        """
        if fault is not None and str(fault).lower().endswith(SUFFIX):
            if bot is None:
                raise InputError(f"A fault file holds no bot. Name yours: arena debug {fault} BOT")
            file = FaultFile.read(self._path(fault))
            with self._setup({"sandbox": sandbox}) as setup:
                return reproduction.reproduce(setup, file, setup.find(bot), break_in)
        which = None if fault is None else str(fault)
        with (
            self._folder.tournament(tournament) as stored,
            self._setup_for(stored, sandbox, {}) as setup,
        ):
            return reproduction.debug_stored(setup, stored, which, bot, break_in)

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
        """With the settings that the tournament was last played with, unless others are given."""
        given = {key: value for key, value in settings.items() if value is not None}
        sandbox = sandbox or stored.plan.sandbox
        return self._setup({**stored.flags(), **given, "sandbox": sandbox})

    def _path(self, given: str | Path) -> Path:
        """As for a bot's path: in the current folder, or else in the league's."""
        path = Path(given).expanduser()
        return self.folder / path if not path.exists() and (self.folder / path).exists() else path


def demo(progress: Callable[[Progress], None] = _quietly) -> list[Standing]:
    """Run the sample bots for a few matches in a scratch league, and return the leaderboard."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as folder:
        league = League(folder)
        league.submit(*_DEMO_BOTS, check=False)
        return league.run(matches=2, boards=10, progress=progress).leaderboard()
