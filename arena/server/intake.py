"""Unpacks, builds and tries one queued upload, and then enters it or refuses it."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

from arena.api.entering.trial import try_bots
from arena.api.entering.versions import enter_version
from arena.api.resolve import ResolvedBot, copy_bot, of_version
from arena.api.setup import Setup, open_setup
from arena.errors import BotError, DamagedCopyError
from arena.server import uploads
from arena.server.contest import Contest
from arena.server.server_paths import hide_paths
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.store.uploads import Upload, Uploads
from arena.text import printable

_log = logging.getLogger(__name__)
_SMALLEST_FILE = 512
"""In bytes. A file counts as at least this, so that thousands of empty ones are not free."""


def take_in(contest: Contest, number: int) -> None:
    """Try the upload of that number, and accept or refuse it.

    It may be killed at any point and called again: the upload is still settled only once.
    """
    with contest.folder.database() as database:
        Uploads(database).begin_trial(number)
        if not (upload := _if_waiting(database, number)):
            return
        plan = StoredTournament(database, contest.tournament).plan
        settings = replace(contest.settings, **vars(plan.limits), opening=plan.opening, workers=1)
        with open_setup(contest.folder, settings) as setup:
            setup.game = plan.game
            try:
                bot = _unpack(contest, database, setup, upload)
                # Before a trial is spent on it. `_accept` checks again, with the build.
                _check_disk(contest, database, setup, upload, bot)
                if problem := try_bots(setup, [bot])[0].problem:
                    raise BotError(problem)
                _accept(contest, database, setup, upload, bot)
            except (BotError, DamagedCopyError, uploads.NotQueuedError) as error:
                refuse(contest, number, str(error))


def refuse(contest: Contest, number: int, reason: str) -> None:
    """Record why an upload is refused, and delete its file, unless it is already settled."""
    with contest.folder.database() as database, database.transaction():
        if not (upload := _if_waiting(database, number)):
            return
        bot = Authors(database).get(upload.author).bot
        versions = Roster(database).versions(bot)
        if versions and versions[-1].active:
            reason += f"\nThe last good version, {bot}@{versions[-1].version}, stays."
        reason = hide_paths(printable(reason), contest.folder.path)
        Uploads(database).refuse(number, reason)
        Authors(database).set_error(bot, reason)
    _remove_file(contest, upload)
    _log.info("An upload for %s is refused. For the reason: arena authors", bot)


def _if_waiting(database: Database, number: int) -> Upload | None:
    upload = Uploads(database).get(number)
    return upload if upload and upload.waiting else None


def _unpack(contest: Contest, database: Database, setup: Setup, upload: Upload) -> ResolvedBot:
    """Unpack the upload, or find the earlier version that it goes back to.

    It is unpacked and built in this process's own folder, so that no build waits for another.
    """
    name = Authors(database).get(upload.author).bot
    if upload.back_to is not None:
        return of_version(Roster(database).versions(name)[upload.back_to - 1])
    with setup.scratch.draft() as draft:
        file = draft / upload.filename
        shutil.copyfile(uploads.folder_of(contest) / str(upload.file), file)
        origin = f"upload:{upload.filename}"
        bot = copy_bot(file, name, origin, setup.scratch, contest.settings.unpacked_size)
    return replace(bot, name=name)  # Whatever its bot.toml says.


def _check_disk(
    contest: Contest, database: Database, setup: Setup, upload: Upload, bot: ResolvedBot
) -> int:
    """Return the bytes that the bot adds to its author's disk, with its build if it has one yet.

    Raises NotQueuedError if the author has no room for them.
    """
    versions = Roster(database).versions(Authors(database).get(upload.author).bot)
    if any(version.digest == bot.digest for version in versions):
        return 0
    paths = _paths(setup.scratch.source(bot.digest), setup.scratch.built(bot.digest))
    size = sum(
        _SMALLEST_FILE if path.is_dir() else max(path.stat().st_size, _SMALLEST_FILE)
        for path in paths
    )
    uploads.check_disk(contest, Uploads(database).disk_used(upload.author, upload.number), size)
    return size


def _paths(*folders: Path) -> list[Path]:
    """Every file and folder within these folders, without symbolic links."""
    return [path for folder in folders for path in folder.rglob("*") if not path.is_symlink()]


def _accept(
    contest: Contest, database: Database, setup: Setup, upload: Upload, bot: ResolvedBot
) -> None:
    """Keep the bot's copy and enter it in the league, unless the upload is already settled."""
    size = _check_disk(contest, database, setup, upload, bot)
    setup.keep(bot.digest)
    kept = contest.folder.copies.source(bot.digest)
    # The uploaded file is about to be deleted, so the copy must first be safely on disk.
    for path in (*_paths(kept), kept, kept.parent):
        uploads.flush(path)
    with database.transaction():
        if not _if_waiting(database, upload.number):
            return
        # The organiser may have renamed or retired the bot during its trial.
        name = Authors(database).get(upload.author).bot
        uploads.check_in_league(database, name)
        version, new = enter_version(database, replace(bot, name=name))
        Uploads(database).accept(upload.number, version, new, size)
    _remove_file(contest, upload)
    _log.info("%s@%d is accepted%s.", name, version, "" if new else ", unchanged")


def _remove_file(contest: Contest, upload: Upload) -> None:
    if upload.file:
        (uploads.folder_of(contest) / upload.file).unlink(missing_ok=True)
