"""Puts the Flask application together: its routes, its headers and its error pages."""

import logging
import traceback

from flask import Blueprint, Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, TooManyRequests
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.routing import IntegerConverter

from arena.errors import ArenaError, InputError
from arena.reports.html.templating import ASSETS
from arena.server.attempts import WAIT, Attempts, TooManyAttemptsError
from arena.server.server_paths import hide_paths
from arena.server.uploads import NotQueuedError, Reason, too_large
from arena.units import KB, MB
from arena.web import (
    author,
    identity,
    member,
    own_moves,
    private_tests,
    public,
    replays,
    sign_in,
    tournament_choice,
)
from arena.web.context import POLICY, Served, is_https, render, served
from arena.web.page_cache import PageCache

_log = logging.getLogger(__name__)
FORM_ALLOWANCE = 64 * KB
"""How many bytes a form may hold beside its file."""
BODY_DROPPED = "Arena-Body-Dropped"
"""The header that `connections` adds to a request whose large body it has not kept."""
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
HTTPS_ONLY = ("Strict-Transport-Security", "max-age=31536000")
"""The header that keeps a browser to https for a year."""
_REPLAY_PAGES = 48 * MB
"""The room for them, and for Kaggle's viewer. They are kept apart, being large and lasting."""
_STATUSES = {
    Reason.UNUSABLE: 400,
    Reason.NOT_ALLOWED: 403,
    Reason.TOO_LARGE: 413,
    Reason.TOO_SOON: 429,
}


class _Number(IntegerConverter):
    """A number in a route's path, short enough that SQLite can hold it."""

    regex = "[0-9]{1,15}"


def make_app(serving: Served) -> Flask:
    app = Flask(__name__)
    contest = serving.site.contest
    attempts = Attempts(contest.settings.sign_ins_per_minute)
    app.extensions.update(
        arena=serving,
        ladder_pages=PageCache(),
        other_pages=PageCache(),
        replay_pages=PageCache(_REPLAY_PAGES),
        attempts=attempts,
    )
    app.config["MAX_CONTENT_LENGTH"] = contest.settings.upload_size + FORM_ALLOWANCE
    app.url_map.converters["number"] = _Number
    # Merging slashes redirects to a whole URL, which behind a proxy would name the wrong host.
    app.url_map.merge_slashes = False
    app.url_defaults(tournament_choice.keep_in_links)
    app.before_request(identity.refuse_other_sites)
    app.before_request(_refuse_if_body_dropped)
    app.before_request(identity.note_activity)
    assets = Blueprint("assets", __name__, static_folder=str(ASSETS), static_url_path="/assets")
    for routes in (
        assets,
        public.routes,
        replays.routes,
        sign_in.routes,
        author.routes,
        member.routes,
        own_moves.routes,
        private_tests.routes,
    ):
        app.register_blueprint(routes)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _explain)
    return app


def _refuse_if_body_dropped() -> None:
    if BODY_DROPPED not in request.headers:
        return
    if identity.asking_author() is None:
        abort(401, "You are not signed in, so the file was not kept. Sign in, and send it again.")
    abort(429, "Several of your files are on their way already. Send this one when they have come.")


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if is_https():
        response.headers.set(*HTTPS_ONLY)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _explain(error: Exception) -> Response:
    """Turn any error into an answer that shows no path and no traceback."""
    contest = served().site.contest
    if isinstance(error, RequestEntityTooLarge):
        error = too_large(contest.settings.upload_size)
    if isinstance(error, TooManyAttemptsError):
        error = TooManyRequests(str(error), retry_after=WAIT)
    if isinstance(error, NotQueuedError):
        return _refusal(_STATUSES[error.reason], str(error), "The upload is refused")
    if isinstance(error, HTTPException):
        response = _refusal(error.code or 500, error.description or "")
        response.headers.extend(
            (name, value) for name, value in error.get_headers() if name != "Content-Type"
        )
        return response
    if isinstance(error, InputError):
        return _refusal(404, hide_paths(str(error), contest.folder.path))
    expected = isinstance(error, ArenaError | OSError)
    detail = str(error) if expected else "".join(traceback.format_exception(error))
    _log.error("A request failed: %s", hide_paths(detail, contest.folder.path))
    text = "The server could not do that. Try again, and tell the organiser if it repeats."
    return _refusal(503 if expected else 500, text)


def _refusal(status: int, text: str, heading: str = "") -> Response:
    """An error as JSON for the API, and otherwise as a page."""
    if request.path.startswith("/api/"):
        response = jsonify(error=text)
    elif status == 401:
        response = sign_in.page("sign_in.html", problem=text)
    else:
        heading = heading or HTTP_STATUS_CODES[status].capitalize()
        response = Response(render("error.html", heading=heading, problem=text))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    response.status_code = status
    return response
