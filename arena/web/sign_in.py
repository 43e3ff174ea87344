"""Who a request is from: signing in by a personal link, and the checks against forged requests."""

import secrets
import threading
import time
from collections import deque
from datetime import timedelta
from hashlib import sha256
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from flask import Blueprint, Flask, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests, Unauthorized

from arena.api.entering.invitations import SIGN_IN
from arena.server.account import Account, find_link, open_account
from arena.web.context import render, served

routes = Blueprint("sign_in", __name__)
_MINUTE = 60
_COOKIE_LIFETIME = timedelta(days=180)
_MOST_ADDRESSES = 10_000
_LONGEST_ADDRESS = 100
"""In characters. A proxy may pass on any text as its client's address."""


class FailedAttempts:
    """Counts each address's failed sign-ins of the last minute."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._times: dict[str, deque[float]] = {}
        self._lock = threading.Lock()

    def add(self, address: str, now: float) -> bool:
        """Count a failure, and return whether the address is still within its limit."""
        with self._lock:
            network = _network_of(address)
            # Move it to the dict's end, so that the network unseen for longest is the first.
            times = self._times.pop(network, deque())
            self._times[network] = times
            if len(self._times) > _MOST_ADDRESSES:
                del self._times[next(iter(self._times))]
            while times and times[0] <= now - _MINUTE:
                times.popleft()
            if len(times) >= self._most:
                return False
            times.append(now)
            return True


def _network_of(address: str) -> str:
    """What failures are counted by: an IPv4 address, or the /64 network of an IPv6 address.

    One IPv6 machine has a whole /64 to choose its address from.
    """
    try:
        parsed = ip_address(address)
    except ValueError:
        return address[:_LONGEST_ADDRESS]
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return address


class _Cookies(SecureCookieSessionInterface):
    """Fits the cookie to the address that readers see, which may be a proxy's."""

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or served().url.startswith("https:")

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"


def set_up(app: Flask, key: str, sign_ins_per_minute: int) -> None:
    """Give the application its cookies, its sign-in routes and its check of forms' origins."""
    app.session_interface = _Cookies()
    app.config.update(
        SECRET_KEY=key,
        # Two leagues on two ports of one host would otherwise share a cookie.
        SESSION_COOKIE_NAME=f"arena-{sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_HTTPONLY=True,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=_COOKIE_LIFETIME,
    )
    app.extensions["failed_attempts"] = FailedAttempts(sign_ins_per_minute)
    app.before_request(_refuse_other_sites)
    app.register_blueprint(routes)


def _is_a_change() -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS")


def _refuse_other_sites() -> None:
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


def _link_of(secret: str) -> int:
    """The number of the link with that secret. Raises an HTTP error if there is none.

    A true link works even from an address that is over the limit. A class often shares one
    address, and one student must not be able to lock out the rest.
    """
    if (link := find_link(served().site, secret)) is not None:
        return link
    attempts: FailedAttempts = current_app.extensions["failed_attempts"]
    if not attempts.add(request.remote_addr or "", time.monotonic()):
        text = "There have been too many failed sign-ins from your address. Wait a minute."
        raise TooManyRequests(text, retry_after=_MINUTE)
    raise Unauthorized(
        "That link does not work. It may be incomplete, revoked or replaced:"
        " ask the organiser for a new one.",
    )


def require_author() -> None:
    """Refuse the request unless it is from an author, by their cookie or their link's secret.

    The link is looked up at every request, so that revoking it acts at once.
    """
    bearer = request.authorization
    secret = bearer.token if bearer and bearer.type == "bearer" else None
    link = _link_of(secret) if secret else session.get("link")
    g.account = None if link is None else open_account(served().site, link)
    if g.account is None:
        abort(401, "This is for invited authors. Open the personal link that you were sent.")
    if _is_a_change() and not secret:
        token = request.form.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(token, session["token"].encode()):
            abort(403, "That form is out of date. Go back, reload the page and send it again.")


def account() -> Account:
    """The author whom `require_author` let in."""
    signed_in: Account = g.account
    return signed_in


@routes.get(SIGN_IN)
def form() -> str:
    return render("sign_in.html", problem=None)


@routes.post(SIGN_IN)
def exchange() -> ResponseReturnValue:
    """Exchange a personal link, or its secret alone, for a cookie."""
    _, _, secret = request.form.get("link", "").rpartition("#")
    link = _link_of(secret.strip())
    # The same link again keeps its token, so that forms in other tabs still work.
    if session.get("link") != link:
        session.clear()
        session.update(link=link, token=secrets.token_hex(16))
    session.permanent = True
    return redirect(url_for("author.home"), 303)
