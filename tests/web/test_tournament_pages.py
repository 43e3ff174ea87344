"""The site's pages for a final, and for the tournaments before the ladder."""

import html
import random
import re
from dataclasses import replace
from functools import partial

import pytest

from arena.server import figure_cache
from arena.server.lead import lead_of
from tests.leagues import replayable_match, synthetic_league
from tests.scripts import sdk_bot
from tests.web.servers import SOUND
from tests.web.test_pages import crawl

FAULTY = sdk_bot("print('ada-was-here'); raise ValueError('ada-broke')")


def words(page):
    assert page.status_code == 200, page.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page.text)).split())


@pytest.fixture(autouse=True)
def always_fresh(monkeypatch):
    monkeypatch.setattr(figure_cache, "_LEAST_AGE", 0)
    monkeypatch.setattr(figure_cache, "_AGE_PER_SECOND_OF_WORK", 0)


@pytest.fixture(scope="module")
def season(shared_application):
    """Tournament 1 is an old ladder, 2 the ladder, 3 a gauntlet, and 4 a final of two Adas."""
    site = shared_application()
    league = site.league
    site.visitor("Ada")

    def enter(name, code):
        (league.folder / "bot.py").write_text(code)
        league.submit(league.folder / "bot.py", name=name, check=False)

    enter("Ada", FAULTY)
    enter("Grace", SOUND)
    league.resume(matches=1)
    enter("Ada", SOUND + "# 2")
    league.run(rolling=True, matches=1, title="Spring")
    league.gauntlet("Ada@1", "Grace", duration=0.5)
    league.run("Ada@1", "Ada@2", "Grace", title="<b>Final", rounds=1, deals="fresh")
    return shared_application


@pytest.mark.parametrize("anonymous", [False, True])
def test_every_tournament_but_a_gauntlet_has_all_its_pages(season, anonymous):
    visitor = season(anonymous=anonymous).visitor()
    pages = crawl(visitor)
    assert {path for path, page in pages.items() if page.status_code != 200} <= {
        "/me",
        "/me/account",
    }
    for number in (1, 4):
        paths = {path.partition("?")[0] for path in pages if f"tournament={number}" in path}
        assert {"/", "/bot", "/matches", "/matches/1", "/matches/1/1"} <= paths
    everything = "".join(page.text for page in pages.values())
    assert "tournament=3" not in everything and "ada-broke" not in everything
    assert "<b>Final" not in everything
    assert (re.search(r"\b(Ada|Grace)\b", everything) is None) == anonymous
    assert "a deal of its own" in pages["/matches/1/1?tournament=4"].text
    assert "a deal of its own" not in pages["/matches/1/1"].text
    for number in ("3", "5", "0", "-1", "x", "", "9" * 30):
        for path in ("/", "/api/leaderboard", "/matches/1/1"):
            assert visitor.get(f"{path}?tournament={number}").status_code == 404


def test_the_json_is_that_tournaments_and_by_default_the_ladders(season):
    site = season()
    visitor = site.visitor()
    for query, number in (("", 2), ("?tournament=2", 2), ("?tournament=4", 4)):
        rows = visitor.get(f"/api/leaderboard{query}").json
        expected = site.league.results(number).leaderboard()
        assert {row["bot"]: row["rating"] for row in rows} == {
            row.bot: row.rating for row in expected
        }


def test_the_front_page_follows_a_final_even_when_it_is_killed(season):
    site = season()
    visitor = site.visitor()
    with site.contest.folder.lock.hold() as claim:
        claim(4)
        assert "<b>Final. It is being played" in words(visitor.get("/"))
    for path in ("/", "/tournaments", "/?tournament=4"):
        text = words(visitor.get(path))
        assert "being played" not in text and "The lead is not settled" in text
        assert "winner" not in text


def test_an_authors_faults_and_logs_are_reachable_in_every_listed_tournament(season):
    site = season()
    ada, grace = site.visitor("Ada"), site.visitor("Grace")
    page = ada.get("/me/versions/1")
    assert "ada-broke" in page.text and "/me/versions/1?tournament=1" in page.text
    log = ada.get("/me/versions/1/log").text
    assert re.findall(r"== Tournament (\d)", log) == ["4", "1"] and "ada-was-here" in log
    for number in (1, 4):
        page = ada.get(f"/me/versions/1?tournament={number}")
        link = re.search(r'href="(/me/faults/[^"]*)', page.text)[1]
        assert link.endswith(f"tournament={number}") and "ada-broke" in ada.get(link).text
        assert grace.get(link).status_code == 404
    assert "ada-broke" in ada.get("/me/faults/1.1").text  # A link from before the new ladder.
    assert ada.get("/me/faults/1.1?tournament=3").status_code == 404
    assert "ada-was-here" not in ada.get("/me/versions/1/log?tournament=3").text


def test_a_winner_is_named_only_once_the_final_has_finished_with_a_sure_lead(application, tmp_path):
    site = application()
    stand_in = partial(replayable_match, rng=random.Random(1))  # Whichever tests ran before.
    league = synthetic_league(site.league.folder, 2, 30, stand_in, boards=5, rules={"hands": 1})
    results = league.results()
    status, rows = results.status(), results.leaderboard()
    assert "The winner is bot001." in words(site.visitor().get("/"))

    first, second = rows
    assert not lead_of(replace(status, state="unfinished"), rows).has_won
    assert lead_of(replace(status, repeats=True), rows).challengers == [second]
    assert lead_of(status, [replace(first, rank_high=2), second]).challengers == [second]
    walkover = [replace(first, rank_high=None), replace(second, forfeits=second.matches)]
    assert lead_of(status, walkover).has_won
