"""The site's replays: made outside the request, kept, and played beside a final's standings."""

import os
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from arena import ArenaError
from arena.reports.html.content import BoardId, BoardReplay
from arena.server import replay_makers
from arena.server.replay_makers import NotReadyError, Order, ReplayMakers, TooManyReplaysError
from protocol.kaggle_package import PACKAGE
from tests.browsers import PHONE, browser, fits  # noqa: F401
from tests.leagues import synthetic_league
from tests.processes import wait_for


def held_up(contest, folder, name):
    """Stands in for making a replay. It notes that it has begun, and ends when told to."""
    with Path(folder, f"begun-{name}").open("a") as file:
        file.write("x")
    while not Path(folder, "go").exists():
        time.sleep(0.01)
    if name == "fatal":
        os._exit(1)
    return BoardReplay(BoardId(1, 1), "text", packed=str(os.getpid()), bots=[name], fault_kinds=[])


def test_few_are_made_at_once_the_queue_is_bounded_and_recent_ones_are_kept(
    application, tmp_path, monkeypatch
):
    monkeypatch.setattr(replay_makers, "PATIENCE", 0)
    monkeypatch.setattr(replay_makers, "MAKERS", 2)
    monkeypatch.setattr(replay_makers, "MOST_QUEUED", 2)
    monkeypatch.setattr(replay_makers, "BYTES_KEPT", 9000)  # Four of these.

    def ask(name):
        with suppress(NotReadyError):
            return makers.get(Order(held_up, (str(tmp_path), name)))

    def begun():
        return {path.name[-1]: len(path.read_text()) for path in tmp_path.glob("begun-?")}

    with closing(ReplayMakers(application().contest)) as makers:
        assert ask("a") is ask("b") is None
        wait_for(lambda: begun() == {"a": 1, "b": 1})
        assert ask("c") is ask("d") is ask("a") is ask("c") is None
        with pytest.raises(TooManyReplaysError):
            ask("e")
        assert begun() == {"a": 1, "b": 1}

        (tmp_path / "go").touch()
        made = [wait_for(lambda name=name: ask(name)) for name in "abcd"]
        assert [replay.bots for replay in made] == [[name] for name in "abcd"]
        assert len({replay.packed for replay in made} - {str(os.getpid())}) == 2
        assert ask("a") and ask("c") and ask("d") and wait_for(lambda: ask("e")) and ask("a")
        wait_for(lambda: ask("b"))
        assert begun() == {"a": 1, "b": 2, "c": 1, "d": 1, "e": 1}

        with pytest.raises(ArenaError, match="has died"):
            wait_for(lambda: ask("fatal"))
        assert wait_for(lambda: ask("f"))
        (tmp_path / "go").unlink()
        monkeypatch.setattr(replay_makers, "TIME_LIMIT", 0.1)
        with pytest.raises(ArenaError, match="took more than"):
            wait_for(lambda: ask("g"))


def test_a_visitor_is_asked_to_wait_and_a_kept_replay_follows_a_disqualification(
    application, monkeypatch
):
    site = application()
    synthetic_league(site.league.folder, 2, 1, boards=1, rules={"hands": 1})
    monkeypatch.setattr(replay_makers, "PATIENCE", 0)
    visitor, path = site.visitor(), "/matches/1/1?tournament=2"
    first = visitor.get(path)
    assert (first.status_code, first.headers["Retry-After"]) == (202, "2")
    assert first.headers["Cache-Control"] == "no-store" and "being made" in first.text
    for missing in ("/matches/1/2?tournament=2", "/matches/2/1?tournament=2", "/kaggle-viewer"):
        assert visitor.get(missing).status_code == 404
    wait_for(lambda: visitor.get(path).status_code == 200)
    made = visitor.get(path)
    assert "frame-ancestors 'none'" in made.headers["Content-Security-Policy"]
    assert visitor.get(path, headers={"If-None-Match": made.headers["ETag"]}).status_code == 304
    site.league.submit("sample:random", name="bot000", check=False)
    site.league.disqualify("bot000")
    wait_for(lambda: "has been disqualified" in visitor.get(path).text)


@pytest.mark.skipif(not find_spec(PACKAGE), reason="needs kaggle-environments")
def test_a_running_finals_page_plays_its_games_in_turn_in_kaggles_viewer(arena, serve, browser):  # noqa: F811
    arena.write("arena.toml", 'game = "kaggle:connectx"\nboards = 1\nworkers = 1\n')
    arena.enter("sample:passive")
    arena.league.submit("sample:random", name="Ada", check=False)
    server = serve("--anonymous")
    final = arena.start("run", "--title", "Final", "--for", "1h")
    wait_for(lambda: len(arena.league.tournaments()) == 2)
    with closing(browser.new_page(viewport={"width": 1366, "height": 768})) as tab:
        tab.set_default_timeout(90_000)
        tab.context.add_cookies([{"name": "secret", "value": "1", "url": server.url}])
        tab.goto(f"{server.url}/?tournament=2")
        game = tab.wait_for_selector("#latest-games iframe").content_frame()
        game.select_option(".speed", "8")
        viewer = game.wait_for_selector("iframe").content_frame()
        viewer.wait_for_selector("canvas")
        assert viewer.evaluate("(() => { try { document.cookie } catch (e) { return e.name } })()")
        standings, games = (tab.locator(it).bounding_box() for it in ("#standings", "iframe"))
        assert standings["x"] + standings["width"] <= games["x"]
        result = game.wait_for_selector("#result").inner_text()
        assert "Result: " in result and "Ada" not in result
        first = game.url
        tab.wait_for_function(
            "first => frames[0].location.href != first"
            " && frames[0].document.querySelector('#stage *')",
            arg=first,
        )
        assert game.input_value(".speed") == "8"
        tab.set_viewport_size(PHONE)
        wait_for(lambda: fits(tab))
        final.kill()
        final.communicate()
        tab.wait_for_selector("#latest-games", state="hidden")
