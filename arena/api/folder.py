"""A league's folder, and what the arena keeps in it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.bots.copies import BotCopies
from arena.errors import InputError
from arena.store.database import Database
from arena.store.lock import RunLock
from arena.store.roster import Roster, Version
from arena.store.tournament import StoredTournament, tournament_kinds
from arena.tournament.all_kinds import rated_tournaments


class LeagueFolder:
    """The way to a league's database, its copies of the bots, and its run lock."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{path} is a file, and a league is a folder.")
        self.data = self.path / ".arena"
        self._file = self.data / "league.db"
        self.copies = BotCopies(self.data / "bots")
        self.ledger = self.data / "gateway"
        """The folder of the league's count of tokens."""
        self.passed_checks = self.data / "passed_checks"
        self.lock = RunLock(self.data)

    def exists(self) -> bool:
        """Whether the folder holds a league.

        Copies of bots without a database count as one, so that it is reported as damaged, and is
        not replaced by a new one.
        """
        return self._file.is_file() or self.copies.root.is_dir()

    def create(self) -> None:
        """Create an empty league, unless the folder holds one."""
        if not self.exists():
            self.make_data_folder()
            Database.create(self._file)

    def make_data_folder(self) -> None:
        """Make the folder of what the arena keeps, unless it is there. That is no league yet."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the secret seeds.
        (self.data / ".gitignore").write_text("*\n")

    @contextmanager
    def database(self) -> Iterator[Database]:
        """Open the league's database. Raises InputError if there is no league."""
        if not self.exists():
            raise InputError(
                f"There is no league in {self.path}. Start one with: arena submit BOT..."
            )
        with closing(Database(self._file)) as database:
            yield database

    def bots(self) -> list[Version]:
        """Each bot's newest version. There are none before there is a league."""
        if not self.exists():
            return []
        with self.database() as database:
            return Roster(database).newest()

    @contextmanager
    def tournament(self, number: int | None) -> Iterator[StoredTournament]:
        """Open the tournament with that number, or for None the latest that has a leaderboard."""
        with self.database() as database:
            kinds = tournament_kinds(database)
            rated = rated_tournaments(database)
            if not kinds:
                raise InputError("No tournament has been run yet. Start one with: arena run")
            if number is None and not rated:
                raise InputError(
                    "No tournament has been run yet, but for gauntlets."
                    f" For the latest of those, add: --tournament {max(kinds)}"
                )
            if number is not None and number not in kinds:
                raise InputError(f"There is no tournament {number}. The latest is {max(kinds)}.")
            yield StoredTournament(database, number or max(rated))
