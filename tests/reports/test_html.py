"""The HTML report of small real tournaments, as files and in headless Chromium."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest

from arena import League
from arena.api.folder import LeagueFolder
from arena.api.reading import report as reporting
from arena.errors import InputError
from arena.games.racehorse.game import Racehorse
from arena.model.faults import FaultKind
from arena.model.match import GameSpec
from arena.reports.html.templating import environment
from tests.browsers import PHONE, fits, in_view, texts
from tests.leagues import new_tournament, replayable_match, synthetic_league
from tests.pages import readable
from tests.reports.sites import (
    CLIMBER,
    LONG,
    MARKUP,
    RAISER,
    SEED,
    files,
    first_replay,
    gather,
    opened,
    visit,
)


@pytest.fixture
def empty(tmp_path):
    """The results of a tournament with no matches yet."""
    with new_tournament(tmp_path / "empty", 2, 10):
        return League(tmp_path / "empty").results()


def test_nothing_private_is_published(league, site):
    results = league.results()
    assert "PRIVATE source" in results.faults()[0].detail
    assert "PRIVATE output" in results.logs("raiser")[0].output
    everything = "".join(map(readable, files(site).values()))
    assert '"kind":"error"' in everything
    for private in (SEED, "PRIVATE", "Traceback", str(league.folder), str(site), sys.prefix + "/"):
        assert private not in everything


def test_names_are_never_file_names_or_markup(site):
    for name, text in files(site).items():
        assert re.fullmatch(r"index\.html|assets/.*|\w+/[a-z\d-]+\.(html|svg)", name)
        assert MARKUP not in text
        if name.endswith(".svg"):
            ElementTree.fromstring(text)
    assert [path.name for path in site.parent.iterdir()] == ["report"]
    labels = "".join(ElementTree.parse(site / "plots/ratings.svg").getroot().itertext())
    assert MARKUP in labels
    assert LONG[:12] in labels


def test_every_link_leads_to_a_file_of_the_report(site):
    written = files(site)
    for name, text in written.items():
        if not name.endswith(".html"):
            continue
        links = re.findall(r'(?:href|src|srcset)="(?!data:)([^"#]+)', text)
        for link in links:
            target = ((site / name).parent / unescape(link)).resolve()
            assert target.relative_to(site.resolve()).as_posix() in written


def test_the_leaderboard_sorts(league, site, page):
    rows = league.results().leaderboard()
    visit(page, site / "index.html")
    names = "#leaderboard td.name"
    assert texts(page, names) == [row.bot for row in rows]
    page.click("#leaderboard th:has-text('Rank')")
    assert texts(page, names) == [row.bot for row in sorted(rows, key=lambda row: -row.rank)]
    known = sorted((row for row in rows if row.payoff is not None), key=lambda row: row.payoff)
    for expected in (known[::-1], known):
        page.click("#leaderboard th:has-text('Per hand')")
        assert texts(page, names) == [*(row.bot for row in expected), "raiser"]
    page.press("#leaderboard button:has-text('Faults')", "Enter")
    assert texts(page, names)[0] == "raiser"


def test_the_heat_map_reads_out_a_cell(league, site, page):
    results = league.results()
    first, second = (row.bot for row in results.leaderboard()[:2])
    [lead] = [
        row.difference for row in results.versus() if (row.bot, row.opponent) == (first, second)
    ]
    visit(page, site / "index.html")
    image = page.locator("#versus img")
    left, top, width, height = map(float, image.get_attribute("data-box").split())
    size = image.bounding_box()
    x, y = (left + width * 3 / 8) * size["width"], (top + height / 8) * size["height"]
    image.hover(position={"x": x, "y": y})
    assert page.text_content("output") == f"{first} against {second}: {lead:+.2f}"


def test_every_page_fits_a_phone_and_shows_its_plots(league, site, page):
    page.set_viewport_size(PHONE)
    headings = set()
    for path in [site / "index.html", first_replay(site)[0], *(site / "bots").iterdir()]:
        visit(page, path)
        assert fits(page), path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        headings.add(page.text_content("h1"))
    assert headings > {MARKUP, CLIMBER, LONG}


def test_names_stay_in_view_while_a_phone_scrolls_the_figures(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "index.html")
    page.locator("#leaderboard tbody td").last.scroll_into_view_if_needed()
    assert page.evaluate("document.querySelector('.scroll').scrollLeft") > 100
    assert in_view(page, "#leaderboard td.name")


def test_faults_are_explained_and_empty_columns_dropped(site, page):
    visit(page, site / "index.html")
    page.click("#leaderboard a:has-text('raiser')")
    page.wait_for_load_state()
    assert texts(page, "#faults th")[6:] == ["Place", "Its answer"]
    assert texts(page, "#faults .answer")[:3] == ["", "'<b>9X'", ""]
    assert texts(page, ".glossary dt") == ["error", "illegal", "strike", "forfeit"]
    times = {"start time charged, a leg", "real time to start, a leg", "real time, a match"}
    assert times <= set(texts(page, "#times dt"))


def test_every_kind_of_fault_is_explained():
    glossary = environment().get_template("parts.html").module.fault_glossary
    assert glossary(FaultKind).count("<dd>") == len(FaultKind) + 2


def test_no_page_needs_inline_script_or_style(site):
    pages = "".join(text for name, text in files(site).items() if name.endswith(".html"))
    assert not re.search(
        r'<style| style=| on\w+=|<script(?![^>]*( src=|"application/json"))', pages
    )


def test_a_game_of_another_version_costs_only_the_replays(league, monkeypatch, caplog):
    monkeypatch.setattr(Racehorse, "version", "99")
    report = gather(league)
    assert report.replays == {}
    assert report.profiles[0].stats.figures
    assert caplog.text.count("version 99 is installed") == 1


def test_no_matches_and_void_ones(empty, tmp_path):
    assert "0 of 10 matches played" in empty.report(tmp_path / "out").read_text()
    with opened(League(tmp_path / "empty")) as stored:
        stored.add_void(0, stored.plan.table(0), "PRIVATE reason")
    assert "not rated: 1 match" in empty.report(tmp_path / "out").read_text()
    assert "PRIVATE" not in "".join(files(tmp_path / "out").values())


def test_a_report_during_a_run_says_so(empty, tmp_path):
    with LeagueFolder(tmp_path / "empty").lock.hold() as claim:
        claim(empty.tournament)
        assert "still running" in empty.report(tmp_path / "out").read_text()


def test_a_game_that_is_gone_costs_only_the_replays(league, monkeypatch, caplog):
    load = GameSpec.load
    monkeypatch.setattr(GameSpec, "load", lambda spec: load(replace(spec, name="uninstalled")))
    report = gather(league)
    assert (len(report.profiles), report.replays) == (4, {})
    assert "no replays" in caplog.text


def test_paths_in_a_games_name_are_left_out(tmp_path):
    with new_tournament(tmp_path, 2, 1) as stored:
        name = "efg_game(filename=/home/ada/my games/poker.efg)"
        spec = replace(stored.plan.game, name=name, rules={"deck": "~/decks/a", "p": "1/2"})
        stored.plan = replace(stored.plan, game=spec)
        results = League(tmp_path).results()
        status = replace(results.status(), game=name)
        results.status = lambda: status
        report = reporting.gather(results.status(), stored)
    assert report.overview.status.game == "efg_game(filename=poker.efg)"
    assert report.overview.rules == {"deck": "a", "p": "1/2"}


def test_replays_are_each_bots_extremes_within_the_bounds(tmp_path, monkeypatch):
    league = synthetic_league(tmp_path, 6, 12, replayable_match, boards=2, rules={"hands": 2})
    report = gather(league)
    for profile in report.profiles:
        totals = {}
        for game in league.results().export():
            if profile.standing.bot in game.bots:
                payoff = game.payoffs[game.bots.index(profile.standing.bot)]
                totals[game.match, game.board] = totals.get((game.match, game.board), 0) + payoff
        assert totals[profile.best[0].board] == max(totals.values())
        assert totals[profile.worst[0].board] == min(totals.values())
        assert {scored.board for scored in (*profile.best, *profile.worst)} <= set(report.replays)

    firsts = {scored.board for bot in report.profiles for scored in (bot.best[0], bot.worst[0])}
    monkeypatch.setattr(reporting, "REPLAY_BOARDS", len(firsts))
    assert set(gather(league).replays) == firsts
    monkeypatch.setattr(reporting, "REPLAY_BYTES", 4000)
    assert 0 < sum(len(replay.packed) for replay in gather(league).replays.values()) <= 4000
    monkeypatch.setattr(reporting, "REPLAY_SECONDS", -1)
    assert len(gather(league).replays) == 1


def test_writing_again_replaces_the_old_report_and_nothing_else(site, empty, tmp_path):
    out = shutil.copytree(site, tmp_path / "out")
    mine = {"CNAME": "a", "bots/99.html": "b", "plots/copy.svg": files(site)["plots/ratings.svg"]}
    for name, text in mine.items():
        (out / name).write_text(text, "utf-8")
    empty.report(out)
    assert files(out) == files(empty.report(tmp_path / "fresh").parent) | mine


@pytest.mark.parametrize("name", ["index.html", "assets/site.css", "bots"])
def test_a_foreign_file_in_the_way_stops_it_before_it_writes(empty, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(InputError, match=f"{name} is .*--out"):
        empty.report(tmp_path / "out")
    assert files(tmp_path / "out") == {name: "mine"}


def test_the_command_refuses_a_file_as_its_folder(league):
    out = league.folder / "raiser.py"
    command = [sys.executable, "-m", "arena", "-C", league.folder, "report", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "is a file" in " ".join(done.stderr.split())
    assert out.read_text() == RAISER
