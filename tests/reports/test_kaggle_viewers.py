"""Kaggle's own viewers, each in its frame, in a real browser."""

import json
from dataclasses import replace
from importlib.util import find_spec

import pytest

from arena import League
from arena.api.reading.boards import frame_page
from arena.games import catalog
from arena.games.kaggle.supported import SUPPORTED
from arena.reports.html.kaggle_viewer import page_for_frame
from protocol.kaggle_package import PACKAGE
from tests.browsers import LAPTOP
from tests.reports.sites import files, played_at_random, show, visit
from tests.scripts import sdk_bot

pytestmark = pytest.mark.skipif(not find_spec(PACKAGE), reason="needs kaggle-environments")
NAME = "<img id=own src=x>"
# Has the frame's page note each text that it draws on a canvas.
SPY = """window.drawn = new Set();
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
  drawn.add(text);
  fillText.call(this, text, ...rest);
};"""


@pytest.fixture
def tab(browser):
    """A tab in which the viewers may log, but from which no request may get an answer."""
    tab = browser.new_page(viewport=LAPTOP)
    tab.add_init_script(SPY)
    escaped = []
    tab.route("http*://**", lambda route: (escaped.append(route.request.url), route.abort()))
    yield tab
    tab.close()
    assert escaped == []


def wait_for_words(tab, words):
    frame = tab.wait_for_selector("iframe").content_frame()
    is_shown = "[document.body.textContent, ...drawn].join().includes(words)"
    frame.wait_for_function(f"words => document.body && {is_shown}", arg=words)
    return frame


def short_game(name):
    game = catalog.find(f"kaggle:{name}")(None, {"episodeSteps": 4})
    return game, played_at_random(game, ["Ada", NAME, "Cy", "Di"][: game.players])


@pytest.mark.parametrize("name", SUPPORTED)
def test_each_viewer_draws_with_the_bots_names_and_no_seed(name, tmp_path, tab):
    game, rotation = short_game(name)
    assert "seed" not in json.dumps(rotation.game.episode).lower().replace("seeds", "")
    show(tab, tmp_path, rotation, "text", "#step=3", frame_page(game))
    frame = wait_for_words(tab, "Draw" if name == "connectx" else "Ada")
    assert frame.evaluate("[origin, document.getElementById('own')]") == ["null", None]
    assert not tab.is_visible("#stage pre")


def test_the_viewers_that_look_ahead_show_the_step_that_is_told(tmp_path, tab):
    game, rotation = short_game("mab")
    show(tab, tmp_path, rotation, "text", "#step=3", frame_page(game))
    frame = wait_for_words(tab, "Ada")
    frame.wait_for_function("all => all.every(one => drawn.has(one) || drawn.has(+one))",
                            arg=rotation.game.steps[-1].actions)  # fmt: skip
    tab.keyboard.press("Home")
    assert tab.is_visible("#stage pre")


@pytest.mark.parametrize("script", ["parent.postMessage({ready: true}, '*'); broken()", ""])
def test_the_text_stays_if_a_viewer_will_not_run(script, tmp_path, tab):
    (tmp_path / "viewer.html").write_text(f"<script>{script}</script>")
    _, rotation = short_game("connectx")
    show(tab, tmp_path, rotation, "text", frame_page=page_for_frame(tmp_path / "viewer.html"))
    tab.wait_for_selector("iframe", state="detached")
    assert "1: Ada" in tab.inner_text("#stage pre")


def test_a_goose_that_drops_out_is_announced(tmp_path, page):
    game = catalog.find("kaggle:hungry_geese")()
    rotation = played_at_random(game, list("abcd"))
    steps = rotation.game.episode["steps"]
    number, seat = min(
        (number, seat)
        for number, step in enumerate(steps)
        for seat, goose in enumerate(step[0].observation.geese)
        if not goose
    )
    without_viewer = replace(rotation, game=replace(rotation.game, episode=None))
    show(page, tmp_path, without_viewer, "text", f"#step={number}")
    assert f"{'abcd'[seat]} is out of the game." in page.text_content("#story")


def test_a_report_holds_the_viewer_once_and_a_forfeit_is_no_win(tmp_path, tab):
    """The default action fills one column. Moving first, it beats a bot that plays in others."""
    (tmp_path / "broken.py").write_text(sdk_bot("raise ValueError"))
    (tmp_path / "meek.py").write_text(sdk_bot("return 1 + turn.view['step'] // 2"))
    league = League(tmp_path)
    league.submit("broken.py", "meek.py", check=False)
    results = league.run(matches=1, boards=2, game="kaggle:connectx", opening=0, move_time="5s")
    site = results.report(tmp_path / "out").parent
    large = [name for name, text in files(site).items() if len(text) > 300_000]
    assert large == ["assets/kaggle-viewer.html"]

    fault = results.faults()[1]
    replay = results.replay(1, fault.leg, fault.board)
    assert f"Fault {fault.id} ({fault.place}, move {fault.move + 1}):" in replay
    visit(tab, site / f"replays/1-{fault.board}.html", f"#fault={fault.id}")
    assert tab.text_content(".progress").lower().startswith(f"{fault.place} of")
    assert "In this position, broken raised an error" in tab.text_content("#story.fault")
    moves_first = results.game(1, 1, fault.board).bots[0] == "broken"
    tab.keyboard.press("1" if moves_first else "2")
    tab.keyboard.press("End")
    assert tab.text_content("#result").startswith("meek wins.")
    frame = wait_for_words(tab, "Winner: default for broken")

    frame.evaluate("location = 'http://localhost:9/'")  # The page's policy forbids it.
    tab.wait_for_timeout(200)
