"""The routes behind a replay that only the author of one of its bots may read."""

from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, request, url_for

from arena.server.own_game import OwnGame
from arena.server.private_tests.reading import OwnTests
from arena.web.context import served
from arena.web.downloads import attachment
from arena.web.identity import account, bearer_secret, current_session, require_member
from arena.web.public import number_in_query
from arena.web.tournament_choice import asked_for, choose

routes = Blueprint("own_moves", __name__)


def _open(test: int | None, match: int, board: int) -> AbstractContextManager[OwnGame]:
    """Open the game of the query's leg: in one of the author's tests, or else in a tournament."""
    require_member()
    leg = number_in_query("leg", default=1)
    if test is not None:
        return OwnTests(account()).game(test, match, leg, board)
    return account().game(choose(asked_for()).number, match, leg, board)


@routes.get("/me/matches/<number:match>/<number:board>/notes")
@routes.get("/me/tests/<number:test>/matches/<number:match>/<number:board>/notes")
def notes(match: int, board: int, test: int | None = None) -> dict[str, Any]:
    """Each seat that the reader's bot had, with its notes. Every reader of a replay asks this."""
    is_public_replay = test is None and not served().private
    if is_public_replay and not (current_session() or bearer_secret()):
        return {"seats": []}
    query: dict[str, Any] = {"leg": number_in_query("leg", default=1), "tournament": asked_for()}
    with _open(test, match, board) as game:
        seats = [
            {
                "seat": seat,
                "notes": list(map(asdict, its_notes)),
                "file": url_for(".move", test=test, match=match, board=board, seat=seat, **query),
            }
            for seat, its_notes in game.notes().items()
        ]
    return {"seats": seats}


@routes.get("/me/matches/<number:match>/<number:board>/move")
@routes.get("/me/tests/<number:test>/matches/<number:match>/<number:board>/move")
def move(match: int, board: int, test: int | None = None) -> Response:
    """The file for the move that the query's `seat` made `after` that many actions."""
    seat, after = (request.args.get(name, -1, int) for name in ("seat", "after"))
    with _open(test, match, board) as game:
        order = game.order_move_file(seat, after)
    return attachment(*served().site.replay_makers.get(order))
