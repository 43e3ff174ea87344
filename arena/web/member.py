"""The routes by which a signed-in member looks after their password, their links and their team."""

from flask import Blueprint, Response, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from arena.api.entering.invitations import SIGN_IN
from arena.errors import InputError
from arena.server import membership, passwords, sessions
from arena.store.links import LinkKind, Links
from arena.web import cookies, identity, sign_in
from arena.web.context import render, served
from arena.web.identity import account

routes = Blueprint("member", __name__)
routes.before_request(identity.require_session)


def _page(
    status: int = 200, problem: str | None = None, new_link: tuple[LinkKind, str] | None = None
) -> Response:
    """The member's page. `new_link` is the kind and the secret of one that has just been made."""
    site = served().site
    member = account().member
    with site.quick_read() as database:
        team = membership.team_of(site.contest, database, member.author)
        upload_links = Links(database).of_member(member.number, LinkKind.UPLOAD)
        login = membership.login_for(database, member)
    text = render(
        "member.html",
        account=account(),
        token=identity.form_token(),
        problem=problem,
        login=login,
        team=team,
        upload_links=upload_links,
        new_links={new_link[0]: f"{served().url}{SIGN_IN}#{new_link[1]}"} if new_link else {},
        password_is_new="password-set" in request.args,
    )
    return make_response(text, status)


@routes.errorhandler(InputError)
def _refuse(error: InputError) -> Response:
    return _page(400, str(error))


@routes.get("/me/account")
def home() -> Response:
    return _page()


@routes.post("/me/password")
def set_password() -> Response:
    member = account().member
    if member.login and member.password_hash:
        browser = "signed in"  # Strangers' guesses do not keep a member from changing it.
        identity.attempts().count_password(member.login, address="", browser=browser)
        if not passwords.matches(request.form.get("current", ""), member.password_hash):
            return _page(403, "Your current password is wrong. Nothing has changed.")
        identity.attempts().forget_passwords(member.login, address="", browser=browser)
    password = request.form.get("password", "")
    member = membership.set_password(served().site.contest, member, password)
    return sign_in.enter(member, url_for(".home") + "?password-set")


@routes.post("/me/upload-links")
def make_upload_link() -> Response:
    label = request.form.get("label", "")
    secret = membership.make_upload_link(served().site.contest, account().member, label)
    return _page(new_link=(LinkKind.UPLOAD, secret))


@routes.post("/me/team-links")
def make_team_link() -> Response:
    secret = membership.make_team_link(served().site.contest, account().member)
    return _page(new_link=(LinkKind.TEAM, secret))


@routes.post("/me/links/<number:link>/revoke")
def revoke_link(link: int) -> ResponseReturnValue:
    if not membership.revoke_link(served().site.contest, account().member, link):
        abort(404, "You have no such link. It may have been revoked already.")
    return redirect(url_for(".home"), 303)


@routes.post("/me/team")
def move_to_team() -> ResponseReturnValue:
    link = identity.find_link(request.form.get("link", "").rpartition("#")[2])
    if link is None or link.kind is not LinkKind.TEAM:
        raise InputError("That link has been used or revoked. Ask the team for another.")
    membership.move_to_team(served().site.contest, link, account().member)
    return redirect(url_for("author.home"), 303)


@routes.post("/me/sign-out")
def sign_out() -> Response:
    if session := identity.current_session():
        sessions.end(served().site.contest, session)
    response = make_response(redirect(url_for("sign_in.form"), 303))
    cookies.drop_session(response)
    return response
