"""What one signed-in author may read of their own. No method takes another author's name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from arena.api.entering.zipping import zipped
from arena.api.names import public_names
from arena.api.reading.entrant import log_rows
from arena.api.reading.fault_file import FaultFile
from arena.api.reading.redaction import Redactor
from arena.errors import InputError
from arena.model.rows import Fault
from arena.reports import layouts
from arena.server import uploads
from arena.server.own_game import OwnGame
from arena.server.server_paths import hide_paths
from arena.server.site import Site
from arena.server.tournament_reader import FAULTS_A_PAGE
from arena.server.version_lists import VersionPage, page_of_versions
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.members import Member, Members
from arena.store.roster import Roster, Version
from arena.store.tournament import StoredTournament, tournaments_of
from arena.store.uploads import Upload, Uploads
from arena.units import MB

_UPLOADS_SHOWN = 10
_LONGEST_LOG = 20 * MB
"""Once a download is this long, no further tournament is added to it."""


@dataclass(frozen=True)
class AccountSummary:
    """An author's bot and uploads, as they are now."""

    public_name: str
    versions: list[Version]
    """Oldest first."""
    version_page: VersionPage
    playing: int | None
    """The version that is in the tournament's field."""
    is_alone: bool
    """Whether the bot waits for a rival, as the only one that has been entered."""
    uploads: list[Upload]
    """Newest first."""
    ahead: dict[int, int]
    """For each waiting upload, by its number: how many are before it in the queue."""
    disk_used: int
    obstacle: str | None
    """Why they cannot upload just now."""


@dataclass(frozen=True)
class Appearance:
    """A tournament in which one version of a bot has been an entrant."""

    tournament: int
    title: str
    faults: int


def open_account(site: Site, member_number: int) -> "Account":
    """The account that a member signs in to."""
    with site.quick_read() as database:
        member = Members(database).get(member_number)
        author = Authors(database).get(member.author)
    return Account(site, number=author.number, name=author.name, bot=author.bot, member=member)


@dataclass(frozen=True)
class Account:
    """One author's view of their own bot, uploads, logs and faults.

    Its methods raise the same InputError for what is another's as for what does not exist.
    """

    site: Site
    number: int
    """The author's number."""
    name: str
    """The author's name."""
    bot: str
    member: Member
    """The one of the author's members who is asking."""

    def summary(self, up_to: int) -> AccountSummary:
        """The summary, with a page of versions that begins with `up_to`."""
        with self._open() as (stored, bot):
            database = stored.database
            queue = Uploads(database)
            versions = Roster(database).versions(bot)
            entrants = stored.entrants.versions_of(bot)
            numbers = [version.version for version in versions]
            return AccountSummary(
                public_name=public_names(database)[bot] if self.site.anonymous else bot,
                versions=versions,
                version_page=page_of_versions(stored, entrants, numbers, up_to),
                playing=_version_in_play(stored, entrants),
                is_alone=[version.name for version in Roster(database).active()] == [bot],
                uploads=queue.newest(self.number, _UPLOADS_SHOWN),
                ahead={upload.number: index for index, upload in enumerate(queue.waiting())},
                disk_used=queue.disk_used(self.number),
                obstacle=self._obstacle(database),
            )

    def _obstacle(self, database: Database) -> str | None:
        try:
            uploads.check_allowed(self.site.contest, database, self.number)
        except uploads.NotQueuedError as error:
            return str(error)
        return None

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
        """That version's files, as a zip."""
        return zipped(self.site.contest.folder.copies.contents(self.version(version).digest))

    def appearances(self, version: int) -> list[Appearance]:
        """The listed tournaments that have had that version, newest first."""
        with self._open() as (ladder, bot):
            redactor = Redactor(ladder.database, self.site.anonymous)
            return [
                Appearance(
                    tournament=stored.number,
                    title=redactor.text(stored.plan.title),
                    faults=stored.entrants.totals_of(entrant).faults,
                )
                for stored in self._tournaments(ladder.database, bot, only=None)
                for entrant in _entrants(stored, bot, version)
            ]

    def log(self, version: int, tournament: int | None) -> str:
        """What that version printed, leg by leg: in one tournament, or for None in all."""
        self.version(version)  # Raises if there is no such version.
        parts: list[str] = []
        with self._open() as (ladder, bot):
            for stored in self._tournaments(ladder.database, bot, tournament):
                entrants = _entrants(stored, bot, version)
                if legs := [leg for entrant in entrants for leg in log_rows(stored, entrant)]:
                    if parts or stored.number != ladder.number:
                        parts.append(f"===== Tournament {stored.number} =====")
                    parts.append(layouts.log_text(legs))
                if sum(map(len, parts)) > _LONGEST_LOG:
                    parts.append("For an earlier tournament's log, see this version's Faults page.")
                    break
        text = "\n".join(parts) or "It has no output that is kept."
        return self._without_paths(text) + "\n"

    def faults(self, version: int, tournament: int) -> list[Fault]:
        """That version's latest faults in that tournament, newest first, with their details."""
        with self._open() as (ladder, bot):
            faults = [
                fault
                for stored in self._tournaments(ladder.database, bot, tournament)
                for entrant in _entrants(stored, bot, version)
                for fault, _ in stored.faults.read(stored.plan, entrant)[-FAULTS_A_PAGE:]
            ]
        return [
            replace(fault, detail=self._without_paths(fault.detail)) for fault in reversed(faults)
        ]

    def fault_file(self, match: int, number: int, tournament: int | None) -> str:
        """The text of the file that reproduces the fault `match`.`number` of that tournament.

        With None it is the ladder's, or else that of the newest tournament that has such a fault.
        """
        with self._open() as (ladder, bot):
            tournaments = self._tournaments(ladder.database, bot, tournament)
            for stored in sorted(tournaments, key=lambda stored: stored.number != ladder.number):
                for entrant in _entrants(stored, bot):
                    for fault, record in stored.faults.read(stored.plan, entrant, match - 1):
                        if fault.id == f"{match}.{number}":
                            fault = replace(fault, detail=self._without_paths(fault.detail))
                            return FaultFile.of(stored, fault, record).text()
        raise InputError("Your bot has no such fault.")

    @contextmanager
    def game(self, tournament: int, match: int, leg: int, board: int) -> Iterator[OwnGame]:
        """Open one game of a listed tournament. The bot need not have a seat in it."""
        with self._open() as (ladder, bot):
            if tournament not in self.site.listed():
                raise InputError("There is no such tournament.")
            stored = StoredTournament(ladder.database, tournament)
            own = _entrants(stored, bot)
            yield OwnGame(self.site, self.site.contest.folder, stored, own, (match, leg, board))

    def _tournaments(
        self, database: Database, bot: str, only: int | None
    ) -> Iterator[StoredTournament]:
        """The listed tournaments that the bot has been in, newest first, or `only` one of them."""
        played_in = set(tournaments_of(database, bot))
        for number in self.site.listed():
            if number in played_in and only in (None, number):
                yield StoredTournament(database, number)

    @contextmanager
    def _open(self) -> Iterator[tuple[StoredTournament, str]]:
        """Open the ladder for reading, and give the bot's name at that same moment.

        `self.bot` may be out of date: since it was read, that name may have gone to another's bot.
        """
        contest = self.site.contest
        with contest.folder.database() as database, database.transaction(write=False):
            bot = Authors(database).get(self.number).bot
            yield StoredTournament(database, contest.tournament), bot

    def _without_paths(self, text: str) -> str:
        return hide_paths(text, self.site.contest.folder.path)


def _entrants(stored: StoredTournament, bot: str, version: int | None = None) -> list[int]:
    """The numbers of the bot's entrants: of one version, or of all."""
    by_version = stored.entrants.versions_of(bot)
    return [number for its_version, number in by_version.items() if version in (None, its_version)]


def _version_in_play(stored: StoredTournament, entrants: dict[int, int]) -> int | None:
    """Which of a bot's `entrants`, by version, is in the field. None if it has nobody to play."""
    field = stored.entrants.current()
    if len(field) < 2:
        return None
    return next((version for version, number in entrants.items() if number in field), None)
