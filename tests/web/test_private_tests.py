"""Private tests on a real server: their verdicts, privacy, limits and recovery."""

import base64
import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from arena import BotError, InputError, League
from tests.browsers import PHONE, browser, fits, page, texts  # noqa: F401
from tests.clusters import Cluster
from tests.processes import wait_for
from tests.web.servers import Visitor, with_build


def bot(action, extra=""):
    """A bot of the prisoner's dilemma. Against a rival that has no memory, defecting earns more."""
    return f"""from protocol import Bot, run
class Player(Bot):
    def act(self, turn):
        {extra}
        return {action}
run(Player)
"""


COOPERATES, DEFECTS = bot("turn.legal[0]"), bot("turn.legal[-1]", "print('my own words')")
RANDOM = bot("self.rng.choice(turn.legal)", "print('rival secret')")
QUICK = ("--boards", 15, "--rule", "rounds=10", "--workers", 2)


def state_of(author, sent):
    assert sent.status == 202, sent.text
    return author.get(f"/api/tests/{sent.json()['test']}").json()


def ended(author, sent):
    def state_if_ended():
        state = state_of(author, sent)
        return state["state"] not in ("queued", "playing") and state

    return wait_for(state_if_ended, 120)


def boards_played(author, sent):
    return (state_of(author, sent)["result"] or {}).get("boards", 0)


@pytest.fixture
def contest(arena, serve):
    """Starts a server with the rivals Rita and Rolf, and returns it and Ada, who cooperates."""

    def start(*flags, rival=RANDOM):
        for name in ("Rita", "Rolf"):
            arena.write(f"{name}.py", rival)
        server = serve(*QUICK, *flags)
        ada = Visitor(server, arena.league.invite("Ada")[0].link)
        arena.league.submit("Rita.py", "Rolf.py", check=False)
        arena.write("Ada.py", COOPERATES)
        arena.league.submit("Ada.py", name="Ada", check=False)
        return server, ada

    return start


def endless():
    """A bot that plays almost as Ada's does, so that a verdict takes many boards."""
    return bot("turn.legal[self.rng.random() < 0.001]")


def test_a_test_gives_a_duels_verdict_leaves_no_trace_and_can_be_entered(arena, contest):
    server, ada = contest()
    arena.write("better.py", DEFECTS)
    result = arena.json("submit", "better.py", "--server", ada.link, "--test")
    assert (result["verdict"], result["field"]) == ("better", ["Rita", "Rolf"])
    assert 0 < result["low"] < result["difference"] < result["high"]

    assert [status.tournament for status in arena.league.tournaments()] == [1]
    assert [row.version for row in arena.league.bots()] == [1, 1, 1]
    assert {name for game in arena.export() for name in game["bots"]} <= {"Ada", "Rita", "Rolf"}
    assert "my own words" not in ada.get("/me/versions/1/log").text
    assert "my own words" in ada.get("/me/tests/1/log").text

    bo, stranger = Visitor(server, arena.league.invite("Bo")[0].link), Visitor(server)
    for path in ("/me/tests/1", "/me/tests/1/log", "/me/tests/1/matches/1/1", "/api/tests/1"):
        assert [who.get(path).status for who in (ada, bo, stranger)] == [200, 404, 401], path
    assert [bo.post(f"/me/tests/1/{action}").status for action in ("enter", "stop")] == [404, 404]
    assert "better.py" not in bo.get("/me/tests").text

    assert [ada.post("/me/tests/1/enter", seen=0).status for _ in range(2)] == [303, 303]
    wait_for(lambda: arena.league.bots()[0].version == 2, 120)
    same = League(arena.folder).submit("better.py", server=ada.link, test=True, against=["Rolf"])
    assert (same.verdict, same.same_code, same.field) == ("equal", True, ("Rolf",))
    assert len({seed_of(file) for file in arena.folder.glob(".arena/**/league.db")}) == 3
    wait_for(lambda: not list(arena.folder.glob(".arena/tests/*/.arena/bots")))


def seed_of(database):
    with closing(sqlite3.connect(database)) as sqlite:
        return sqlite.execute("SELECT seed FROM tournaments").fetchone()


def test_a_test_shows_its_own_faults_and_nothing_of_a_rivals(arena, contest):
    faulty = bot("self.rng.choice(turn.legal)", "print('rival secret'); assert 0, 'rival secret'")
    _, ada = contest("--anonymous", rival=faulty)
    alias = next(row.alias for row in arena.league.authors() if row.bot == "Rita")
    refusal = ada.send_test(DEFECTS, "Rita")
    assert refusal.status == 400 and "Rolf" not in refusal.text

    state = ended(ada, ada.send_test(bot("1 / 0"), alias))
    assert (state["result"]["verdict"], state["result"]["field"]) == ("worse", [alias])
    assert "ZeroDivisionError" in state["result"]["forfeit"]
    test_page = ada.get("/me/tests/1").text
    fault_file = ada.get(re.search(r'href="(/me/tests/1/faults/[\d.]+)"', test_page)[1]).text
    replay = ada.get("/me/tests/1/matches/1/1").text
    games = zlib.decompress(base64.b64decode(re.search(r'data-packed="(.+?)"', replay)[1])).decode()
    assert alias in games and "ZeroDivisionError" in test_page
    assert re.search(r'/code">(\S+)</a> in one folder.*arena debug \S+ \1<', test_page)
    shown = [test_page, fault_file, replay, games, ada.get("/me/tests").text, json.dumps(state)]
    shown.append(ada.get("/me/tests/1/log").text)
    for secret in ("Rita", "rival secret", str(arena.folder)):
        assert not any(secret in text for text in shown), secret
    numbers = [ada.get(f"/me/tests/1/faults/1.{number}") for number in range(1, 7)]
    assert {file.json()["fault"]["bot"] for file in numbers if file.status == 200} == {"your test"}


def test_the_quota_counts_requests_and_a_test_ends_when_its_time_is_up(arena, contest):
    _, ada = contest("--tests-per-day", 3, "--test-time", "1s")
    broken = ended(ada, ada.send_test(with_build("echo no compiler; exit 1"), filename="a.zip"))
    assert broken["state"] == "failed" and "no compiler" in broken["error"]
    timed_out = ended(ada, ada.send_test(endless()))
    assert (timed_out["state"], timed_out["result"]["verdict"]) == ("finished", "undecided")
    assert timed_out["result"]["boards"] > 0
    assert ada.post(f"/me/tests/{ada.send_test(DEFECTS).json()['test']}/stop").status == 303

    arena.write("fourth.py", RANDOM)
    with pytest.raises(BotError, match="3 tests a day"):
        arena.league.submit("fourth.py", server=ada.link, test=True)
    assert ada.outcome(ada.send(DEFECTS))["state"] == "accepted"


def test_a_test_outlasts_kills_and_closing_time_and_follows_disqualifications(arena, contest):
    server, ada = contest()
    sent = ada.send_test(endless())
    wait_for(lambda: boards_played(ada, sent), 120)
    server.process.kill()
    server.process.wait()
    server.flags += ("--closes", "2020-01-01 00:00")
    server.start()
    boards = boards_played(ada, sent)
    assert boards and wait_for(lambda: boards_played(ada, sent) > boards, 120)
    assert ada.send_test(DEFECTS).status == ada.post("/me/tests/1/enter").status == 403

    arena.league.disqualify("Rolf")
    wait_for(lambda: (state_of(ada, sent)["result"] or {}).get("field") == ["Rita"], 120)
    arena.league.disqualify("Ada")
    assert "disqualified your bot" in ended(ada, sent)["error"]


def test_a_test_waits_for_a_final_and_plays_on_from_a_backup(arena, contest):
    server, ada = contest()
    sent = ada.send_test(endless())
    wait_for(lambda: boards_played(ada, sent), 120)
    pages = []
    arena.league.run(matches=1, boards=1, progress=lambda _: pages.append(ada.get("/me/tests/1")))
    assert "Tests wait" in pages[-1].words and arena.league.results().tournament == 2

    backup = arena.league.backup(arena.folder / "backup.zip")
    server.stop()
    shutil.rmtree(arena.folder / ".arena")
    shutil.unpack_archive(backup, arena.folder)
    server.start()
    boards = boards_played(ada, sent)
    assert boards and wait_for(lambda: boards_played(ada, sent) > boards, 120)


def test_a_test_is_played_on_a_cluster(arena, contest, tmp_path):
    pytest.importorskip("distributed")
    with Cluster(tmp_path, arena.environment) as cluster:
        cluster.add_worker()
        server, ada = contest("--cluster", cluster.address)
        assert ended(ada, ada.send_test(DEFECTS))["result"]["verdict"] == "better"
        server.stop()


def test_a_test_that_cannot_be_queued_says_why(application):
    site = application(tests_per_day=4)
    ada = site.visitor("Ada")

    def send(content, query=""):
        return ada.post(f"/api/tests?filename=a.py{query}", data=content, headers=ada.bearer)

    assert "Upload a bot first" in send("1").json["error"]
    site.league.submit("sample:random", name="Ada", check=False)
    assert "is empty" in send("").json["error"]
    assert "Choose from: Ada" in send("1", "&against=Adda").json["error"]
    assert [send(content).json["test"] for content in "1123"] == [1, 1, 2, 3]
    assert "3 unfinished" in send("4").json["error"]
    assert len(list((site.contest.folder.data / "tests").iterdir())) == 3

    ada = application(tests_per_day=0).visitor("Ada")
    assert send("5").status_code == 403 and "/me/tests" not in ada.get("/me").text


def test_only_the_newest_tests_keep_their_files(application):
    site = application(tests_per_day=20)
    ada = site.visitor("Ada")
    site.league.submit("sample:random", name="Ada", check=False)
    for number in range(1, 13):
        ada.post("/api/tests?filename=a.py", data=str(number), headers=ada.bearer)
        ada.post(f"/me/tests/{number}/stop", data={"token": ada.token})
    assert len(list((site.contest.folder.data / "tests").iterdir())) == 10
    assert "no longer kept" in ada.get("/me/tests/2").text
    entered = [ada.post(f"/me/tests/{n}/enter", data={"token": ada.token}) for n in (2, 3)]
    assert [answer.status_code for answer in entered] == [404, 303]


@pytest.mark.parametrize(
    ("options", "words"), [({"test": True}, "give --server"), ({"against": ["a"]}, "Add --test")]
)
def test_the_flags_of_a_test_go_together(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        League(tmp_path).submit("sample:random", **options)


def test_from_the_form_to_entering_it_on_a_phone(contest, page):  # noqa: F811
    server, ada = contest()
    name, _, value = ada.cookie.partition("=")
    page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
    page.set_default_timeout(90_000)
    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/me")
    page.click("text=Your tests")
    filename = f"<b>{'long' * 20}.py"
    file = {"name": filename, "mimeType": "text/plain", "buffer": DEFECTS.encode()}
    page.set_input_files("#file", file)
    page.click("#rivals summary")
    page.check("input[value=Rolf]")
    assert fits(page)
    page.click("#send button")
    page.wait_for_selector(".test-better")
    assert texts(page, "h1") == [f"Test of {filename}"] and "Rolf" in page.inner_text("#verdict")
    assert fits(page)
    page.click("#replays td a >> nth=0")
    page.wait_for_selector("#controls button")
    assert fits(page)
    page.click("text=Back to the test")
    page.click("#enter")
    page.wait_for_selector("text=is version 2")
