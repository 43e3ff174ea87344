"""The routes of an author's private tests. Each reaches only what that author's OwnTests gives."""

from dataclasses import asdict, dataclass
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from arena.reports.html.templating import PageLinks
from arena.server.private_tests.reading import OwnTests, download_name
from arena.web.author import last_seen, one_download, own_page
from arena.web.context import served
from arena.web.downloads import attachment
from arena.web.identity import account, require_member
from arena.web.public import number_in_query

routes = Blueprint("tests", __name__)
routes.before_request(require_member)
_BOARDS_A_PAGE = 15


@dataclass(frozen=True)
class _TestLinks(PageLinks):
    """The addresses within one test, for the templates that it shares with the ladder."""

    test: int

    def asset(self, path: str) -> str:
        return url_for("assets.static", filename=path)

    def bot(self, name: str) -> str | None:
        return None

    def replay(self, match: int, board: int) -> str | None:
        return url_for("tests.replay", test=self.test, match=match, board=board)

    def kaggle_viewer(self) -> str:
        return url_for("replays.kaggle_viewer")


def _own() -> OwnTests:
    return OwnTests(account())


@routes.get("/me/tests")
def home() -> str:
    return own_page("tests/home.html", summary=_own().summary())


@routes.post("/me/tests")
def send() -> ResponseReturnValue:
    if (file := request.files.get("file")) is None:
        abort(400, "Choose a file: a script, or a zip or tar archive.")
    number = _own().send(file.filename or "", file.stream, request.form.getlist("against"))
    return redirect(url_for(".page", test=number), 303)


@routes.get("/me/tests/<number:test>")
def page(test: int) -> str:
    own = _own()
    found = own.get(test)
    details = own.details(found)
    first = number_in_query("from", default=1)
    following = first + _BOARDS_A_PAGE
    return own_page(
        "tests/test.html",
        test=found,
        is_kept=own.is_kept(found),
        seen=own.last_upload(),
        is_ladder_waiting=served().supervisor.is_waiting,
        faults=details.faults,
        boards=details.boards[first - 1 : following - 1],
        more_from=following if following <= len(details.boards) else None,
        test_links=_TestLinks(test),
        download_name=download_name(found),
    )


@routes.post("/me/tests/<number:test>/stop")
def stop(test: int) -> ResponseReturnValue:
    _own().stop(test)
    return redirect(url_for(".page", test=test), 303)


@routes.post("/me/tests/<number:test>/enter")
def enter(test: int) -> ResponseReturnValue:
    _own().enter(test, last_seen())
    return redirect(url_for("author.home"), 303)


@routes.get("/me/tests/<number:test>/matches/<number:match>/<number:board>")
def replay(test: int, match: int, board: int) -> str:
    board_replay = _own().replay(test, match, board)
    return own_page("tests/replay.html", board_replay=board_replay, test_links=_TestLinks(test))


@routes.get("/me/tests/<number:test>/code")
def code(test: int) -> Response:
    own = _own()
    found = own.get(test)
    with one_download():
        return attachment(download_name(found), own.sent_file(found))


@routes.get("/me/tests/<number:test>/log")
def log(test: int) -> Response:
    with one_download():
        return attachment(f"test-{test}-log.txt", _own().log(test))


@routes.get("/me/tests/<number:test>/faults/<number:match>.<number:fault>")
def fault_file(test: int, match: int, fault: int) -> Response:
    with one_download():
        return attachment(f"{match}.{fault}.fault", _own().fault_file(test, match, fault))


@routes.post("/api/tests")
def send_json() -> ResponseReturnValue:
    """Queue a test of the file that is the request's body."""
    filename = request.args.get("filename", "")
    return state(_own().send(filename, request.stream, request.args.getlist("against"))), 202


@routes.get("/api/tests/<number:test>")
def state(test: int) -> dict[str, Any]:
    found = _own().get(test)
    return {
        "test": found.number,
        "state": found.state.value,
        "baseline": found.baseline,
        "result": asdict(found.result) if found.result else None,
        "error": found.error,
    }
