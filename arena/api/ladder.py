"""What a command that plays must know of the league's site: its ladder, and its waiting uploads."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from arena.api.folder import LeagueFolder
from arena.api.setup import Setup
from arena.errors import ArenaError
from arena.sandbox.child_process import ChildProcess
from arena.store import server
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.tournament import StoredTournament
from arena.store.uploads import Upload, Uploads
from arena.text import count
from arena.tournament.all_kinds import rated_tournaments

_log = logging.getLogger(__name__)
_TRIALS_PROGRAM = "arena.server.trials"
"""The server's own trials, as a program. Uploads are never opened in the command's process."""
_LOOK_EVERY = 0.2
_KILL_AFTER = 10.0
_EXPLAIN_AFTER = 30.0
"""The seconds after which a wait is explained. It is again whenever its reason changes."""
_NAMES_LISTED = 5
_WAY_OUT = (
    "A round robin or a gauntlet does not wait if you name each bot with its version, such as"
    " ada@3. `arena leaderboard` shows the versions."
)
WHY_UPLOADS_WAIT = "why uploads wait"
"""The key under which the server remembers its last failure at a trial: [upload, reason]."""


def served_ladder(database: Database) -> int | None:
    """The tournament that the league's last server played. None if it was never served."""
    if (number := server.recall(database, server.LADDER)) is not None:
        return int(number)
    if server.recall(database, "url") is None:
        return None
    # A server of format 2 did not store the number. It played the latest rolling tournament.
    kinds = rated_tournaments(database)
    return max((number for number, kind in kinds.items() if kind.follows_league), default=None)


def follow_the_ladder(setup: Setup) -> None:
    """In a league that has been served, take each setting that is not given from its ladder.

    The ladder may have had its game from a flag of `serve`, and its bots were written for that.
    They are other people's code, so the sandbox is required too.
    """
    if not setup.folder.exists():
        return
    with setup.folder.database() as database:
        if (number := served_ladder(database)) is None:
            return
        ladder = StoredTournament(database, number)
        flags = ladder.flags()
    settings = setup.settings
    given = settings.from_flags | settings.from_file
    if "sandbox" not in given:
        settings = replace(settings, sandbox="required")
    for key in flags.keys() - given - {"workers"}:
        settings = replace(settings, **{key: flags[key]}, from_flags=settings.from_flags | {key})
    setup.settings = settings
    if setup.follow(ladder.plan, unless_given=True):
        _log.info("Settings that are not given are those of the ladder, tournament %d.", number)


def wait_for_uploads(folder: LeagueFolder) -> float:
    """Wait until each upload that has been acknowledged so far is accepted or refused.

    While no server runs, they are tried by a process of this command's. Returns the seconds waited.
    """
    if not folder.exists():
        return 0.0
    began = time.time()
    with folder.database() as database:
        uploads = Uploads(database).waiting()
        if not uploads:
            return 0.0
        _log.info("Waiting for the trials of %s.", _describe(database, uploads))
        _wait_until_settled(folder, database, newest=uploads[-1].number)
        _warn_of_refusals(database, uploads)
    return time.time() - began


def _describe(database: Database, uploads: Sequence[Upload]) -> str:
    """How many the uploads are, and for which bots."""
    bots = list(dict.fromkeys(Authors(database).get(upload.author).bot for upload in uploads))
    listed = ", ".join(bots[:_NAMES_LISTED]) + (", ..." if len(bots) > _NAMES_LISTED else "")
    return f"{count(len(uploads), 'upload')}: {listed}"


def _why_waiting(database: Database, uploads: Sequence[Upload]) -> str:
    failed_upload, reason = server.recall(database, WHY_UPLOADS_WAIT) or (None, None)
    if any(upload.number == failed_upload for upload in uploads):
        return f"The server has failed at a trial, and tries again until that is mended: {reason}"
    return (
        "A trial can take minutes if it has a build, or calls a model. If one fails, the server's"
        " log says why."
    )


def _wait_until_settled(folder: LeagueFolder, database: Database, newest: int) -> None:
    """Wait for the uploads up to that number. A server may start or stop meanwhile."""
    trials = None
    explain_at = time.monotonic() + _EXPLAIN_AFTER
    explained = None
    with ExitStack() as own_trials:
        while uploads := [one for one in Uploads(database).waiting() if one.number <= newest]:
            if time.monotonic() >= explain_at:
                explain_at = time.monotonic() + _EXPLAIN_AFTER
                if (reason := _why_waiting(database, uploads)) != explained:
                    waiting = _describe(database, uploads)
                    _log.warning("Still waiting for %s.\n%s\n%s", waiting, reason, _WAY_OUT)
                    explained = reason
            if folder.lock.is_served():
                own_trials.close()
                trials = None
            elif trials is None:
                trials = ChildProcess(_TRIALS_PROGRAM, [str(folder.path)], own_session=True)
                own_trials.callback(trials.close, _KILL_AFTER)
            elif trials.exit_code() is not None:
                raise ArenaError(f"The waiting uploads cannot be tried here. {_WAY_OUT}")
            time.sleep(_LOOK_EVERY)


def _warn_of_refusals(database: Database, uploads: Sequence[Upload]) -> None:
    for upload in uploads:
        if (settled := Uploads(database).get(upload.number)) and settled.error:
            bot = Authors(database).get(upload.author).bot
            _log.warning("The upload for %s was refused. Its last accepted version stands.", bot)
