"""The routes by which people come in: by a link, by a password, or by signing up."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, abort, make_response, redirect, request, url_for

from arena.api.entering.invitations import SIGN_IN
from arena.errors import InputError
from arena.server import membership, passwords, sessions
from arena.server.account import open_account
from arena.server.attempts import WAIT, TooManyAttemptsError
from arena.store.links import Link, LinkKind
from arena.store.members import Member
from arena.web import cookies, identity
from arena.web.context import render, served

routes = Blueprint("sign_in", __name__)
_PAGE_OF_THIS_SITE = re.compile(r"/(?!/)[\w./~-]*(\?[\w.~%&=+*-]*)?(#[\w.=-]*)?", re.ASCII)


def page(template: str, status: int = 200, problem: str | None = None, **values: Any) -> Response:
    """One of the pages for coming in. Each says whose session it would end, if anybody's."""
    session = identity.current_session()
    text = render(
        template,
        problem=problem,
        signed_in=open_account(served().site, session.member) if session else None,
        token=identity.form_token(),
        next_page=_next_page(),
        typed_name=request.form.get("name", ""),
        **values,
    )
    response = make_response(text, status)
    if request.blueprint == "public" and _next_page():
        # Their next step may be to open their personal link, which knows nothing of this page.
        cookies.set_next_page(response, _next_page())
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status == 429:
        response.headers["Retry-After"] = str(WAIT)
    return response


def _next_page() -> str:
    """The page to go to after signing in, as a path within the site. Empty for the author's own.

    It is the one that was asked for, when that was refused for want of a session.
    """
    if request.blueprint != routes.name and request.method == "GET":
        query = quote(request.query_string, safe="%&=+*")
        asked = f"{request.path or '/'}?{query}".removesuffix("?")
    else:
        asked = request.values.get("next") or cookies.next_page()
    return asked if _PAGE_OF_THIS_SITE.fullmatch(asked) else ""


def enter(member: Member, address: str | None = None) -> Response:
    """Sign the browser in as that member, in a new session, and send it on to `address`."""
    secret = sessions.begin(served().site.contest, member, replacing=identity.current_session())
    if secret is None:
        abort(401, "Your account has just changed. Sign in again.")
    if address is None:
        address = request.script_root + _next_page() if _next_page() else url_for("author.home")
    response = make_response(redirect(address, 303))
    cookies.set_session(response, secret)
    cookies.drop_next_page(response)
    if member.password_hash:
        cookies.mark_browser(response, member.password_hash)
    return response


def _replaces_another(member: Member | None) -> bool:
    """Whether signing in would end another member's session, which the form did not say."""
    session = identity.current_session()
    if session is None or (member and member.number == session.member):
        return False
    return not identity.has_form_token("replace")


@routes.get(SIGN_IN)
def form() -> Response:
    return page("sign_in.html")


@routes.post("/sign-in")
def by_password() -> Response:
    login = request.form.get("name", "")
    with served().site.quick_read() as database:
        member = membership.with_login(database, login)
    if _replaces_another(member):
        return page("sign_in.html", 409)
    password_hash = member.password_hash if member else None
    address = request.remote_addr or ""
    browser = cookies.known_browser(password_hash) if password_hash else ""
    try:
        identity.attempts().count_password(login, address, browser)
    except TooManyAttemptsError as error:
        return page("sign_in.html", 429, str(error))
    password = request.form.get("password", "")
    if not (member and password_hash and passwords.matches(password, password_hash)):
        return page("sign_in.html", 401, "The name or the password is wrong.")
    identity.attempts().forget_passwords(login, address, browser)
    return enter(member)


def _join_code() -> str:
    if (code := served().site.contest.settings.join_code) is None:
        abort(404, "Nobody can sign up for this contest. Ask the organiser for a personal link.")
    return code


@routes.get("/sign-up")
def sign_up_form() -> Response:
    _join_code()
    return page("sign_up.html", typed_code="")


@routes.post("/sign-up")
def sign_up() -> Response:
    code = _join_code()
    given = request.form.get("code", "")

    def again(status: int, problem: str | None) -> Response:
        return page("sign_up.html", status, problem, typed_code=given)

    if _replaces_another(None):
        return again(409, None)
    try:
        if not identity.attempts().is_join_code(given, code, request.remote_addr or ""):
            return again(403, "That is not the join code. The organiser has it.")
        member = membership.sign_up(
            served().site.contest, request.form.get("name", ""), request.form.get("password", "")
        )
    except TooManyAttemptsError as error:
        return again(429, str(error))
    except InputError as error:
        return again(400, str(error))
    return enter(member)


@dataclass(frozen=True)
class _OpenedLink:
    secret: str
    link: Link
    member: Member
    """Whose link it is."""
    author: str


def _opened_link() -> _OpenedLink:
    """The link in the form, which has all of it or its secret alone."""
    secret = request.form.get("link", "").rpartition("#")[2].strip()
    link = identity.require_link(secret)
    if link.kind is LinkKind.UPLOAD:
        abort(401, "That link is only for `arena submit --server`. It does not sign you in.")
    account = open_account(served().site, link.member)
    identity.require_link(secret)  # It may have been ended while its member was being read.
    return _OpenedLink(secret, link, account.member, account.name)


def _ask(opened: _OpenedLink, status: int = 200, problem: str | None = None) -> Response:
    """The page that says what a link will do, and asks whether to do it."""
    site = served().site
    if opened.link.kind is LinkKind.PERSONAL:
        with site.quick_read() as database:
            login = membership.login_for(database, opened.member)
        return page("personal_link.html", status, problem, opened=opened, login=login)
    obstacle = None
    if session := identity.current_session():
        member = open_account(site, session.member).member
        with site.quick_read() as database:
            obstacle = membership.obstacle_to_moving(database, member, opened.link)
    return page("team_link.html", status, problem, opened=opened, obstacle=obstacle)


@routes.post(SIGN_IN)
def by_link() -> Response:
    """Do what a link is for: sign its member in, perhaps with a new password, or join a team.

    A browser first sends a link with the field `ask`, which changes nothing.
    """
    opened = _opened_link()
    if "ask" in request.form:
        return _ask(opened)
    contest = served().site.contest
    is_personal = opened.link.kind is LinkKind.PERSONAL
    if _replaces_another(opened.member if is_personal else None):
        return _ask(opened, 409)
    password = request.form.get("password")
    member = opened.member
    try:
        if not is_personal:
            name = request.form.get("name", "")
            member = membership.join_team(contest, opened.link, name, password or "")
        elif password is not None:
            member = membership.set_password(contest, member, password)
    except InputError as error:
        return _ask(opened, 400, str(error))
    membership.note_use(contest, opened.link)
    return enter(member)
