"""A served contest of a game with sides."""

import tomllib

import pytest

from tests.cli.test_partnerships import TUG
from tests.conftest import QUICK
from tests.processes import wait_for
from tests.scripts import sdk_bot
from tests.web.servers import Visitor


@pytest.mark.parametrize(("partners", "rank_by"), [("same", "rating"), ("mixed", "payoff")])
def test_authors_are_told_how_partners_are_chosen(application, tmp_path, partners, rank_by):
    (tmp_path / "league/game.py").write_text(TUG)
    (tmp_path / "league/arena.toml").write_text(f'game = "game.py"\npartners = "{partners}"')
    visitor = application().visitor()
    assert ("every seat of a side" in visitor.get("/start").text) == (partners == "same")
    settings = tomllib.loads(visitor.get("/start/arena.toml").text)
    assert (settings.get("partners", "same"), settings["rank_by"]) == (partners, rank_by)


def test_an_upload_fills_a_side_on_the_ladder_and_in_a_test(arena, serve):
    arena.write("game.py", TUG)
    arena.write("arena.toml", QUICK + 'game = "game.py"\nworkers = 1')
    arena.enter("sample:passive")
    ada = Visitor(serve("--test-time", "1s"), arena.league.invite("ada")[0].link)
    assert ada.outcome(ada.send(sdk_bot("print(turn.view['seat']); return 1")))["version"] == 1
    wait_for(arena.matches_done, 120)
    assert "once from each side" in ada.get("/matches/1").words
    seats = ada.get("/me/matches/1/1/notes").json()["seats"]
    printed = {own["seat"]: own["notes"][0]["text"] for own in seats}
    assert printed in ({0: "0", 2: "2"}, {1: "1", 3: "3"})

    address = f"/api/tests/{ada.send_test(sdk_bot('return 3')).json()['test']}"
    wait_for(lambda: (ada.get(address).json()["result"] or {}).get("boards"), 120)
    assert ada.get(address).json()["result"]["difference"] == 4
