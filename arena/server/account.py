"""What one signed-in author may read of their own. No method takes another author's name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from arena.api.entering.zipping import zipped
from arena.api.names import public_names
from arena.api.reading.entrant import log_rows
from arena.api.reading.fault_file import FaultFile
from arena.errors import InputError
from arena.model.rows import Fault
from arena.reports import layouts
from arena.server import uploads
from arena.server.server_paths import hide_paths
from arena.server.site import FAULTS_A_PAGE, Site
from arena.store.authors import Authors
from arena.store.links import Links
from arena.store.roster import Roster, Version
from arena.store.tournament import StoredTournament
from arena.store.uploads import Upload, Uploads

_UPLOADS_SHOWN = 10


@dataclass(frozen=True)
class Summary:
    """An author's bot and uploads, as they are now."""

    public_name: str
    versions: list[Version]
    """Oldest first."""
    playing: int | None
    """The version that is in the tournament's field."""
    uploads: list[Upload]
    """Newest first."""
    ahead: dict[int, int]
    """By each waiting upload's number: how many are before it in the queue."""
    disk_used: int
    obstacle: str | None
    """Why they cannot upload just now."""


def find_link(site: Site, secret: str) -> int | None:
    with site.quick_read() as database:
        return Links(database).find(secret)


def open_account(site: Site, link: int) -> "Account | None":
    """None if the link has been revoked or replaced."""
    with site.quick_read() as database:
        number = Links(database).author_of(link)
        if number is None:
            return None
        author = Authors(database).get(number)
    return Account(site, number, author.name, author.bot)


@dataclass(frozen=True)
class Account:
    """Its methods raise InputError for what is not this author's, as for what does not exist."""

    site: Site
    number: int
    name: str
    bot: str

    def summary(self) -> Summary:
        contest = self.site.contest
        with self._open() as (stored, bot):
            database, obstacle = stored.database, None
            try:
                uploads.check_allowed(contest, database, self.number)
            except uploads.NotQueuedError as error:
                obstacle = str(error)
            field = [stored.plan.entrants[n] for n in stored.entrants.current()]
            return Summary(
                public_names(database)[bot] if self.site.anonymous else bot,
                Roster(database).versions(bot),
                next((it.version for it in field if it.name == bot and len(field) > 1), None),
                Uploads(database).newest(self.number, _UPLOADS_SHOWN),
                {it.number: place for place, it in enumerate(Uploads(database).waiting())},
                Uploads(database).disk_used(self.number),
                obstacle,
            )

    def upload(self, number: int) -> Upload:
        with self.site.quick_read() as database:
            upload = Uploads(database).get(number)
        if upload is None or upload.author != self.number:
            raise InputError("You have no such upload.")
        return upload

    def version(self, number: int) -> Version:
        with self._open() as (stored, bot):
            versions = Roster(stored.database).versions(bot)
        if not 1 <= number <= len(versions):
            raise InputError("Your bot has no such version.")
        return versions[number - 1]

    def code(self, version: int) -> bytes:
        """As a zip."""
        return zipped(self.site.contest.folder.copies.contents(self.version(version).digest))

    def log(self, version: int) -> str:
        self.version(version)
        with self._open() as (stored, bot):
            legs = [leg for n in _entrants(stored, bot, version) for leg in log_rows(stored, n)]
        return (
            self._without_paths(layouts.log_text(legs) or "It has no output that is kept.") + "\n"
        )

    def faults(self, version: int) -> list[Fault]:
        """The newest, first."""
        with self._open() as (stored, bot):
            faults = [
                fault
                for entrant in _entrants(stored, bot, version)
                for fault, _ in stored.faults.read(stored.plan, entrant)[-FAULTS_A_PAGE:]
            ]
        return [replace(it, detail=self._without_paths(it.detail)) for it in reversed(faults)]

    def fault_file(self, match: int, number: int) -> str:
        with self._open() as (stored, bot):
            for entrant in _entrants(stored, bot):
                for fault, record in stored.faults.read(stored.plan, entrant, match - 1):
                    if fault.id == f"{match}.{number}":
                        fault = replace(fault, detail=self._without_paths(fault.detail))
                        return FaultFile.of(stored, fault, record).text()
        raise InputError("Your bot has no such fault.")

    @contextmanager
    def _open(self) -> Iterator[tuple[StoredTournament, str]]:
        """With the bot's name in that same view, since names can be changed, and swapped."""
        contest = self.site.contest
        with contest.folder.database() as database, database.transaction(write=False):
            bot = Authors(database).get(self.number).bot
            yield StoredTournament(database, contest.tournament), bot

    def _without_paths(self, text: str) -> str:
        return hide_paths(text, self.site.contest.folder.path)


def _entrants(stored: StoredTournament, bot: str, version: int | None = None) -> list[int]:
    entrants = enumerate(stored.plan.entrants)
    return [n for n, it in entrants if it.name == bot and version in (None, it.version)]
