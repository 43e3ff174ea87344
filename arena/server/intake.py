"""Unpacks, builds and tries one queued upload, and then enters it or refuses it."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

from arena.api.entering.trial import try_bots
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
"""What a file counts as at least, so that thousands of empty ones are not free."""


def take_in(contest: Contest, number: int) -> None:
    """It may be killed at any point and called again: the upload is settled once."""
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
                _disk_needed(contest, database, setup, upload, bot)
                if problem := try_bots(setup, [bot])[0].problem:
                    raise BotError(problem)
                _accept(contest, database, setup, upload, bot)
            except (BotError, DamagedCopyError, uploads.NotQueuedError) as error:
                refuse(contest, number, str(error))


def refuse(contest: Contest, number: int, reason: str) -> None:
    with contest.folder.database() as database, database.transaction():
        if not (upload := _if_waiting(database, number)):
            return
        bot = Authors(database).get(upload.author).bot
        for last in Roster(database).versions(bot)[-1:]:
            reason += f"\nThe last good version, {bot}@{last.version}, stays." * last.active
        reason = hide_paths(printable(reason), contest.folder.path)
        Uploads(database).refuse(number, reason)
        Authors(database).set_error(bot, reason)
    _remove_file(contest, upload)
    _log.info("An upload for %s is refused. For the reason: arena authors", bot)


def _if_waiting(database: Database, number: int) -> Upload | None:
    upload = Uploads(database).get(number)
    return upload if upload and upload.waiting else None


def _unpack(contest: Contest, database: Database, setup: Setup, upload: Upload) -> ResolvedBot:
    """Into this process's own folder, where it is built too, so that no build waits for another."""
    name = Authors(database).get(upload.author).bot
    if upload.back_to is not None:
        return of_version(Roster(database).versions(name)[upload.back_to - 1])
    with setup.scratch.draft() as draft:
        file = draft / upload.filename
        shutil.copyfile(uploads.folder_of(contest) / str(upload.file), file)
        origin = f"upload:{upload.filename}"
        bot = copy_bot(file, name, origin, setup.scratch, contest.settings.unpacked_size)
    return replace(bot, name=name)  # Whatever its bot.toml says.


def _disk_needed(
    contest: Contest, database: Database, setup: Setup, upload: Upload, bot: ResolvedBot
) -> int:
    """With its build, once it has one. Raises NotQueuedError if the author has no room for it."""
    versions = Roster(database).versions(Authors(database).get(upload.author).bot)
    if any(it.digest == bot.digest for it in versions):
        return 0
    paths = _paths(setup.scratch.source(bot.digest), setup.scratch.built(bot.digest))
    size = sum(
        _SMALLEST_FILE if it.is_dir() else max(it.stat().st_size, _SMALLEST_FILE) for it in paths
    )
    uploads.check_disk(contest, Uploads(database).disk_used(upload.author, upload.number), size)
    return size


def _paths(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in folder.rglob("*") if not path.is_symlink()]


def _accept(
    contest: Contest, database: Database, setup: Setup, upload: Upload, bot: ResolvedBot
) -> None:
    size = _disk_needed(contest, database, setup, upload, bot)
    setup.keep(bot.digest)
    kept = contest.folder.copies.source(bot.digest)
    for path in (*_paths(kept), kept, kept.parent):  # The uploaded file is about to go.
        uploads.flush(path)
    with database.transaction():
        if not _if_waiting(database, upload.number):
            return
        # The organiser may have renamed or retired the bot during its trial.
        name = Authors(database).get(upload.author).bot
        uploads.check_in_league(database, name)
        version, new = Roster(database).enter(name, bot.digest, bot.origin, bot.params)
        Uploads(database).accept(upload.number, version, new, size)
        Authors(database).set_error(name, None)
    _remove_file(contest, upload)
    _log.info("%s@%d is accepted%s.", name, version, "" if new else ", unchanged")


def _remove_file(contest: Contest, upload: Upload) -> None:
    if upload.file:
        (uploads.folder_of(contest) / upload.file).unlink(missing_ok=True)
