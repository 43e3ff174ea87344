"""The pages that anyone may see, or with --private, any invited author."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import groupby
from textwrap import dedent

from flask import Blueprint, Response, abort, current_app, request
from werkzeug.http import generate_etag

from arena.reports import layouts, notices
from arena.reports.tables import Format
from arena.reports.tables import render as render_table
from arena.server.site import FAULTS_A_PAGE, MATCHES_A_PAGE, Standings
from arena.units import MB
from arena.web.chart import rating_chart
from arena.web.context import render, served
from arena.web.downloads import attachment
from arena.web.sign_in import require_author

routes = Blueprint("public", __name__)
_NEWEST = 10**15
_CACHE_BYTES = 16 * MB


class PageCache:
    """The public pages that were asked for last. They are the same for every reader."""

    def __init__(self) -> None:
        self._pages: OrderedDict[Hashable, tuple[bytes, str]] = OrderedDict()
        self._bytes = 0
        self._basis: Hashable = None
        self._lock = threading.Lock()

    def get(self, basis: Hashable, key: Hashable, make: Callable[[], str]) -> tuple[bytes, str]:
        """A page and its ETag. All pages go when `basis` changes."""
        with self._lock:
            if basis != self._basis:
                self._basis, self._bytes = basis, 0
                self._pages.clear()
            if key in self._pages:
                self._pages.move_to_end(key)
                return self._pages[key]
        body = make().encode(errors="replace")
        page = body, generate_etag(body)
        with self._lock:
            if basis == self._basis and key not in self._pages:
                self._pages[key] = page
                self._bytes += len(body)
            while self._bytes > _CACHE_BYTES:
                self._bytes -= len(self._pages.popitem(last=False)[1][0])
        return page


@routes.before_request
def _check_private() -> None:
    if served().private:
        require_author()


def _cached(
    standings: Standings, make: Callable[[], str], *key: Hashable, mimetype: str = "text/html"
) -> Response:
    """`key` is whatever the page depends on beside the standings and the route."""
    it = served()
    cache: PageCache = current_app.extensions["page_cache"]
    basis = standings, it.supervisor.stopped_at, it.site.contest.closed
    body, etag = cache.get(basis, (request.endpoint, *key), make)
    response = Response(body, mimetype=mimetype)
    response.set_etag(etag)
    response.headers["Cache-Control"] = "private, no-cache" if it.private else "no-cache"
    if "If-None-Match" in request.headers:
        response.make_conditional(request)
    return response


def _page(template: str, standings: Standings, **values: object) -> str:
    return render(template, standings.names, status=standings.status, standings=standings, **values)


def _number(argument: str, default: int) -> int:
    number = request.args.get(argument, default, int)
    return number if 0 < number < _NEWEST else default


@routes.get("/", strict_slashes=False)  # A sub-path may be typed without its last slash.
def leaderboard() -> Response:
    it = served().site.standings()

    def make() -> str:
        lines = notices.about_games(it.status) + notices.about_order(it.leaderboard)
        # The advice that ends each is for the organiser's command line.
        facts = [line.rpartition(". ")[0] + "." for line in lines]
        return _page("leaderboard.html", it, notices=facts)

    return _cached(it, make)


@routes.get("/api/leaderboard")
def leaderboard_json() -> Response:
    it = served().site.standings()

    def make() -> str:
        return render_table(layouts.leaderboard(it.leaderboard.rows, it.status.unit), Format.JSON)

    return _cached(it, make, mimetype="application/json")


@routes.get("/bot")
def bot() -> Response:
    site, name = served().site, request.args.get("name")
    it = site.standings()
    row = next((row for row in it.leaderboard.rows if row.bot == name), None)
    if row is None:
        abort(404, "No bot of that name is on the leaderboard.")
    version, before = _number("version", row.version), _number("before", _NEWEST)
    versions = tuple(each for each in site.all_versions().rows if each.bot == name)

    def make() -> str:
        record = site.bot(row.bot, version, before)
        return _page(
            "bot.html",
            it,
            row=row,
            version=version,
            versions=versions,
            record=record,
            chart=rating_chart(record.ratings),
            page_size=MATCHES_A_PAGE,
        )

    return _cached(it, make, name, version, before, versions)


@routes.get("/matches")
def matches() -> Response:
    site, before = served().site, _number("before", _NEWEST)
    it = site.standings()

    def make() -> str:
        return _page("matches.html", it, matches=site.matches(before), page_size=MATCHES_A_PAGE)

    return _cached(it, make, before)


@routes.get("/matches/<number:match>")
def match(match: int) -> Response:
    site = served().site
    it = site.standings()

    def make() -> str:
        played, faults = site.match(match)
        return _page("match.html", it, match=played, faults=faults, most_faults=FAULTS_A_PAGE)

    return _cached(it, make, match)


@routes.get("/matches/<number:match>/<number:board>")
def replay(match: int, board: int) -> Response:
    site = served().site
    it = site.standings()
    return _cached(it, lambda: _page("replay.html", it, it=site.replay(match, board)), match, board)


@routes.get("/start")
def start() -> Response:
    site = served().site
    it = site.standings()
    values = {"site": site, "description": _blocks(site.game.description or site.game.summary)}
    return _cached(it, lambda: _page("start.html", it, url=served().url, **values))


def _blocks(text: str) -> list[tuple[bool, str]]:
    """Its paragraphs, and its runs of indented lines, which are tables and keep their layout."""
    return [
        (is_table, dedent("\n".join(lines)))
        for paragraph in text.split("\n\n")
        for is_table, lines in groupby(paragraph.splitlines(), lambda line: line.startswith(" "))
    ]


@routes.get("/start/bot.py")
def starter() -> Response:
    return attachment("bot.py", served().site.starter())


@routes.get("/start/arena.toml")
def arena_toml() -> Response:
    return attachment("arena.toml", served().site.arena_toml())
