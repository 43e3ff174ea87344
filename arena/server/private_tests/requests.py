"""Puts an author's test in the queue, if it is within the limits. Nothing here opens its file."""

import secrets
import time
from collections.abc import Sequence
from typing import IO

from arena.api.names import public_names
from arena.errors import suggest
from arena.server import uploads
from arena.server.closing_time import show_moment
from arena.server.contest import Contest
from arena.server.private_tests import folders
from arena.server.uploads import NotQueuedError, Reason
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.private_tests import PrivateTest, PrivateTests
from arena.store.roster import Roster
from arena.text import count, tidy_text

KEPT = 10
"""How many of an author's tests keep their file, replays, faults and log."""
_MOST_UNFINISHED = 3
_LONGEST_NAME_QUOTED = 80
_MINUTE = 60
_DAY = 86400


def add_test(
    contest: Contest, author: int, filename: str, stream: IO[bytes], against: Sequence[str]
) -> PrivateTest:
    """Save the file and queue its test. When this returns, both are safely on disk.

    `against` are the rivals' aliases. If the same test is unfinished already, that is returned.
    """
    filename = uploads.plain_filename(filename)
    folder = secrets.token_hex(16)
    with contest.folder.database() as database:
        _check_open(contest, database, author)
        tests = PrivateTests(database)
        try:
            file_hash = _save(contest, folder, filename, stream)
            with database.transaction():
                for test in tests.unfinished(author):
                    if (test.file_hash, test.against) == (file_hash, list(against)):
                        folders.remove(contest, folder)
                        return test
                check_allowed(contest, database, author)
                test = tests.add(author, filename, file_hash, folder, against)
                old_folders = tests.give_up_old_folders(author, KEPT)
        except BaseException:
            folders.remove(contest, folder)
            raise
    for old_folder in old_folders:
        folders.remove(contest, old_folder)
    return test


def _save(contest: Contest, folder: str, filename: str, stream: IO[bytes]) -> str:
    """Write the file into a new folder of that name, and return its hash."""
    file = folders.sent_file(contest, folder)
    file.parent.mkdir(parents=True)
    _, file_hash = uploads.save(contest, stream, file, filename)
    uploads.flush(folders.all_tests(contest))
    return file_hash


def names_shown(database: Database, anonymous: bool) -> dict[str, str]:
    """By alias: the name that the site shows for each bot."""
    shown = public_names(database) if anonymous else {}
    return {alias: shown.get(bot, bot) for bot, alias in Roster(database).aliases().items()}


def possible_rivals(database: Database, anonymous: bool) -> dict[str, str]:
    """The alias of each bot that plays in the contest, by the name that the site shows, sorted."""
    roster = Roster(database)
    aliases = roster.aliases()
    shown = names_shown(database, anonymous)
    active = [aliases[version.name] for version in roster.active()]
    return dict(sorted((shown[alias], alias) for alias in active))


def find_rivals(database: Database, names: Sequence[str], anonymous: bool) -> list[str]:
    """The aliases of the bots that the site shows under those names, sorted."""
    possible = possible_rivals(database, anonymous)
    aliases = set()
    for name in map(tidy_text, names):
        if name not in possible:
            name = name[:_LONGEST_NAME_QUOTED]
            raise NotQueuedError(
                Reason.UNUSABLE, f"No bot called {name!r} is playing. {suggest(name, possible)}"
            )
        aliases.add(possible[name])
    return sorted(aliases)


def tests_left(contest: Contest, database: Database, author: int) -> int:
    """How many more tests the author's daily quota allows just now."""
    sent = PrivateTests(database).times_since(author, time.time() - _DAY)
    return max(0, contest.settings.tests_per_day - len(sent))


def check_allowed(contest: Contest, database: Database, author: int) -> None:
    """Raise NotQueuedError if the author may not send a test now."""
    _check_open(contest, database, author)
    tests = PrivateTests(database)
    quota = contest.settings.tests_per_day
    times = tests.times_since(author, time.time() - _DAY)
    if len(times) >= quota:
        # The time is shown without its seconds, so a minute is added to be on the safe side.
        next_at = show_moment(times[-quota] + _DAY + _MINUTE)
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"The limit is {count(quota, 'test')} a day. You can send the next on {next_at}.",
        )
    if len(tests.unfinished(author)) >= _MOST_UNFINISHED:
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"You have {_MOST_UNFINISHED} unfinished tests, which is the most at a time."
            " Wait for one to end, or stop it on its page.",
        )


def _check_open(contest: Contest, database: Database, author: int) -> None:
    """Raise NotQueuedError if the author cannot test at all, whatever their quota."""
    if not contest.settings.tests_per_day:
        raise NotQueuedError(Reason.NOT_ALLOWED, "The organiser has turned tests off.")
    if contest.closes and contest.closed:
        raise NotQueuedError(
            Reason.NOT_ALLOWED, f"Uploads and tests closed on {show_moment(contest.closes)}."
        )
    bot = Authors(database).get(author).bot
    uploads.check_in_league(database, bot)
    if not Roster(database).versions(bot):
        raise NotQueuedError(
            Reason.UNUSABLE,
            "A test is compared with your current version, and you have none. Upload a bot first.",
        )
