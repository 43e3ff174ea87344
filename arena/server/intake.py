"""Unpacks, builds and tries one queued upload, and then enters it or refuses it."""

import errno
import logging
import os
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.api.entering.trial import BrokenTrial, try_bots
from arena.api.entering.versions import enter_version
from arena.api.ladder import WHY_UPLOADS_WAIT
from arena.api.resolve import ResolvedBot, copy_bot, of_version
from arena.api.setup import Setup, open_setup
from arena.errors import ArenaError, BotError, GatewayError
from arena.sandbox import janitor
from arena.server import uploads
from arena.server.contest import Contest
from arena.server.server_paths import hide_paths
from arena.store import server
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.store.uploads import Upload, Uploads
from arena.text import printable
from arena.units import MB

_log = logging.getLogger(__name__)
UNEXPLAINED = 3
"""The exit code of a trial that failed although the server seems sound."""
_TRIES_IF_KILLED = 10
_TRIES_IF_FAILING = 3
_OUT_OF_RESOURCES = {
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EROFS,
    errno.EIO,
    errno.ENOMEM,
    errno.EAGAIN,
    errno.ENFILE,
}
_LEAST_ROOM = 64 * MB
_LEAST_FILES = 1000
"""A disk with less room than these counts as full. On a small disk, a tenth of it is enough."""
_SMALLEST_FILE = 512
"""In bytes. A file counts as at least this, so that thousands of empty ones are not free."""


class Setbacks(NamedTuple):
    """How often an upload's trial has failed in a row, for no reason that lay with the server."""

    failures: int = 0
    kills: int = 0
    """How often its process was killed, perhaps for want of memory."""


def take_in(contest: Contest, number: int, setbacks: Setbacks = Setbacks()) -> None:  # noqa: B008
    """Try the upload of that number, and accept or refuse it.

    It may be killed at any point and called again: the upload is still settled only once. If the
    server is at fault it raises an error, and the upload waits. An upload that keeps failing for
    no known reason is refused only if the house bot passes the same trial straight afterwards.
    """
    try:
        _try_upload(contest, number, setbacks)
    except Exception as error:
        # This is for a command that waits for the upload. A full disk may not let it be stored.
        with suppress(ArenaError, OSError), contest.folder.database() as database:
            server.remember(database, WHY_UPLOADS_WAIT, [number, printable(str(error))])
        raise


def _try_upload(contest: Contest, number: int, setbacks: Setbacks) -> None:
    is_killed_too_often = setbacks.kills >= _TRIES_IF_KILLED
    is_last_try = is_killed_too_often or setbacks.failures + 1 >= _TRIES_IF_FAILING
    with contest.folder.database() as database:
        Uploads(database).begin_trial(number)
        if not (upload := _if_waiting(database, number)):
            return
        check_for_room(contest)
        with open_setup(contest.folder, replace(contest.settings, workers=1)) as setup:
            setup.follow(StoredTournament(database, contest.tournament).plan, unless_given=False)
            if not is_killed_too_often and _settle(contest, database, setup, upload):
                return
            check_for_room(contest, room=2 * contest.settings.unpacked_size)
            if problem := try_bots(setup, [setup.house])[0].problem:
                raise ArenaError(f"Uploads wait, since even the house bot fails: {problem}")
    if not is_last_try:
        sys.exit(UNEXPLAINED)
    reason = (
        f"Its trial broke down {sum(setbacks) + 1} times, while the house bot's did not. Try it on"
        " your own machine with `arena check`, and tell the organiser if it passes there."
    )
    refuse(contest, number, reason)


def _settle(contest: Contest, database: Database, setup: Setup, upload: Upload) -> bool:
    """Accept or refuse the upload. Returns False if its trial failed for no known reason."""
    try:
        uploads.check_in_league(database, Authors(database).get(upload.author).bot)
        bot = _unpack(contest, database, setup, upload)
        # Before a trial is spent on it. `_accept` checks again, with the build.
        _check_disk(contest, database, setup, upload, bot)
        [checkup] = try_bots(setup, [bot])
        if isinstance(checkup, BrokenTrial):
            _log.warning("%s", checkup.problem)
            return False
        if checkup.problem:
            raise BotError(checkup.problem)
        _accept(contest, database, setup, upload, bot)
    except (BotError, uploads.NotQueuedError) as error:
        check_for_room(contest)  # A build that meets a full disk fails like any other.
        refuse(contest, upload.number, str(error))
    except GatewayError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _OUT_OF_RESOURCES:
            raise
        _log.error("%s", error, exc_info=not isinstance(error, ArenaError | OSError))
        return False
    return True


def check_for_room(contest: Contest, room: int = _LEAST_ROOM) -> None:
    """Raise ArenaError unless each disk that a trial writes to has that many bytes free."""
    if contents := full_disk(contest, room):
        raise ArenaError(f"Uploads and tests wait, since the disk for {contents} is full.")


def full_disk(contest: Contest, room: int = _LEAST_ROOM) -> str | None:
    """What is kept on a disk that has less than that many bytes free. None if all have them."""
    disks = {"temporary files": janitor.folder(), "the league": contest.folder.data}
    for contents, folder in disks.items():
        disk = os.statvfs(folder)
        free_blocks = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
        has_blocks = free_blocks >= min(room // disk.f_frsize, disk.f_blocks // 10)
        has_files = disk.f_ffree >= min(_LEAST_FILES, disk.f_files // 10)
        if not (has_blocks and has_files):
            return contents
    return None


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
        earlier = of_version(Roster(database).versions(name)[upload.back_to - 1])
        if not contest.folder.copies.holds(earlier.digest):
            raise BotError("The server's copy of that version is damaged. Upload its files again.")
        return earlier
    sent = uploads.folder_of(contest) / str(upload.file)
    if not sent.exists():  # Waiting would not bring it back, and would keep them from sending it.
        raise BotError("The server no longer has its file. Send it again.")
    with setup.scratch.draft() as draft:
        file = draft / upload.filename
        shutil.copyfile(sent, file)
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
