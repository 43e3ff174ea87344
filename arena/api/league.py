"""The front of the Python API: a league, with a method for each command."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, overload

from arena.api import gauntlet, tournaments
from arena.api.authoring import person, reproduction
from arena.api.authoring.starters import new_bot
from arena.api.backup import write_backup
from arena.api.entering import authors, invitations, roster, submit
from arena.api.entering.invitations import Invitation
from arena.api.entering.submit import Submission
from arena.api.entering.trial import Checkup, try_bots
from arena.api.folder import LeagueFolder
from arena.api.reading.fault_file import MOVE_SUFFIX, SUFFIX, FaultFile
from arena.api.reading.feedback import write_feedback
from arena.api.reading.replays import find_replay
from arena.api.reading.results import Results
from arena.api.resolve import BotRef
from arena.api.setup import Setup, open_setup
from arena.errors import InputError
from arena.gateway.ledger import LeagueLedger
from arena.model.rows import Author, Duel, GauntletResult, Progress, Standing, Status, Submitted
from arena.sandbox import janitor
from arena.scheduling.length import read_deadline, read_length, read_margin
from arena.scheduling.plan import choose_seed
from arena.settings.settings import read_settings
from arena.store.tournament import StoredTournament, tournament_kinds
from arena.tournament.all_kinds import ROLLING, ROUND_ROBIN
from arena.tournament.gauntlet.kind import usual_duration

_DEMO_BOTS = ("sample:random", "sample:passive", "sample:steady", "sample:bold")


def _quietly(_: object) -> None:
    """The default for `progress`, which shows nothing."""


class League:
    """A folder of bots and results. Nothing is written to it until a bot or an author is added.

    Wherever a method takes a bot, that is a path, a submitted name, "name@2" or "sample:NAME". Its
    `settings` override the keys of arena.toml. Wrong input raises InputError, and warnings go to
    the logger "arena".
    """

    def __init__(self, folder: str | Path = ".") -> None:
        self._folder = LeagueFolder(Path(folder))

    @property
    def folder(self) -> Path:
        """The league's folder."""
        return self._folder.path

    def new_bot(self, path: str | Path, language: str | None = None, **settings: Any) -> Path:
        """Write a working starter bot for the league's game at `path`, and return its path."""
        return new_bot(path, language, read_settings(self.folder, settings).load_game())

    def check(self, bot: BotRef, **settings: Any) -> Checkup:
        """Try a bot in a short game, as `submit` does, and return what was found."""
        with self._setup(settings) as setup:
            return try_bots(setup, [setup.find(bot)])[0]

    @overload
    def submit(
        self,
        *bots: BotRef,
        name: str | None = None,
        check: bool = True,
        params: Mapping[str, object] | None = None,
        server: str | None = None,
        test: Literal[False] = False,
        **settings: Any,
    ) -> list[Submission]: ...
    @overload
    def submit(
        self,
        *bots: BotRef,
        server: str | None,
        test: Literal[True],
        against: Sequence[str] = (),
        progress: Callable[[Duel], None] = _quietly,
        **settings: Any,
    ) -> Duel: ...
    def submit(
        self,
        *bots: BotRef,
        name: str | None = None,
        check: bool = True,
        params: Mapping[str, object] | None = None,
        server: str | None = None,
        test: bool = False,
        against: Sequence[str] = (),
        progress: Callable[[Duel], None] = _quietly,
        **settings: Any,
    ) -> list[Submission] | Duel:
        """Enter bots, or new versions of them, and return what became of each.

        One that is refused has an `error`, and does not stop the others. With `server`, which is a
        member's upload link or personal link, one bot goes to that site instead of this league.
        With `test` too, it is not entered but compared with their current version, and the Duel is
        returned.
        """
        if against and not test:
            raise InputError("--against names the rivals of a private test. Add --test.")
        if test and server is None:
            raise InputError(
                "--test is played on a contest's site, so give --server with your link."
                " To compare two bots on this machine: arena duel A B"
            )
        if server is not None:
            # Imported here, since HTTP is slow to import.
            from arena.api.entering.client import submit_to_server
            from arena.api.entering.private_test import send_test

            if len(bots) != 1 or name is not None or params or settings or not check:
                raise InputError(
                    "--server (or ARENA_SERVER) takes one bot, with no --name, --param, --no-check"
                    " or settings. The server names it and tries it; parameters go in bot.toml."
                )
            if test:
                rivals = [against] if isinstance(against, str) else against
                return send_test(self._folder, bots[0], server, rivals, progress)
            return [submit_to_server(self._folder, bots[0], server)]
        with self._setup(settings) as setup:
            return submit.submit(setup, bots, name, params or {}, check)

    def submit_from(
        self,
        download: str | Path,
        *,
        check: bool = True,
        groups: bool | None = None,
        **settings: Any,
    ) -> list[Submission]:
        """Enter a bot for each author in a course system's download, which is a zip or a folder.

        Returns what became of each. Authors who are new are added to the league. `groups` says
        whether the download is by groups, where its names leave that unclear.
        """
        with self._setup(settings) as setup:
            return submit.submit_download(setup, self._path(download), check, groups)

    def bots(self) -> list[Submitted]:
        """Return the submitted bots, each at its newest version."""
        return roster.list_bots(self._folder)

    def authors(self, add: str | Path | None = None, encoding: str | None = None) -> list[Author]:
        """Return the league's authors, after adding those in the class list `add`, if given.

        The list's encoding is guessed, with a warning if it is not Unicode. `encoding`, such as
        "cp1250", overrules the guess, and mends the names that an earlier guess got wrong.
        """
        if add is not None:
            authors.add_class_list(self._folder, self._path(add), encoding)
        elif encoding is not None:
            raise InputError("--encoding is for a class list. Name one with --add FILE.")
        return authors.list_authors(self._folder)

    def invite(
        self, *authors: str, url: str | None = None, revoke: bool = False
    ) -> list[Invitation]:
        """Give the named authors or members new links to the site, and return those links.

        Their passwords and earlier links stop working, and an unknown name makes a new author.
        With no names, every member who is not revoked and has no password gets one more link, and
        earlier ones go on working. With `revoke`, those named are shut out, and get no new links.
        """
        if revoke:
            return invitations.revoke(self._folder, authors)
        return invitations.invite(self._folder, authors, url)

    @overload
    def retire(self, bot: BotRef) -> str: ...
    @overload
    def retire(self, bot: BotRef, second: BotRef, /, *more: BotRef) -> list[str]: ...
    def retire(self, bot: BotRef, *more: BotRef) -> str | list[str]:
        """Leave bots out of later play, until they are submitted again.

        Returns the bot's name, or a list of names if several bots were given.
        """
        names = roster.retire(self._folder, (bot, *more))
        return names if more else names[0]

    def disqualify(self, *bots: BotRef, undo: bool = False) -> list[str]:
        """Take bots out of every ranking, past ones too, and return their names.

        The other bots are rated again without them. `undo` brings them back.
        """
        return roster.disqualify(self._folder, bots, undo)

    def rename(self, old: BotRef, new: str) -> str:
        """Rename a bot, and return its new name. It keeps its versions, results and alias."""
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
        """Play a new tournament, and return its results.

        The entrants are `bots`, or the `top` best of the latest tournament, or else every active
        bot. In a `rolling` tournament, new bots and versions join as they are submitted. If the
        league is being served, its waiting uploads are tried first, and its ladder waits. `top`
        then takes the ladder's best, as it does if the ladder was the last to be played on.
        """
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        if rolling and (bots or top is not None):
            raise InputError(
                "A rolling tournament has every active bot: name none, and give no --top."
            )
        run = tournaments.RunRequest(length, cluster, progress, is_duration=duration is not None)
        with self._setup(settings) as setup:
            kind = ROLLING if rolling else ROUND_ROBIN
            number = tournaments.start(setup, kind, bots, top, choose_seed(seed), title, run)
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
        gateway: Mapping[str, Any] | None = None,
        progress: Callable[[Progress], None] = _quietly,
    ) -> Results:
        """Finish a tournament, the latest by default, and return its results.

        A length, such as `rounds` or `duration`, makes the tournament that much longer.
        """
        length = read_length(rounds, matches, duration, until, until_settled, margin)
        given = {"workers": workers, "cores": cores, "gateway": gateway}
        with (
            self._folder.tournament(tournament) as stored,
            self._setup_for(stored, sandbox, given) as setup,
        ):
            run = tournaments.RunRequest(
                length, cluster, progress, is_duration=duration is not None
            )
            tournaments.resume(setup, stored, run)
            return self.results(stored.number)

    def results(self, tournament: int | None = None) -> Results:
        """Return the results of a tournament, the latest by default."""
        return Results(self._folder, tournament)

    def tournaments(self) -> list[Status]:
        """Return the status of each of the league's tournaments."""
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
        duration: str | float | None = "10m",
        min_boards: int = 0,
        seed: int | str | None = None,
        cluster: str | None = None,
        in_process: bool = False,
        progress: Callable[[Duel], None] = _quietly,
        **settings: Any,
    ) -> Duel:
        """Play until it is clear whether `a` is better than `b`, and return the verdict.

        It is "undecided" if `duration` runs out first. Nothing is stored.
        """
        request = gauntlet.GauntletRequest(
            field=field,
            baseline=b,
            best=False,
            margin=read_margin(margin),
            min_boards=min_boards,
            deadline=self._deadline(duration, settings),
            seed=choose_seed(seed),
            cluster=cluster,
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
        duration: str | float | None = "10m",
        min_boards: int = 0,
        seed: int | str | None = None,
        cluster: str | None = None,
        in_process: bool = False,
        progress: Callable[[GauntletResult], None] = _quietly,
        **settings: Any,
    ) -> GauntletResult:
        """Have candidates play the same boards against one field, and return how they compare.

        The candidates are `bots`, or else the league's active bots. `params` gives each parameter a
        value, or a list of values to make a candidate of each.
        """
        request = gauntlet.GauntletRequest(
            field=field,
            baseline=baseline,
            best=best,
            margin=read_margin(margin),
            min_boards=min_boards,
            deadline=self._deadline(duration, settings),
            seed=choose_seed(seed),
            cluster=cluster,
            in_process=in_process,
        )
        with self._setup(settings) as setup:
            return gauntlet.gauntlet(setup, bots, params or {}, request, progress)

    def tokens_used(self) -> int:
        """The league's count of tokens, to which `tokens_in_all` applies."""
        return LeagueLedger(self._folder.ledger).used()

    def backup(self, file: str | Path) -> Path:
        """Write a zip that unpacks to a copy of the league, and return its path.

        The league may be played and served meanwhile. An earlier backup at `file` is replaced.
        """
        return write_backup(self._folder, Path(file))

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
        match: int | None = None,
        leg: int | None = None,
        board: int | None = None,
        move: int | None = None,
        seat: int | None = None,
    ) -> reproduction.Reproduction:
        """Send a bot what it was sent up to a fault or a move, and return what it did this time.

        `fault` is a Fault's id, a bot's name (for its first fault), or a .fault or .move file,
        which needs no league. `bot` is a fixed copy to run instead of the original. The bot has
        this process's standard streams. `break_in` enters Python's debugger at the move.

        With `move`, it stops at that move of the game that `match`, `leg` and `board` name, each 1
        by default. The one name that may then be given is the bot to run. `seat` chooses among
        seats that moved at once.
        """
        numbers = {"match": match, "leg": leg, "board": board, "move": move, "seat": seat}
        given = [name for name, number in numbers.items() if number is not None]
        for name in given:
            if not isinstance(numbers[name], Integral):
                raise InputError(f"{name} must be a whole number, not {numbers[name]!r}.")
        if fault is not None and str(fault).lower().endswith((SUFFIX, MOVE_SUFFIX)):
            if bot is None:
                raise InputError(f"That file holds no bot. Name yours: arena debug {fault} BOT")
            if others := [name for name in given if name != "move"]:
                raise InputError(
                    f"A file has one game and one seat, so --{others[0]} cannot apply."
                )
            file = FaultFile.read(self._path(fault))
            file = file if move is None else file.up_to(move)
            with self._setup({"sandbox": sandbox}) as setup:
                return reproduction.reproduce(setup, file, setup.find(bot), break_in)
        if given and move is None:
            raise InputError(f"--{given[0]} needs --move. `arena replay` lists a game's moves.")
        if move is not None and fault is not None and bot is not None:
            raise InputError("With --move, name one bot at most, and no fault.")
        id_or_bot = None if fault is None else str(fault)
        with (
            self._folder.tournament(tournament) as stored,
            self._setup_for(stored, sandbox, {}) as setup,
        ):
            if move is not None:
                game = [1 if number is None else number for number in (match, leg, board)]
                replay = find_replay(stored, *game)
                return reproduction.debug_move(setup, replay, move, seat, bot or fault, break_in)
            return reproduction.debug_stored(setup, stored, id_or_bot, bot, break_in)

    def play(
        self,
        *opponents: BotRef,
        seed: int | str | None = None,
        ask: Callable[[str], str] = input,
        show: Callable[[str], None] = print,
        **settings: Any,
    ) -> dict[str, float] | None:
        """Let a person play one game. Returns the payoffs by name, or None if they left early."""
        with self._setup(settings) as setup:
            return person.play(setup, opponents, choose_seed(seed), ask, show)

    def _deadline(self, duration: str | float | None, settings: Mapping[str, Any]) -> float:
        """When a duel or a gauntlet that starts now must stop."""
        if duration is None:
            gateway = read_settings(self.folder, settings).gateway
            duration = usual_duration(calls_models=gateway is not None)
        return read_deadline(duration)

    def _setup(self, settings: dict[str, Any]) -> AbstractContextManager[Setup]:
        return open_setup(self._folder, read_settings(self.folder, settings))

    def _setup_for(
        self, stored: StoredTournament, sandbox: str | None, settings: dict[str, Any]
    ) -> AbstractContextManager[Setup]:
        """A setup with the settings that the tournament was last played with, or those given."""
        given = {key: value for key, value in settings.items() if value is not None}
        sandbox = sandbox or stored.plan.sandbox
        return self._setup({**stored.flags(), **given, "sandbox": sandbox})

    def _path(self, given: str | Path) -> Path:
        """Find a file as a bot's path is found: in the current folder, or else in the league's."""
        path = Path(given).expanduser()
        return self.folder / path if not path.exists() and (self.folder / path).exists() else path


def demo(progress: Callable[[Progress], None] = _quietly) -> list[Standing]:
    """Run the sample bots for a few matches in a scratch league, and return the leaderboard."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as folder:
        league = League(folder)
        league.submit(*_DEMO_BOTS, check=False)
        return league.run(matches=2, boards=10, progress=progress).leaderboard()
