"""Begins, finds and ends the sessions of signed-in browsers, within their limits of time."""

import hmac
import time
from contextlib import suppress

from arena.errors import ArenaError
from arena.server.contest import Contest
from arena.server.site import Site
from arena.store.database import Database
from arena.store.links import Links, new_secret
from arena.store.members import Member, Members
from arena.store.sessions import Session, Sessions

_LONGEST_SESSION = 30 * 86400
_MARKS_PER_IDLE_LIMIT = 20
"""A session's use is written down at most this often in `session_idle`, to spare the database."""


def begin(contest: Contest, member: Member, replacing: Session | None) -> str | None:
    """Begin a session in place of the browser's last, and return the secret for its cookie.

    `member` is as they were when their password or link was checked. Returns None if they have
    been shut out or had their password changed since.
    """
    secret = new_secret()
    # The same member keeps their token, so that forms in their other tabs still work.
    if replacing and replacing.member == member.number:
        form_token = replacing.form_token
    else:
        form_token = new_secret()
    with contest.folder.database() as database, database.transaction():
        if Members(database).get(member.number) != member:
            return None
        sessions = Sessions(database)
        if replacing:
            sessions.end(replacing.number)
        _end_those_run_out(contest, database)
        sessions.add(secret, member.number, form_token, time.time())
    return secret


def find(site: Site, secret: str) -> Session | None:
    """The session with that secret, unless it has ended or run out."""
    with site.quick_read() as database:
        session = Sessions(database).find(secret)
    if session is None:
        return None
    now = time.time()
    is_idle = now - session.used_at > site.contest.settings.session_idle
    return None if is_idle or now - session.began_at > _LONGEST_SESSION else session


def mark_used(contest: Contest, session: Session) -> None:
    """Put off the session's idle limit, since its member has just done something."""
    now = time.time()
    if now - session.used_at > contest.settings.session_idle / _MARKS_PER_IDLE_LIMIT:
        # A full disk must not keep a member from reading their page.
        with suppress(ArenaError), contest.folder.database() as database:
            Sessions(database).mark_used(session.number, now)


def end(contest: Contest, session: Session) -> None:
    with contest.folder.database() as database:
        Sessions(database).end(session.number)


def find_for_format_2(site: Site, link_number: int, form_token: str) -> Session | None:
    """The session of a cookie of format 2, which held these two values and was only signed.

    Such a cookie gets one session, at its first use. When that has ended, the cookie is dead.
    """
    key = site.contest.key.encode()
    secret = hmac.digest(key, f"{link_number} {form_token}".encode(), "sha256").hex()

    def member_if_unspent(database: Database) -> int | None:
        link = Links(database).get(link_number)
        if link is None or link.made_at is not None:  # A later link may have an ended one's number.
            return None
        return None if Sessions(database).is_spent(secret) else link.member

    with site.quick_read() as database:
        is_first_use = member_if_unspent(database) is not None
    if is_first_use:
        with site.contest.folder.database() as database, database.transaction():
            if (member := member_if_unspent(database)) is not None:  # Again, for two at once.
                Sessions(database).spend(secret)
                Sessions(database).add(secret, member, form_token, time.time())
    return find(site, secret)


def _end_those_run_out(contest: Contest, database: Database) -> None:
    now = time.time()
    Sessions(database).end_older(
        used_before=now - contest.settings.session_idle, began_before=now - _LONGEST_SESSION
    )
