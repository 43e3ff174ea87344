"""Which tournament a request is about: the one of `?tournament=N`, or else the ladder."""

from typing import Any

from flask import abort, g, request

from arena.server.tournament_reader import TournamentReader
from arena.web.context import served

_PAGES_OF_A_TOURNAMENT = {
    "public.bot",
    "public.matches",
    "public.match",
    "replays.replay",
    "replays.kaggle_viewer",
    "author.fault_file",
    "own_moves.notes",
}
_MOST_DIGITS = 15


def asked_for() -> int | None:
    """The number in the query, if there is one."""
    text = request.args.get("tournament")
    if text is None:
        return None
    if not (text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS):
        abort(404, "There is no such tournament.")
    return int(text)


def choose(number: int | None) -> TournamentReader:
    """Make this request one about that tournament, or for None the ladder. Returns its reader."""
    site = served().site
    reader = site.ladder if number is None else site.tournament(number)
    g.tournament = None if reader is site.ladder else reader.number
    return reader


def keep_in_links(endpoint: str, values: dict[str, Any]) -> None:
    """Have the links on a tournament's page lead to that tournament's other pages."""
    if endpoint in _PAGES_OF_A_TOURNAMENT:
        values.setdefault("tournament", g.get("tournament"))
