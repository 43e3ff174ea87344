"""What each page shows, and to whom, in a contest that has been played."""

import io
import json
import re
import sys
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import arena as package
from arena import League
from arena.api.reading.fault_file import FaultFile
from arena.api.setup import open_setup
from arena.pools.pool import feed
from arena.server import figure_cache, intake, match_lists, version_lists
from arena.server.private_tests.play import LiveTests
from arena.server.private_tests.preparation import prepare_test
from arena.settings.settings import read_settings
from arena.tournament.rolling.ratings import RollingRatings
from tests.processes import wait_for
from tests.scripts import sdk_bot
from tests.web.servers import SOUND

ADA = "<i>Ada & ../co?"
PRIVATE = "only-for-its-author"
FAULTY = sdk_bot(f"print('{PRIVATE}', __import__('zmq').__file__)\nraise ValueError('{PRIVATE}')")
WAYS_IN = ("form", "by_password", "sign_up_form", "sign_up", "by_link")
PUBLIC = ("public.", "replays.")
OPEN = {"static", "assets.static", *(f"sign_in.{route}" for route in WAYS_IN)}
ADAS_THINGS = dict.fromkeys(("version", "upload", "match", "fault", "board", "link", "test"), 1)
ADAS_THINGS["filename"] = ADAS_THINGS["name"] = "x"


@pytest.fixture(scope="module")
def played(shared_application):
    """Ada's first version made faults in match 1, as did her test. Her second is sound.

    Cy has no bot.
    """
    site = shared_application()
    league, ada = site.league, site.visitor(ADA)
    league.authors(_write(league, "class.csv", "name,id\nBo,S1234567\n"))
    league.submit(_write(league, "a.py", FAULTY), name=ADA, check=False)
    league.submit(_write(league, "b.py", SOUND), name="Bo", check=False)
    league.resume(matches=1)
    ada.post("/api/uploads?filename=bot.py", data=SOUND, headers=ada.bearer)
    intake.take_in(site.contest, 1)
    league.resume(matches=1)
    ada.post("/api/tests?filename=bot.py", data=FAULTY, headers=ada.bearer)
    _play_first_test(site.contest)
    return shared_application


def _play_first_test(contest):
    prepare_test(contest, 1)
    with (
        open_setup(contest.folder, contest.settings) as setup,
        contest.folder.database() as database,
    ):
        tests = LiveTests(contest, database, setup.scratch)
        tests.follow_the_league()
        [test] = tests.by_author().values()
        with setup.pool([], setup.game) as pool:
            while tests.by_author():
                pairing, spec = tests.next_match(test)
                [(_, outcome)] = feed(pool, [(0, spec)])
                tests.store(test, pairing, outcome)


def _write(league, name, text):
    (league.folder / name).write_text(text)
    return league.folder / name


def routes(site):
    """Every route, with its variables filled in to name something of Ada's."""
    for rule in site.app.url_map.iter_rules():
        path = rule.build({key: ADAS_THINGS[key] for key in rule.arguments})[1]
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield rule, method, path


def crawl(client):
    """Every page that links lead to, by address."""
    pages, waiting = {}, ["/", "/api/leaderboard"]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = page = client.get(path, buffered=True)
            links = re.findall(r'(?:href|src)="(/[^"#]*)', page.text if _is_html(page) else "")
            waiting += [link.replace("&amp;", "&") for link in links]
    return pages


def _is_html(page):
    return page.mimetype == "text/html"


def test_every_route_is_open_or_public_or_checks_its_owner(played):
    site = played()
    ada, other, nobody = site.visitor(ADA), site.visitor("Cy"), site.visitor()
    private = [
        (rule, method, path)
        for rule, method, path in routes(site)
        if not rule.endpoint.startswith(PUBLIC) and rule.endpoint not in OPEN
    ]
    assert len(private) >= 11
    for rule, method, path in private:
        if path == "/me/matches/1/1/notes":  # Each reader of a public replay asks for their own.
            assert nobody.get(path).json == other.get(path).json == {"seats": []}
            continue
        if path.endswith("/move"):
            [own] = ada.get(path.replace("/move", "/notes")).json["seats"]
            path = own["file"] + "&after=0"
            wait_for(lambda path=path: ada.get(path).status_code != 202)  # The file is being made.
        assert nobody.open(path, method=method).status_code == 401, path
        if method == "GET":
            assert ada.get(path).status_code == 200, path
            assert ada.get(path).headers["Cache-Control"] == "no-store"
        if rule.arguments:
            assert other.open(path, method=method, data={"token": other.token}).status_code == 404
        elif method == "GET":
            # A test's form lists the rivals, whose names are public.
            page = re.sub(r'(?s)<details id="rivals">.*?</details>', "", other.get(path).text)
            assert "Ada" not in page
    methods = {method for rule, method, _ in routes(site) if rule.endpoint.startswith(PUBLIC)}
    assert methods == {"GET"}


def test_a_private_site_shows_a_stranger_nothing(played):
    site = played(private=True)
    assert site.visitor("Cy").get("/").status_code == 200  # It is now in the cache.
    for rule, method, path in routes(site):
        if rule.endpoint not in OPEN:
            answer = site.visitor().open(path, method=method)
            assert answer.status_code == 401 and "dilemma" not in answer.text, path


def test_no_form_can_be_forged(played):
    site = played()
    ada, other = site.visitor(ADA), site.visitor("Cy")
    form = {"token": ada.token, "link": other.link}
    for rule, method, path in routes(site):
        if method == "POST":
            for headers in ({"Origin": "https://example.org"}, {"Sec-Fetch-Site": "same-site"}):
                assert ada.post(path, data=form, headers=headers).status_code == 403, path
            if rule.endpoint not in OPEN:
                for token in ("", other.token, "é"):
                    assert ada.post(path, data={"token": token}).status_code == 403, path
    assert ada.post("/me/sign-out", data=form, headers={"Origin": "http://localhost"}).location
    assert ada.get("/me").status_code == 401


def test_pages_hold_no_secret_path_or_markup(played):
    site = played()
    ada = site.visitor(ADA)
    with site.contest.folder.tournament(1) as stored:
        hidden = [stored.plan.seed, site.contest.key, ada.link.partition("#")[2], "S1234567"]
    hidden += [str(site.league.folder), str(Path(package.__file__).parent), f"{sys.prefix}/"]
    public, own = crawl(site.visitor()), crawl(ada)
    assert {"/matches/1/1", "/matches/2", "/start/bot.py"} <= public.keys()
    assert {path for path, page in public.items() if page.status_code != 200} == {
        "/me",
        "/me/account",
    }
    assert {page.status_code for page in own.values()} == {200}
    for path, page in [*public.items(), *own.items()]:
        assert not [text for text in hidden if text.encode() in page.data], path
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        if _is_html(page):
            assert "<i>" not in page.text, path
            assert not re.search(r'<script(?![^>]*(src=|application/json))|style="', page.text)
    assert not [path for path, page in public.items() if PRIVATE.encode() in page.data]
    assert {path for path, page in own.items() if PRIVATE.encode() in page.data} >= {
        "/me/versions/1",
        "/me/versions/1/log",
        "/me/faults/1.1",
    }


def test_an_anonymous_site_shows_only_aliases(played):
    site = played(anonymous=True)
    pages = crawl(site.visitor())
    aliases = {row.author: row.alias for row in site.league.authors()}
    assert not [path for path, page in pages.items() if re.search(r"\b(Ada|Bo)\b", page.text)]
    assert {row["bot"] for row in pages["/api/leaderboard"].json} == {aliases[ADA], aliases["Bo"]}
    assert site.visitor().get("/bot?name=Bo").status_code == 404
    assert f"Others see it as <b>{aliases['Bo']}</b>" in site.visitor("Bo").get("/me").text


def test_the_rating_line_ends_at_the_rating_that_stands_above_it(played):
    visitor = played().visitor()
    [row] = [row for row in visitor.get("/api/leaderboard").json if row["bot"] == ADA]
    page = visitor.get("/bot", query_string={"name": ADA}).text
    low, high = map(int, re.search(r"between (-?\d+) and (-?\d+)", page).groups())
    from_top = float(re.search(r'points="[^"]*,([\d.]+)"', page)[1])
    assert high - (high - low) * from_top / 100 == pytest.approx(row["rating"], abs=0.05)
    assert page.count("<line ") == 1  # Where the second version begins.


def test_a_full_page_of_versions_links_to_the_earlier_ones(played, monkeypatch):
    monkeypatch.setattr(version_lists, "VERSIONS_A_PAGE", 1)
    visitor = played().visitor()
    newest = visitor.get("/bot", query_string={"name": ADA}).text
    earlier = visitor.get("/bot", query_string={"name": ADA, "up_to": 1}).text
    assert "up_to=1" in newest and "version=1#" not in newest
    assert "version=1#" in earlier and "Earlier versions" not in earlier


def test_standings_that_are_behind_the_results_are_marked(played, monkeypatch):
    monkeypatch.setattr(figure_cache, "_LEAST_AGE", 0)
    monkeypatch.setattr(figure_cache, "_AGE_PER_SECOND_OF_WORK", 0)
    site = played()
    assert "ratings updating" not in site.visitor().get("/").text
    with site.contest.folder.tournament(1) as stored:
        stored.standings.note_change()
    try:
        assert "ratings updating" in site.visitor().get("/").text
    finally:
        with site.contest.folder.tournament(1) as stored:
            RollingRatings(stored).conclude()


def test_a_full_page_of_matches_links_to_the_earlier_ones(played, monkeypatch):
    monkeypatch.setattr(match_lists, "MATCHES_A_PAGE", 1)
    visitor = played().visitor()
    for path in ("/matches", "/bot?name=Bo"):
        newest = visitor.get(path).text
        assert re.findall(r">Match (\d)<", newest) == ["2"]
        link = re.search(r'href="([^"#]*)[^"]*">Earlier matches', newest)[1]
        earlier = visitor.get(link.replace("&amp;", "&")).text
        assert re.findall(r">Match (\d)<", earlier) == ["1"]
        assert "Earlier matches" not in earlier


def test_the_site_gives_a_notices_fact_without_the_organisers_advice(played, monkeypatch):
    leaderboard = RollingRatings.leaderboard

    def disputed(*arguments):
        return replace(leaderboard(*arguments), disagreement=("Bo", "Dr. Cy"))

    monkeypatch.setattr(RollingRatings, "leaderboard", disputed)
    page = played().visitor().get("/").text
    assert "Bo has the higher rating, but Dr. Cy the higher payoff.</p>" in page
    assert "--rank-by" not in page


def test_the_json_is_the_leaderboard_without_course_ids(played):
    site = played()
    rows = {row["bot"]: row for row in site.visitor().get("/api/leaderboard").json}
    assert rows == {
        row.bot: vars(row) | {"id": None} for row in site.league.results().leaderboard()
    }


def test_an_author_downloads_their_code_and_fault_files(played, tmp_path):
    ada = played().visitor(ADA)
    code = zipfile.ZipFile(io.BytesIO(ada.get("/me/versions/1/code").data))
    assert code.read("a.py").decode() == FAULTY
    (tmp_path / "1.1.fault").write_bytes(ada.get("/me/faults/1.1").data)
    assert FaultFile.read(tmp_path / "1.1.fault").fault.kind == "error"
    assert played().visitor("Bo").get("/me/faults/1.1").status_code == 404


@pytest.mark.parametrize(
    "path",
    [
        "/matches/3",
        "/matches/0",
        "/matches/1/2",
        f"/matches/{10**30}",
        "/bot",
        "/api/x",
        "/bot?name=Bo&version=9",
        "/bot?name=b.py",
        "/assets/../../x.py",
        "/me/versions/0",
    ],
)
def test_what_does_not_exist_is_not_found(played, path):
    assert played().visitor("Bo").get(path).status_code == 404


def test_get_started_gives_the_contests_own_settings(application, tmp_path):
    site = application(move_time="0.25ms 1ms", memory=300_000_001, rules={"noise": 1e-5}, opening=1)
    visitor = site.visitor()
    assert "No bots have been entered" in visitor.get("/").text
    assert json.loads(visitor.get("/api/leaderboard").text) == []
    assert "Two who cooperate score 3 each" in visitor.get("/start").text
    text = visitor.get("/start/arena.toml").text
    assert not {"sandbox", "workers", "seed"} & tomllib.loads(text).keys()
    (tmp_path / "arena.toml").write_text(text)
    (tmp_path / "bot.py").write_bytes(visitor.get("/start/bot.py").data)
    theirs, ours = read_settings(tmp_path, {}), site.contest.settings
    assert (theirs.limits, theirs.opening, theirs.boards) == (ours.limits, 1, 1)
    assert theirs.game_spec() == ours.game_spec()
    assert League(tmp_path).check("bot.py", move_time="5s").passed


def test_readers_share_one_leaderboard_but_the_organiser_is_seen_at_once(played, monkeypatch):
    made, leaderboard = [], RollingRatings.leaderboard
    monkeypatch.setattr(
        RollingRatings, "leaderboard", lambda *given: made.append(1) or leaderboard(*given)
    )
    monkeypatch.setattr(figure_cache, "_LEAST_AGE", 3600)
    site = played()
    visitor = site.visitor()
    etag = visitor.get("/").headers["ETag"]
    site.league.invite("Bo")  # A change that no page shows.
    assert visitor.get("/", headers={"If-None-Match": etag}).status_code == 304
    assert len(made) == 1
    site.league.rename("Bo", "Bodil")
    assert "Bodil" in visitor.get("/").text
    site.league.disqualify("Bodil")
    assert "Bodil" not in visitor.get("/").text
    site.league.disqualify("Bodil", undo=True)
    site.league.rename("Bodil", "Bo")
    assert visitor.get("/").text.count(">Bo<") == 1
