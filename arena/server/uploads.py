"""Puts an author's upload in the queue, if it is within the limits. Nothing here opens one."""

import os
import re
import secrets
import shutil
import time
from enum import Enum, auto
from pathlib import Path
from typing import IO

from arena.errors import ArenaError
from arena.reports.notices import upload_too_large
from arena.server.contest import Contest, show_moment
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster
from arena.store.uploads import Upload, Uploads
from arena.text import count, tidy_text
from arena.units import show_size

_DAY = 86400
_LONGEST_FILENAME = 120  # In bytes.


class Reason(Enum):
    UNUSABLE = auto()
    NOT_ALLOWED = auto()
    TOO_LARGE = auto()
    TOO_SOON = auto()


class NotQueuedError(ArenaError):
    """An upload was turned away before any trial. Its text is for the author."""

    def __init__(self, reason: Reason, text: str) -> None:
        super().__init__(text)
        self.reason = reason


def too_large(limit: int) -> NotQueuedError:
    return NotQueuedError(Reason.TOO_LARGE, upload_too_large(limit))


def folder_of(contest: Contest) -> Path:
    """Where uploads wait."""
    return contest.folder.data / "uploads"


def add_file(contest: Contest, author: int, filename: str, stream: IO[bytes]) -> Upload:
    """When this returns, the upload is safely on disk."""
    filename = _plain_filename(filename)
    with contest.folder.database() as database:
        check_allowed(contest, database, author)
        file = folder_of(contest) / secrets.token_hex(16)
        try:
            size = _save(stream, file)
            if size > contest.settings.upload_size:
                raise too_large(contest.settings.upload_size)
            if not size:
                raise NotQueuedError(Reason.UNUSABLE, f"{filename} is empty.")
            with database.transaction():
                check_allowed(contest, database, author)  # Again, for two that come at once.
                check_disk(contest, Uploads(database).disk_used(author), size)
                return Uploads(database).add(author, filename, file.name, None, size)
        except BaseException:
            file.unlink(missing_ok=True)
            raise


def add_going_back(contest: Contest, author: int, version: int) -> Upload:
    """Queue an earlier version, to be tried and entered again as the newest."""
    with contest.folder.database() as database, database.transaction():
        check_allowed(contest, database, author)
        if not 0 < version < len(Roster(database).versions(Authors(database).get(author).bot)):
            raise NotQueuedError(Reason.UNUSABLE, f"Version {version} is not an earlier one.")
        return Uploads(database).add(author, f"version {version}", None, version, 0)


def check_allowed(contest: Contest, database: Database, author: int) -> None:
    """Raise NotQueuedError if the author may not upload anything now."""
    settings, uploads = contest.settings, Uploads(database)
    if contest.closes and contest.closed:
        raise NotQueuedError(
            Reason.NOT_ALLOWED, f"Uploads closed on {show_moment(contest.closes)}."
        )
    check_in_league(database, Authors(database).get(author).bot)
    waiting = sum(it.author == author for it in uploads.waiting())
    if waiting >= settings.uploads_waiting:
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"You have {count(waiting, 'upload')} waiting, which is the most at a time."
            " Send the next when its trial has ended.",
        )
    times = uploads.times_since(author, time.time() - _DAY)
    if len(times) >= settings.uploads_per_day:
        next_at = show_moment(times[-settings.uploads_per_day] + _DAY + 60)
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"The limit is {count(settings.uploads_per_day, 'upload')} a day."
            f" You can send the next on {next_at}.",
        )


def check_in_league(database: Database, bot: str) -> None:
    """An upload would undo the organiser's decision, since entering a bot ends its retirement."""
    for newest in Roster(database).versions(bot)[-1:]:
        if not newest.active:
            done = "disqualified" if newest.disqualified else "retired"
            raise NotQueuedError(
                Reason.NOT_ALLOWED, f"The organiser has {done} your bot. Only they can undo that."
            )


def check_disk(contest: Contest, used: int, size: int) -> None:
    if used + size > (most := contest.settings.author_disk):
        raise NotQueuedError(
            Reason.TOO_LARGE,
            f"Your versions take {show_size(used)} of your {show_size(most)}"
            f" of disk, and this one needs {show_size(size)}. Send a smaller one, or ask the"
            " organiser to raise author_disk.",
        )


def remove_strays(contest: Contest) -> None:
    """Delete the files of uploads that a killed server had half received, or had settled."""
    folder_of(contest).mkdir(exist_ok=True)
    flush(contest.folder.data)
    with contest.folder.database() as database:
        wanted = {it.file for it in Uploads(database).waiting()}
    for file in folder_of(contest).iterdir():
        if file.name not in wanted:
            file.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Wait until the file, or the folder's list of names, is on the disk itself."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _save(stream: IO[bytes], file: Path) -> int:
    with file.open("xb") as out:
        shutil.copyfileobj(stream, out)
    flush(file)
    flush(file.parent)
    return file.stat().st_size


def _plain_filename(given: str) -> str:
    """Without folders, and short. Its end is kept, since the extension says what it is."""
    name = tidy_text(re.split(r"[/\\]", given)[-1]).replace("\\", "_")
    if not name.strip("."):
        raise NotQueuedError(Reason.UNUSABLE, "Choose a file: a script, or a zip or tar archive.")
    return name.encode()[-_LONGEST_FILENAME:].decode(errors="ignore")
