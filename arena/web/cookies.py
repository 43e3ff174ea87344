"""The site's cookies: a session, the page to go on to, and the mark of a member's own browser."""

import hmac
from hashlib import sha1, sha256

from flask import Response, request
from flask.json.tag import TaggedJSONSerializer
from itsdangerous import BadData, URLSafeTimedSerializer

from arena.store.links import new_secret
from arena.web.context import is_https, served

_DAY = 86400
_FORMAT_2_LIFETIME = 180 * _DAY
_NEXT_PAGE = "-next"
_NEXT_PAGE_LIFETIME = 600
_BROWSER = "-browser"
_BROWSER_LIFETIME = 365 * _DAY
_MOST_MEMBERS_OF_A_BROWSER = 30
_MARK_LENGTH = 32


def _plain_name() -> str:
    """Two leagues on two ports of one host would share a cookie, if each had not its own name."""
    return f"arena-{sha256(served().site.contest.key.encode()).hexdigest()[:8]}"


def _name(suffix: str = "") -> str:
    """A cookie's name. Over https, its prefix makes browsers refuse one that is set over http."""
    if not is_https():
        return _plain_name() + suffix
    prefix = "__Secure-" if request.script_root else "__Host-"  # __Host- allows no sub-path.
    return prefix + _plain_name() + suffix


def _set(response: Response, name: str, value: str, max_age: int | None = None) -> None:
    response.set_cookie(
        name,
        value,
        max_age=max_age,
        path=request.script_root or "/",
        secure=is_https(),
        httponly=True,
        samesite="Lax",
    )


def session_secret() -> str | None:
    return request.cookies.get(_name())


def set_session(response: Response, secret: str) -> None:
    """Give the browser its session's cookie, which it keeps only until it is closed."""
    _set(response, _name(), secret)


def drop_session(response: Response) -> None:
    for name in dict.fromkeys((_name(), _plain_name())):
        if name in request.cookies:
            _set(response, name, "", max_age=0)


def next_page() -> str:
    """The page that the browser was lately refused, for want of a session. Empty if none."""
    return request.cookies.get(_name(_NEXT_PAGE), "")


def set_next_page(response: Response, path: str) -> None:
    _set(response, _name(_NEXT_PAGE), path, max_age=_NEXT_PAGE_LIFETIME)


def drop_next_page(response: Response) -> None:
    if next_page():
        _set(response, _name(_NEXT_PAGE), "", max_age=0)


def read_format_2() -> tuple[int, str] | None:
    """The link's number and the form token in a cookie of format 2, if the request has a true one.

    That is the signed cookie of Flask's sessions.
    """
    serializer = URLSafeTimedSerializer(
        served().site.contest.key,
        salt="cookie-session",
        serializer=TaggedJSONSerializer(),
        signer_kwargs={"key_derivation": "hmac", "digest_method": sha1},
    )
    try:
        content = serializer.loads(request.cookies[_plain_name()], max_age=_FORMAT_2_LIFETIME)
        return content["link"], content["token"]
    except (KeyError, BadData):
        return None


def known_browser(password_hash: str) -> str:
    """The browser's random name, if this password has been given in it before. Else empty."""
    browser, marks = _read_browser()
    mark = _mark(browser, password_hash)
    return browser if any(hmac.compare_digest(mark.encode(), one.encode()) for one in marks) else ""


def mark_browser(response: Response, password_hash: str) -> None:
    """Note in the browser that this password was given in it. The note signs nobody in."""
    browser, marks = _read_browser()
    mark = _mark(browser, password_hash)
    marks = list(dict.fromkeys([mark, *marks]))[:_MOST_MEMBERS_OF_A_BROWSER]
    _set(response, _name(_BROWSER), ".".join([browser, *marks]), max_age=_BROWSER_LIFETIME)


def _read_browser() -> tuple[str, list[str]]:
    """The browser's name, which is new if it has none, and its marks."""
    browser, *marks = request.cookies.get(_name(_BROWSER), "").split(".")
    return browser or new_secret(), marks


def _mark(browser: str, password_hash: str) -> str:
    """Proof that a browser has known a password. It lapses when the password is changed."""
    key = served().site.contest.key.encode()
    message = f"{browser} {password_hash}".encode(errors="replace")
    return hmac.digest(key, message, "sha256").hex()[:_MARK_LENGTH]
