"""Each built-in game gets a Python starter that plays it."""

import runpy

import pytest

from arena import new_bot, play_local
from arena.games import catalog
from sample_bots.random import Random
from tests.matches import take_turns


@pytest.mark.parametrize("name", ["racehorse", "dilemma", "blotto", "turns.py"])
def test_the_starter_suits_the_game(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    source = take_turns(3)
    (tmp_path / "turns.py").write_text(source)
    game_class = catalog.from_source(source, name) if name.endswith(".py") else catalog.find(name)
    game = game_class()
    script = new_bot("mine.py", game=name)
    bots = [runpy.run_path(str(script))["MyBot"], *[Random] * (game.players - 1)]
    assert play_local(game, bots).is_terminal()
    text = script.read_text()
    assert ("trump" in text) == (name == "racehorse")
    assert all(f"# {line}".strip() in text for line in game.description.splitlines())


@pytest.mark.parametrize("name", ["racehorse", "dilemma", "blotto"])
def test_the_description_names_every_key_of_the_view(name):
    game = catalog.find(name)()
    view = play_local(game, [Random] * game.players).view(0)
    assert [key for key in view if key not in game.description] == []
