"""Finds out who a request is from, and refuses those that another site has forged.

A blueprint for members has `require_member` as its `before_request`. Its routes then call
`account()`, and put `form_token()` in each of their forms as the field `token`.
"""

import secrets
from urllib.parse import urlsplit

from flask import abort, current_app, g, request

from arena.server import membership, sessions
from arena.server.account import Account, open_account
from arena.server.attempts import Attempts
from arena.store.links import Link, LinkKind, Links
from arena.store.sessions import Session
from arena.web import cookies
from arena.web.context import served

REFRESH = "Arena-Refresh"
"""The header with which live.js asks for a page again. That is no sign of anyone at the screen."""


def attempts() -> Attempts:
    counted: Attempts = current_app.extensions["attempts"]
    return counted


def _is_a_change() -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS")


def refuse_other_sites() -> None:
    """Refuse a form that a browser sent from another site.

    Unlike the check of a form's token, this also guards signing in, when there is no token yet.
    """
    if not _is_a_change():
        return
    if source := request.headers.get("Sec-Fetch-Site"):
        is_ours = source in ("same-origin", "none")
    elif origin := request.headers.get("Origin"):
        is_ours = origin.partition("://")[2] in (request.host, urlsplit(served().url).netloc)
    else:
        is_ours = True  # Not from a browser.
    if not is_ours:
        abort(403, "That form was sent from another site.")


def find_link(secret: str) -> Link | None:
    with served().site.quick_read() as database:
        return Links(database).find(secret)


def require_link(secret: str) -> Link:
    """The link with that secret. If there is none, the request is refused."""
    if (link := find_link(secret)) is None:
        attempts().count_wrong_link(request.remote_addr or "")
        abort(
            401,
            "That link does not work. It may be incomplete, expired, revoked or replaced, and a"
            " personal link ends when its owner sets a password. Sign in with that, or ask for a"
            " new link.",
        )
    return link


def bearer_secret() -> str | None:
    """The link's secret that a program has sent in place of a cookie, if it has."""
    bearer = request.authorization
    return bearer.token if bearer and bearer.type == "bearer" else None


def current_session() -> Session | None:
    """The session of the request's cookie. It is looked up each time, so ending it acts at once."""
    if "session" not in g:
        site = served().site
        secret = cookies.session_secret()
        g.session = sessions.find(site, secret) if secret else None
        if g.session is None and (old_cookie := cookies.read_format_2()):
            g.session = sessions.find_for_format_2(site, *old_cookie)
    session: Session | None = g.session
    return session


def asking_author() -> int | None:
    """The author whose member the request is from, if any. It reads no body."""
    if secret := bearer_secret():
        link = find_link(secret)
        member = link.member if link and link.kind is not LinkKind.TEAM else None
    else:
        session = current_session()
        member = session.member if session else None
    return None if member is None else open_account(served().site, member).number


def note_activity() -> None:
    """Put off the idle limit of a member who has asked for any page, public ones too."""
    # A final's page loads one game after another into its frame, and each loads its scripts.
    is_framed = any("framed=" in address for address in (request.url, request.referrer or ""))
    if not (is_framed or REFRESH in request.headers) and (session := current_session()):
        sessions.mark_used(served().site.contest, session)


def require_member() -> None:
    """Refuse the request unless it is from a member, by their cookie or by a link's secret."""
    if not (secret := bearer_secret()):
        require_session()
        return
    link = require_link(secret)
    if link.kind is LinkKind.TEAM:
        abort(403, "That link is for joining a team. Open it in a browser.")
    if link.kind is LinkKind.UPLOAD and not request.path.startswith("/api/"):
        abort(403, "That link is only for `arena submit --server`.")
    membership.note_use(served().site.contest, link)
    g.account = open_account(served().site, link.member)


def require_session() -> None:
    """Refuse the request unless it is from a signed-in browser. No link's secret will do."""
    session = current_session()
    if session is None:
        abort(401, "Sign in to go on.")
    if _is_a_change() and not has_form_token():
        abort(403, "That form is out of date. Go back, reload the page and send it again.")
    g.account = open_account(served().site, session.member)


def form_token() -> str:
    """What each form must hold as `token`. Empty if the browser is not signed in."""
    session = current_session()
    return session.form_token if session else ""


def has_form_token(field: str = "token") -> bool:
    """Whether the form that was sent comes from a page of the browser's present session."""
    given = request.form.get(field, "").encode(errors="replace")
    return bool(given) and secrets.compare_digest(given, form_token().encode())


def account() -> Account:
    """The account of the member whom `require_member` or `require_session` let in."""
    signed_in: Account = g.account
    return signed_in
