"""The routes of a signed-in author. Each reaches only what that author's Account gives."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from arena.server import uploads
from arena.store.uploads import Upload
from arena.web.context import render_with_state, served
from arena.web.downloads import attachment
from arena.web.identity import account, form_token, require_member
from arena.web.public import BEYOND_ANY, number_in_query
from arena.web.tournament_choice import asked_for, choose

routes = Blueprint("author", __name__)
routes.before_request(require_member)
_downloading: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
"""By author: held while one of their downloads is being made."""


def own_page(template: str, **values: Any) -> str:
    return render_with_state(
        template,
        served().site.ladder.state_of_play(),
        account=account(),
        token=form_token(),
        **values,
    )


def _back_home() -> ResponseReturnValue:
    return redirect(url_for(".home"), 303)


def last_seen() -> int:
    """The number of the last upload that the form's page showed. It tells a second tap."""
    return request.form.get("seen", BEYOND_ANY, int)


@routes.get("/me")
def home() -> str:
    summary = account().summary(up_to=number_in_query("up_to", default=BEYOND_ANY))
    return own_page("author.html", summary=summary, rows=summary.version_page.rows)


@routes.post("/me/uploads")
def upload() -> ResponseReturnValue:
    if (file := request.files.get("file")) is None:
        abort(400, "Choose a file: a script, or a zip or tar archive.")
    contest = served().site.contest
    uploads.add_file(contest, account().member, file.filename or "", file.stream, last_seen())
    return _back_home()


@routes.get("/me/versions/<number:version>")
def version(version: int) -> str:
    entered = account().version(version)
    appearances = account().appearances(version)
    number = asked_for()
    if number is None:  # Show the newest tournament in which there is something to see.
        number = next((played.tournament for played in appearances if played.faults), None)
    reader = choose(number)
    return own_page(
        "version.html",
        version=entered,
        faults=account().faults(version, reader.number),
        appearances=appearances,
        shown=reader.number,
    )


@routes.post("/me/versions/<number:version>/go-back")
def go_back(version: int) -> ResponseReturnValue:
    account().version(version)  # Raises if there is no such version.
    uploads.add_going_back(served().site.contest, account().member, version, last_seen())
    return _back_home()


@contextmanager
def one_download() -> Iterator[None]:
    """Let an author make only one download at a time.

    One can take seconds to make, and a single author must not fill all the server's threads.
    """
    lock = _downloading[account().number]
    if not lock.acquire(timeout=0.5):
        abort(429, "Your last download is still being made. Try again in a moment.")
    try:
        yield
    finally:
        lock.release()


@routes.get("/me/versions/<number:version>/code")
def code(version: int) -> Response:
    with one_download():
        return attachment(f"version-{version}.zip", account().code(version))


@routes.get("/me/versions/<number:version>/log")
def log(version: int) -> Response:
    with one_download():
        return attachment(f"version-{version}-log.txt", account().log(version, asked_for()))


@routes.get("/me/faults/<number:match>.<number:fault>")
def fault_file(match: int, fault: int) -> Response:
    with one_download():
        text = account().fault_file(match, fault, asked_for())
        return attachment(f"{match}.{fault}.fault", text)


@routes.get("/api/me")
def me_json() -> dict[str, Any]:
    limit = served().site.contest.settings.upload_size
    return {
        "author": account().name,
        "member": account().member.name,
        "bot": account().bot,
        "upload_size": limit,
    }


@routes.post("/api/uploads")
def upload_json() -> ResponseReturnValue:
    """Queue the file that is the request's body."""
    filename = request.args.get("filename", "")
    queued = uploads.add_file(served().site.contest, account().member, filename, request.stream)
    return _as_json(queued), 202


@routes.get("/api/uploads/<number:upload>")
def upload_state(upload: int) -> dict[str, Any]:
    return _as_json(account().upload(upload))


def _as_json(upload: Upload) -> dict[str, Any]:
    return {
        "upload": upload.number,
        "state": upload.state.value,
        "bot": account().bot,
        "version": upload.version,
        "new": upload.new,
        "error": upload.error,
        "member": upload.sender,
    }
