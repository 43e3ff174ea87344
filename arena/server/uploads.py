"""Puts an author's upload in the queue, if it is within the limits. Nothing here opens one."""

import hashlib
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
from arena.server.closing_time import show_moment
from arena.server.contest import Contest
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.members import Member
from arena.store.roster import Roster
from arena.store.uploads import Upload, Uploads
from arena.text import count, tidy_text
from arena.units import show_size

_MINUTE = 60
_DAY = 86400
_LONGEST_FILENAME = 120  # In bytes.


class Reason(Enum):
    """Why an upload is not queued. The site answers each with an HTTP status of its own."""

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
    """The folder where uploaded files wait for their trials."""
    return contest.folder.data / "uploads"


def add_file(
    contest: Contest, member: Member, filename: str, stream: IO[bytes], seen: int | None = None
) -> Upload:
    """Save an uploaded file and queue it. When this returns, it is safely on disk.

    A form gives `seen`, the number of the last upload that its page showed. If the form has been
    sent twice, the first upload is returned and nothing is queued.
    """
    filename = plain_filename(filename)
    author = member.author
    with contest.folder.database() as database:
        if seen is None:  # A second tap is not to be refused, and only its content can tell it.
            check_allowed(contest, database, author)
        file = folder_of(contest) / secrets.token_hex(16)
        try:
            size, file_hash = save(contest, stream, file, filename)
            with database.transaction():
                first = _first_tap(database, author, seen)
                if first and (first.filename, first.file_hash) == (filename, file_hash):
                    file.unlink()
                    return first
                check_allowed(contest, database, author)  # Again, for two that come at once.
                check_disk(contest, Uploads(database).disk_used(author), size)
                return Uploads(database).add(
                    member, filename, file=file.name, back_to=None, size=size, file_hash=file_hash
                )
        except BaseException:
            file.unlink(missing_ok=True)
            raise


def add_going_back(contest: Contest, member: Member, version: int, seen: int) -> Upload:
    """Queue an earlier version, to be tried and entered again as the newest.

    `seen` is as for `add_file`.
    """
    author = member.author
    with contest.folder.database() as database, database.transaction():
        first = _first_tap(database, author, seen)
        if first and first.back_to == version:
            return first
        check_allowed(contest, database, author)
        versions = Roster(database).versions(Authors(database).get(author).bot)
        if not 0 < version < len(versions):
            raise NotQueuedError(Reason.UNUSABLE, f"Version {version} is not an earlier one.")
        return Uploads(database).add(
            member, f"version {version}", file=None, back_to=version, size=0
        )


def _first_tap(database: Database, author: int, seen: int | None) -> Upload | None:
    """The author's newest upload, if it could have come from the form that is being sent now.

    It could if it still waits, or if it came after the form's page was made.
    """
    if seen is None:
        return None
    newest = Uploads(database).newest(author, 1)
    return next((upload for upload in newest if upload.waiting or upload.number > seen), None)


def check_allowed(contest: Contest, database: Database, author: int) -> None:
    """Raise NotQueuedError if the author may not upload anything now."""
    settings = contest.settings
    uploads = Uploads(database)
    if contest.closes and contest.closed:
        raise NotQueuedError(
            Reason.NOT_ALLOWED, f"Uploads closed on {show_moment(contest.closes)}."
        )
    check_in_league(database, Authors(database).get(author).bot)
    waiting = sum(upload.author == author for upload in uploads.waiting())
    if waiting >= settings.uploads_waiting:
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"You have {count(waiting, 'upload')} waiting, which is the most at a time."
            " Send the next when its trial has ended.",
        )
    times = uploads.times_since(author, time.time() - _DAY)
    if len(times) >= settings.uploads_per_day:
        # The time is shown without its seconds, so a minute is added to be on the safe side.
        next_at = show_moment(times[-settings.uploads_per_day] + _DAY + _MINUTE)
        raise NotQueuedError(
            Reason.TOO_SOON,
            f"The limit is {count(settings.uploads_per_day, 'upload')} a day."
            f" You can send the next on {next_at}.",
        )


def check_in_league(database: Database, bot: str) -> None:
    """Raise NotQueuedError if the organiser has retired or disqualified the bot.

    Entering a bot ends its retirement, so an upload would undo the organiser's decision.
    """
    versions = Roster(database).versions(bot)
    if versions and not versions[-1].active:
        done = "disqualified" if versions[-1].disqualified else "retired"
        raise NotQueuedError(
            Reason.NOT_ALLOWED, f"The organiser has {done} your bot. Only they can undo that."
        )


def check_disk(contest: Contest, used: int, size: int) -> None:
    """Raise NotQueuedError if an author who has `used` bytes has no room for `size` more."""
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
        wanted = {upload.file for upload in Uploads(database).waiting()}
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


def save(contest: Contest, stream: IO[bytes], file: Path, filename: str) -> tuple[int, str]:
    """Write the stream to a new file, safely on disk, and return its size and its hash.

    Raises NotQueuedError if it is empty or too large. `filename` is what its author called it.
    """
    with file.open("xb") as out:
        shutil.copyfileobj(stream, out)
    flush(file)
    flush(file.parent)
    size = file.stat().st_size
    if size > contest.settings.upload_size:
        raise too_large(contest.settings.upload_size)
    if not size:
        raise NotQueuedError(Reason.UNUSABLE, f"{filename} is empty.")
    with file.open("rb") as saved:
        return size, hashlib.file_digest(saved, "sha256").hexdigest()


def plain_filename(given: str) -> str:
    """The file's name without its folders. A long one loses its start, and keeps its extension."""
    name = tidy_text(re.split(r"[/\\]", given)[-1]).replace("\\", "_")
    if not name.strip("."):
        raise NotQueuedError(Reason.UNUSABLE, "Choose a file: a script, or a zip or tar archive.")
    return name.encode()[-_LONGEST_FILENAME:].decode(errors="ignore")
