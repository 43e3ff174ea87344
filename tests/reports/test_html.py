"""The HTML report of small real tournaments, as files and in headless Chromium."""

import re
import shutil
import subprocess
import sys
import warnings
from contextlib import contextmanager
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest

from arena import League
from arena.api import report as reporting
from arena.api.folder import LeagueFolder
from arena.errors import InputError
from arena.games.racehorse.scoring import trick_winner
from arena.model.match import GameSpec
from tests.browsers import browser, fits, page, texts
from tests.leagues import new_tournament, replayable_match, synthetic_league
from tests.pages import unpacked

__all__ = ["browser", "page"]

SEED = "the-secret-seed-5f1c"
MARKUP, CLIMBER, LONG = "</script><b>=x", "../a", "_é马$\\frac{$" + "W" * 53
RAISER = """
from protocol import Bot, run

class Raiser(Bot):
    def act(self, turn):
        print("PRIVATE output", flush=True)
        raise ValueError("PRIVATE source")

run(Raiser)
"""
LOOKALIKE = """
from arena.games import Game, State

class Pick(State):  # PRIVATE
    def __init__(self): self.moves = []
    def current_player(self): return len(self.moves)
    def legal_actions(self): return ["</pre><b>low", "</pre><b>high"]
    def apply(self, action): self.moves.append(action)
    def is_terminal(self): return len(self.moves) == 2
    def view(self, seat): return {}
    def payoffs(self): return [0.5, -0.5]

class Lookalike(Game):
    name = "racehorse"
    unit = "<b>$pick^$"
    def new_state(self, chance): return Pick()
"""


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """Four bots and a house bot. One raises until it forfeits, and three have awkward names."""
    league = League(tmp_path_factory.mktemp("league"))
    (league.folder / "raiser.py").write_text(RAISER)
    league.submit(league.folder / "raiser.py", check=False)
    for name, sample in {MARKUP: "steady", CLIMBER: "bold", LONG: "random"}.items():
        league.submit(f"sample:{sample}", name=name, check=False)
    league.run(matches=2, boards=2, rules={"hands": 2}, seed=SEED, move_time="5s")
    return league


@pytest.fixture(scope="module")
def site(league, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "new" / "report"
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert league.results().report(out) == out / "index.html"
    return out


@pytest.fixture
def empty(tmp_path):
    """The results of a tournament with no matches yet."""
    with new_tournament(tmp_path / "empty", 2, 10):
        return League(tmp_path / "empty").results()


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def visit(page, path):
    page.goto(path.as_uri())
    if path.parent.name == "replays":
        page.wait_for_selector("#rotations [aria-pressed=true]")


def cards(page, selector):
    return page.eval_on_selector_all(
        selector,
        "all => all.map(it => [...it.querySelectorAll('.card')].map(c => c.dataset.card).sort())",
    )


def first_replay(site):
    path = min((site / "replays").iterdir())
    return path, *map(int, path.stem.split("-"))


@contextmanager
def opened(league):
    with LeagueFolder(league.folder).tournament(None) as stored:
        yield stored


def gather(league):
    with opened(league) as stored:
        return reporting.gather(league.results(), stored)


def test_nothing_private_is_published(league, site):
    results = league.results()
    assert "PRIVATE source" in results.faults()[0].detail
    assert "PRIVATE output" in results.logs("raiser")[0].output
    everything = "".join(text + unpacked(text) for text in files(site).values())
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
        links = re.findall(r'(?:href|src|srcset)="(?!data:)([^"#]+)', text)
        for link in links if name.endswith(".html") else ():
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
    [lead] = [it.difference for it in results.versus() if (it.bot, it.opponent) == (first, second)]
    visit(page, site / "index.html")
    image = page.locator("#versus img")
    left, top, width, height = map(float, image.get_attribute("data-box").split())
    size = image.bounding_box()
    x, y = (left + width * 3 / 8) * size["width"], (top + height / 8) * size["height"]
    image.hover(position={"x": x, "y": y})
    assert page.text_content("output") == f"{first} against {second}: {lead:+.2f}"


def test_keys_step_through_a_hand_as_it_was_played(league, site, page):
    path, match, board = first_replay(site)
    game = league.results().game(match, 1, board)
    hand = game.record[0]
    visit(page, path)
    assert texts(page, ".who") == list(game.bots)
    assert cards(page, ".held") == [sorted(held) for held in hand["cards"]]
    for seat, bid in hand["bids"]:
        page.keyboard.press("ArrowRight")
        assert texts(page, ".front")[seat] == bid
    for first in range(0, 30, 5):
        trick = hand["plays"][first : first + 5]
        for _ in trick:
            page.keyboard.press("ArrowRight")
        assert cards(page, ".front") == [[card] for _, card in sorted(trick)]
        winner = game.bots[trick_winner(trick, hand["trump"])]
        assert page.text_content("#story").endswith(f"{winner} takes the trick.")
    assert cards(page, ".held") == [[]] * 5
    page.keyboard.press("ArrowRight")
    assert [int(text) for text in texts(page, ".front")] == hand["payoffs"]
    assert "High" in texts(page, "#details td:nth-child(3)")[hand["points"]["high"]]
    trumps = {card for held in hand["cards"] for card in held if card[1] == hand["trump"]}
    assert page.locator(".card.trump").count() == len(trumps)
    page.keyboard.press("ArrowRight")
    assert cards(page, ".held") == [sorted(held) for held in game.record[1]["cards"]]
    page.keyboard.press("End")
    assert [int(text) for text in texts(page, "#details td:last-child")] == list(game.payoffs)
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("#leg=1&hand=1&step=0")


def test_buttons_step_and_the_address_keeps_the_place(site, page):
    visit(page, first_replay(site)[0])
    for name in ("next", "forward", "forward", "back"):
        page.click(f"button.{name}")
    assert page.url.endswith("#leg=1&hand=2&step=1")
    story = page.text_content("#story")
    page.reload()
    assert page.text_content("#story") == story
    page.click("button.result")
    assert re.search("makes|is set", page.text_content("#story"))
    page.select_option("select", index=0)
    assert page.url.endswith("hand=1&step=0")


def test_a_rotation_has_the_same_deal_and_other_bots(league, site, page):
    path, match, board = first_replay(site)
    visit(page, path)
    page.click("button.next")
    deal = cards(page, ".held")
    page.click("#rotations button:has-text('Leg 3')")
    assert texts(page, ".who") == list(league.results().game(match, 3, board).bots)
    assert cards(page, ".held") == deal
    assert "raiser had forfeited" in page.text_content("#fault-notes")
    page.keyboard.press("5")
    assert texts(page, ".who") == list(league.results().game(match, 5, board).bots)


def test_a_fault_links_to_its_hand(league, site, page):
    faults = league.results().faults()
    visit(page, site / "index.html")
    page.click("#leaderboard a:has-text('raiser')")
    page.wait_for_load_state()
    assert texts(page, "#faults td:first-child") == [fault.id for fault in faults]
    page.locator("#faults a").last.click()
    assert page.text_content(".followed .who") == "raiser"
    assert f"leg={faults[-1].leg}&{faults[-1].place.replace(' ', '=')}&" in page.url
    assert "a forfeit" in page.text_content("#fault-notes")


def test_every_page_fits_a_phone_and_shows_its_plots(league, site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    headings = set()
    for path in [site / "index.html", first_replay(site)[0], *(site / "bots").iterdir()]:
        visit(page, path)
        assert fits(page), path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        headings.add(page.text_content("h1"))
    assert headings > {MARKUP, CLIMBER, LONG}


def test_eight_seats_do_not_overlap(tmp_path, page):
    league = synthetic_league(tmp_path, 2, 1, players=8, boards=1, rules={"hands": 1})
    visit(page, first_replay(league.results().report(tmp_path / "out").parent)[0])
    for width in (1100, 950, 700, 375):
        page.set_viewport_size({"width": width, "height": 700})
        boxes = [seat.bounding_box() for seat in page.locator(".seat").all()]
        assert len(boxes) == 8
        assert fits(page)
        for number, a in enumerate(boxes):
            for b in boxes[:number]:
                assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]


def test_another_game_replays_as_text_whatever_its_name(tmp_path, page):
    (tmp_path / "racehorse.py").write_text(LOOKALIKE)
    league = League(tmp_path)
    league.submit("sample:random", "sample:passive", check=False)
    results = league.run(matches=1, boards=1, game=str(tmp_path / "racehorse.py"))
    site = results.report(tmp_path / "out").parent
    assert not re.search("PRIVATE|<b>\\$pick", "".join(files(site).values()))
    visit(page, site / "replays/1-1.html")
    for leg in (1, 2):
        page.click(f"#rotations button:has-text('Leg {leg}')")
        game = results.game(1, leg, 1)
        for seat, action in game.record:
            page.keyboard.press("ArrowRight")
            assert page.text_content("#story").startswith(f"{game.bots[seat]} plays {action}.")
        assert page.text_content("pre") == "Payoffs: {} +0.5, {} -0.5".format(*game.bots)
        page.keyboard.press("Home")


def test_no_matches_and_void_ones(empty, tmp_path):
    assert "0 of 10 matches played" in empty.report(tmp_path / "out").read_text()
    with opened(League(tmp_path / "empty")) as stored:
        stored.add_void(0, stored.tournament.table(0), "PRIVATE reason")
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
        spec = replace(stored.tournament.game, name=name, rules={"deck": "~/decks/a", "p": "1/2"})
        stored.tournament = replace(stored.tournament, game=spec)
        results = League(tmp_path).results()
        status = replace(results.status(), game=name)
        results.status = lambda: status
        report = reporting.gather(results, stored)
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
        assert {it.board for it in (*profile.best, *profile.worst)} <= set(report.replays)

    firsts = {it.board for bot in report.profiles for it in (bot.best[0], bot.worst[0])}
    monkeypatch.setattr(reporting, "REPLAY_BOARDS", len(firsts))
    assert set(gather(league).replays) == firsts
    monkeypatch.setattr(reporting, "REPLAY_BYTES", 4000)
    assert 0 < sum(len(it.packed) for it in gather(league).replays.values()) <= 4000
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
