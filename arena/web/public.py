"""The pages that anyone may see, or with --private, any member."""

from collections.abc import Callable, Hashable
from itertools import groupby
from textwrap import dedent
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, current_app, make_response, redirect, request, url_for

from arena.bots.installed import language_versions, python_packages
from arena.reports import layouts, notices
from arena.reports.tables import Format
from arena.reports.tables import render as render_table
from arena.server.tournament_reader import FAULTS_A_PAGE, StateOfPlay, TournamentReader
from arena.web.chart import rating_chart
from arena.web.context import render_with_state, served
from arena.web.description import description_html
from arena.web.downloads import attachment
from arena.web.identity import require_member
from arena.web.page_cache import CachedPage, PageCache
from arena.web.tournament_choice import asked_for, choose

routes = Blueprint("public", __name__)
BEYOND_ANY = 10**15
"""Larger than the number of any match or version."""
_TOURNAMENTS_A_PAGE = 10
_LATEST_MATCHES = 5
_LATEST_BOARDS = 10


@routes.before_request
def check_private() -> None:
    if served().private:
        require_member()


def _cached(
    state: StateOfPlay, make: Callable[[], str], *key: Hashable, mimetype: str = "text/html"
) -> Response:
    """Answer with the page from `make`, or with its cached copy, or with "304 Not Modified".

    `key` is whatever the page depends on beside `state` and the route.
    """
    serving = served()
    site, supervisor = serving.site, serving.supervisor
    play = supervisor.stopped_at, supervisor.is_waiting
    basis = play, site.contest.closed, site.has_other_tournaments
    cache: PageCache
    if state.status.tournament == site.ladder.number:
        cache = current_app.extensions["ladder_pages"]
        page = cache.get((state.serial, basis), (request.endpoint, *key), make)
    else:  # These have a cache of their own, which a match of the ladder does not empty.
        cache = current_app.extensions["other_pages"]
        page = cache.get(basis, (state.serial, request.endpoint, *key), make)
    return send_page(page, mimetype)


def send_page(page: CachedPage, mimetype: str = "text/html") -> Response:
    """Answer with the page, or with "304 Not Modified" if the reader has it."""
    response = Response(page.body, mimetype=mimetype)
    response.set_etag(page.etag)
    # A private page must not be left in the browser for whoever uses it next.
    response.headers["Cache-Control"] = "no-store" if served().private else "no-cache"
    if "If-None-Match" in request.headers:
        response.make_conditional(request)
    return response


def number_in_query(name: str, default: int) -> int:
    """The query's argument of that name, or `default` if it is missing or makes no sense."""
    number = request.args.get(name, default, int)
    return number if 0 < number < BEYOND_ANY else default


@routes.get("/", strict_slashes=False)  # A sub-path may be typed without its last slash.
def leaderboard() -> Response:
    site = served().site
    reader = choose(asked_for())
    state = reader.state_of_play()
    later_reader = site.latest_after_ladder() if reader is site.ladder else None
    later = later_reader.state_of_play() if later_reader else None

    def make() -> str:
        # A notice's advice is about the organiser's command line, so readers get only its fact.
        facts = [notice.fact for notice in notices.of_leaderboard(state.status, state.leaderboard)]
        return render_with_state(
            "leaderboard.html",
            state,
            notices=facts,
            later=later,
            latest_matches=_latest_matches(reader, state),
        )

    return _cached(state, make, later.serial if later else None)


def _latest_matches(reader: TournamentReader, state: StateOfPlay) -> list[dict[str, object]]:
    """The matches whose games latest-games.js may play. Only a running final has any."""
    if not (state.has_fixed_field and state.status.state == "running"):
        return []
    return [
        {
            "number": match.number,
            "legs": len(match.bots),
            "addresses": [
                url_for("replays.replay", match=match.number, board=board, framed=1)
                for board in range(1, min(match.boards, _LATEST_BOARDS) + 1)
            ],
        }
        for match in reader.matches(BEYOND_ANY).matches[:_LATEST_MATCHES]
    ]


@routes.get("/tournaments")
def tournaments() -> Response:
    site = served().site
    before = number_in_query("before", default=BEYOND_ANY)
    numbers = [number for number in site.listed() if number < before]
    states = [site.tournament(number).state_of_play() for number in numbers[:_TOURNAMENTS_A_PAGE]]
    ladder_state = site.ladder.state_of_play()

    def make() -> str:
        has_earlier = len(numbers) > len(states)
        return render_with_state(
            "tournaments.html", ladder_state, states=states, has_earlier=has_earlier
        )

    return _cached(ladder_state, make, *(state.serial for state in states))


@routes.get("/api/leaderboard")
def leaderboard_json() -> Response:
    state = choose(asked_for()).state_of_play()

    def make() -> str:
        table = layouts.leaderboard(state.leaderboard.rows, state.status.unit)
        return render_table(table, Format.JSON)

    return _cached(state, make, mimetype="application/json")


@routes.get("/bot")
def bot() -> Response:
    reader = choose(asked_for())
    state = reader.state_of_play()
    name = request.args.get("name", "")
    standing = next((row for row in state.leaderboard.rows if row.bot == name), None)
    if standing is None:
        if (present_name := served().site.present_name(name)) is None:
            abort(404, reader.why_unranked(name))
        # Not a permanent redirect, since another bot may take the old name.
        query = urlencode({**request.args, "name": present_name})
        return make_response(redirect(f"{url_for('.bot', tournament=None)}?{query}"))
    version = number_in_query("version", default=standing.version)
    before = number_in_query("before", default=BEYOND_ANY)
    up_to = number_in_query("up_to", default=BEYOND_ANY)

    def make() -> str:
        details = reader.bot(standing, version, before, up_to)
        return render_with_state(
            "bot.html",
            state,
            row=standing,
            version=version,
            details=details,
            chart=rating_chart(details.ratings),
        )

    return _cached(state, make, name, version, before, up_to)


@routes.get("/matches")
def matches() -> Response:
    reader = choose(asked_for())
    state = reader.state_of_play()
    before = number_in_query("before", default=BEYOND_ANY)

    def make() -> str:
        return render_with_state("matches.html", state, match_page=reader.matches(before))

    return _cached(state, make, before)


@routes.get("/matches/<number:match>")
def match(match: int) -> Response:
    reader = choose(asked_for())
    state = reader.state_of_play()

    def make() -> str:
        finished, faults = reader.match(match)
        return render_with_state(
            "match.html", state, match=finished, faults=faults, most_faults=FAULTS_A_PAGE
        )

    return _cached(state, make, match)


@routes.get("/start")
def start() -> Response:
    site = served().site
    state = site.ladder.state_of_play()

    def make() -> str:
        text = site.game.description or site.game.summary
        description = description_html(text) if site.game_spec.program else _blocks(text)
        return render_with_state(
            "start.html",
            state,
            site=site,
            url=served().url,
            description=description,
            languages=language_versions(),
            packages=python_packages(),
        )

    return _cached(state, make)


def _blocks(text: str) -> list[tuple[bool, str]]:
    """Split a game's description into blocks, each with whether it is a table.

    A table is a run of indented lines, and keeps its layout. The rest are paragraphs.
    """
    return [
        (is_table, dedent("\n".join(lines)))
        for paragraph in text.split("\n\n")
        for is_table, lines in groupby(paragraph.splitlines(), lambda line: line.startswith(" "))
    ]


@routes.get("/start/bot.py")
def starter() -> Response:
    return attachment("bot.py", served().site.starter() or abort(404))


@routes.get("/start/starters/<name>")
def program_starter(name: str) -> Response:
    content = served().site.starter_file(name)
    return attachment(name, abort(404) if content is None else content)


@routes.get("/start/arena.toml")
def arena_toml() -> Response:
    return attachment("arena.toml", served().site.arena_toml())
