"""The pages of replays, which anyone may see, or with --private, any member."""

from collections.abc import Callable, Hashable

from flask import Blueprint, Response, abort, current_app, request

from arena.api.reading.boards import frame_page
from arena.server.replay_makers import NotReadyError, TooManyReplaysError
from arena.web.context import POLICY, render, render_with_state, served
from arena.web.page_cache import PageCache
from arena.web.public import check_private, send_page
from arena.web.tournament_choice import asked_for, choose

routes = Blueprint("replays", __name__)
routes.before_request(check_private)
_POLICY_HEADER = "Content-Security-Policy"
_FRAMED_BY_US = "frame-ancestors 'self'"
_ASK_AGAIN_AFTER = 2
"""In seconds."""


def _cached(make: Callable[[], str], *key: Hashable) -> Response:
    """Answer with a page that no later match changes. `key` is all that it depends on."""
    cache: PageCache = current_app.extensions["replay_pages"]
    return send_page(cache.get(served().site.has_other_tournaments, key, make, shared=False))


@routes.get("/matches/<number:match>/<number:board>")
def replay(match: int, board: int) -> Response:
    """With `?framed`, it is the game alone, for the frame beside a final's standings."""
    reader = choose(asked_for())
    state = reader.state_of_play()
    is_framed = "framed" in request.args

    def make() -> str:
        board_replay = reader.replay(match, board)
        template = "framed_replay.html" if is_framed else "replay.html"
        return render_with_state(template, state, board_replay=board_replay)

    names = reader.names_mark(), state.status.title, state.ranked_bots
    response = _cached(make, reader.number, match, board, is_framed, names)
    if is_framed:
        response.headers[_POLICY_HEADER] = f"{POLICY}; {_FRAMED_BY_US}"
    return response


@routes.get("/kaggle-viewer")
def kaggle_viewer() -> Response:
    """Kaggle's viewer, with no game in it. The page itself holds the rest of its policy."""
    game = choose(asked_for()).game or abort(404)
    response = _cached(lambda: frame_page(game) or abort(404), game.name)
    response.headers[_POLICY_HEADER] = f"sandbox allow-scripts; {_FRAMED_BY_US}"
    response.headers["Cache-Control"] = "private, no-cache"  # It is large, and holds no secret.
    return response


@routes.app_errorhandler(NotReadyError)
def _ask_to_wait(_: NotReadyError) -> Response:
    return _waiting_page(202, "The replay is being made.")


@routes.app_errorhandler(TooManyReplaysError)
def _ask_to_come_back(_: TooManyReplaysError) -> Response:
    return _waiting_page(429, "Many replays are being made, so this one has not been begun.")


def _waiting_page(status: int, text: str) -> Response:
    page = render("replay_waiting.html", text=text, seconds=_ASK_AGAIN_AFTER)
    return Response(page, status, {"Retry-After": str(_ASK_AGAIN_AFTER)})
