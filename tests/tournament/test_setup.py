"""Before a tournament, every game is checked but the default one with its default rules."""

import pytest

from arena.api import game_check, setup
from arena.api.folder import LeagueFolder
from arena.games import catalog
from arena.games.conformance import check_game
from arena.settings.settings import Settings


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, []), ({"rules": {"hands": 1}}, ["racehorse"]), ({"game": "blotto"}, ["blotto"])],
)
def test_which_games_are_checked(tmp_path, monkeypatch, settings, expected):
    checked = []
    monkeypatch.setattr(game_check, "check_game", lambda game: checked.append(game.name))
    with setup.open_setup(LeagueFolder(tmp_path), Settings(**settings)) as opened:
        assert opened.game.name == Settings(**settings).game
    assert checked == expected


def test_the_default_game_passes_the_check_that_commands_skip():
    assert check_game(catalog.find(catalog.DEFAULT)()) is None
