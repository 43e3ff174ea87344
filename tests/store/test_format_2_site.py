"""The routes, links and cookies of the release of format 2 still work on its league.

The tests share one real `arena serve`. It plays on meanwhile, so they compare only the answers
that further matches cannot change. `test_format_2.py` says what the league holds.
"""

import hmac
import io
import time
import tomllib
import zipfile
from base64 import urlsafe_b64decode, urlsafe_b64encode

import pytest

from tests.processes import wait_for
from tests.store.released import assert_matches, unpack_format_2
from tests.web.servers import SOUND, Server, Visitor, archive

# Every route of the release, with an address in this league in place of each pattern. The routes
# that take a POST have a test each: /join, /me/uploads, /me/versions/N/go-back, /me/sign-out and
# /api/uploads.
PUBLIC_GET_ROUTES = {
    "/": "text/html",
    "/api/leaderboard": "application/json",
    "/assets/site.css": "text/css",
    "/bot?name=Ada+Alder": "text/html",
    "/bot?name=Ada+Alder&version=1&before=3": "text/html",
    "/join": "text/html",
    "/matches": "text/html",
    "/matches?before=3": "text/html",
    "/matches/1": "text/html",
    "/matches/1/1": "text/html",
    "/start": "text/html",
    "/start/arena.toml": "text/plain",
    "/start/bot.py": "text/plain",
    "/static/server.css": "text/css",
}
BOS_GET_ROUTES = {
    "/api/me": "application/json",
    "/api/uploads/1": "application/json",
    "/me": "text/html",
    "/me/faults/{fault}": "text/plain",
    "/me/versions/1": "text/html",
    "/me/versions/1/code": "application/zip",
    "/me/versions/1/log": "text/plain",
}


@pytest.fixture(scope="module")
def released(shared_arena):
    """Unpack the league, and return the released site's answers, links and cookies."""
    return unpack_format_2(shared_arena)["site"]


@pytest.fixture(scope="module")
def server(shared_arena, released, sandboxed):
    # A test may upload while another test's upload for the same author is still waiting.
    flags = ("--uploads-waiting", 5)
    server = Server(shared_arena.folder, *flags, environment=shared_arena.environment)
    yield server
    server.stop()
    assert "Traceback" not in server.log()


def sign_cookie(name_and_content, key, issued_at):
    """Return a session cookie as the release would have signed it at the time `issued_at`."""

    def encode(raw):
        return urlsafe_b64encode(raw).rstrip(b"=").decode()

    name, _, content = name_and_content.partition("=")
    signed = f"{content}.{encode(issued_at.to_bytes(5).lstrip(bytes(1)))}"
    signing_key = hmac.digest(key.encode(), b"cookie-session", "sha1")
    return f"{name}={signed}.{encode(hmac.digest(signing_key, signed.encode(), 'sha1'))}"


def visitor_with_cookie(server, cookie, key):
    """Return a visitor who holds a released cookie, dated a day ago.

    A cookie lasts 180 days, so the stored ones would expire. Only the date and the signature are
    renewed, by a recipe that is first shown to give the stored cookie exactly.
    """
    name_and_content, date, _ = cookie.rsplit(".", 2)
    issued_at = int.from_bytes(urlsafe_b64decode(date + "=="))
    assert sign_cookie(name_and_content, key, issued_at) == cookie
    visitor = Visitor(server)
    visitor.cookie = sign_cookie(name_and_content, key, int(time.time()) - 24 * 60 * 60)
    return visitor


def assert_serves(visitor, path, content_type):
    for method in ("GET", "HEAD"):
        answer = visitor.ask(method, path)
        assert (answer.status, answer.headers.get_content_type()) == (200, content_type), method


def assert_redirects(answer, path):
    assert (answer.status, answer.headers["Location"]) == (303, path)


@pytest.mark.parametrize("path", PUBLIC_GET_ROUTES)
def test_a_public_route_answers_anyone(server, path):
    assert_serves(Visitor(server), path, PUBLIC_GET_ROUTES[path])


@pytest.mark.parametrize("route", BOS_GET_ROUTES)
def test_an_authors_route_answers_only_after_signing_in(server, released, route):
    path = route.format(fault=released["fault"])
    assert Visitor(server).get(path).status == 401
    assert_serves(Visitor(server, released["links"]["Bo Birch"]), path, BOS_GET_ROUTES[route])


def test_the_leaderboard_has_its_released_bots_and_keys(server, released):
    standings = Visitor(server).standings()
    assert "Cy Cedar" not in standings
    for released_row in released["leaderboard"]:
        row = standings[released_row["bot"]]
        assert row.keys() >= released_row.keys()
        assert (row["author"], row["id"]) == (released_row["author"], released_row["id"])


def test_an_authors_json_is_as_released(server, released):
    for author, answers in released["json"].items():
        visitor = Visitor(server, released["links"][author])
        for path, answer in answers.items():
            assert_matches(visitor.get(path).json(), answer, path)


def test_the_downloads_are_as_released(server, released):
    ada = Visitor(server, released["links"]["Ada Alder"])
    with zipfile.ZipFile(io.BytesIO(ada.get("/me/versions/1/code").body)) as code:
        files = {name: code.read(name).decode() for name in code.namelist()}
    assert files == released["code of Ada's version 1"]
    assert ada.get("/me/versions/1/log").text == released["log of Ada's version 1"]

    settings = tomllib.loads(ada.get("/start/arena.toml").text)
    assert_matches(settings, tomllib.loads(released["arena.toml"]), "arena.toml")

    bo = Visitor(server, released["links"]["Bo Birch"])
    fault_file = bo.get(f"/me/faults/{released['fault']}").json()
    assert_matches(fault_file, released["fault file"], "the fault file")


@pytest.mark.parametrize("kind", ["links", "further links"])
def test_a_released_link_signs_its_author_in(server, released, kind):
    for author in ("Ada Alder", "Bo Birch", "Di Damson"):
        link = released[kind][author]
        visitor = Visitor(server)
        assert_redirects(visitor.sign_in(link), "/me")
        assert visitor.get("/api/me").json()["author"] == author

        bearer = {"Authorization": f"Bearer {link.partition('#')[2]}"}
        assert Visitor(server).get("/api/me", bearer).json()["author"] == author


@pytest.mark.parametrize("kind", ["revoked link", "replaced link"])
def test_a_link_that_was_ended_stays_ended(server, released, kind):
    assert Visitor(server).sign_in(released[kind]).status == 401


def test_a_released_cookie_and_its_form_token_work_until_signing_out(server, released):
    ada = visitor_with_cookie(server, released["cookie"], released["cookie key"])
    assert ada.get("/api/me").json()["author"] == "Ada Alder"
    copy = Visitor(server)
    copy.cookie = ada.cookie
    assert_redirects(ada.post("/me/sign-out", token=released["form token"]), "/join")
    assert ada.get("/api/me").status == copy.get("/api/me").status == 401
    # Signing in again by the same link clears away ended sessions, and must not revive this one.
    assert Visitor(server, released["links"]["Ada Alder"]).get("/api/me").status == 200
    assert copy.get("/api/me").status == 401


def test_the_cookie_of_a_revoked_author_stays_refused(server, released):
    eva = visitor_with_cookie(server, released["revoked cookie"], released["cookie key"])
    assert eva.get("/api/me").status == 401


def test_an_author_goes_back_to_a_stored_version(server, released):
    ada = Visitor(server, released["links"]["Ada Alder"])
    assert_redirects(ada.post("/me/versions/2/go-back"), "/me")


def test_an_author_uploads_by_the_form(server, released):
    ada = Visitor(server, released["links"]["Ada Alder"])
    lines = [
        "--boundary",
        'Content-Disposition: form-data; name="token"',
        "",
        ada.token,
        "--boundary",
        'Content-Disposition: form-data; name="file"; filename="bot.py"',
        "",
        SOUND,
        "--boundary--",
    ]
    headers = {"Content-Type": "multipart/form-data; boundary=boundary"}
    assert_redirects(ada.ask("POST", "/me/uploads", "\r\n".join(lines), headers), "/me")


def test_an_author_uploads_by_the_api(server, released):
    bo = Visitor(server, released["links"]["Bo Birch"])
    sent = bo.send(archive({"bot.py": SOUND}), "bot.zip")
    assert sent.json().keys() >= released["waiting upload"].keys()
    assert_matches(bo.outcome(sent), {"state": "accepted", "version": 3, "new": True}, "upload")


def test_the_waiting_upload_is_tried_and_accepted(server, released):
    di = Visitor(server, released["links"]["Di Damson"])
    path = f"/api/uploads/{released['waiting upload']['upload']}"
    wait_for(lambda: di.get(path).json()["state"] in ("accepted", "refused"), 120)
    accepted = {"state": "accepted", "bot": "Di Damson", "version": 1, "new": True, "error": None}
    assert_matches(di.get(path).json(), accepted, path)
