"""Reading a game program's game.toml."""

import pytest

from arena import InputError
from arena.games import GameError
from arena.games.programs.game_toml import read_game_toml
from arena.settings.settings import read_settings
from tests.programs import TOML, write_game


def test_defaults(tmp_path):
    program = read_game_toml(write_game(tmp_path / "mine", ""))
    assert (program.name, program.min_players, program.max_players) == ("mine", 2, 4)
    assert (program.payoff, program.starters, program.defaults) == ("place", None, {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    folder = write_game(tmp_path, "", 'name = "Café"\n[rules]\nSIZE = 9\n')
    clean = read_game_toml(folder)
    text = (folder / "game.toml").read_text().replace("\n", "\r\n")
    (folder / "game.toml").write_bytes(text.encode(encoding))
    assert read_game_toml(folder) == clean


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (TOML.replace("run", "# run"), "run is missing"),
        (TOML.replace("[2, 4]", "[4, 2]"), "players must be a number from 2 to 100"),
        (TOML.replace("[2, 4]", "1"), "players must be"),
        (TOML.replace("boss.py", "../boss.py"), "inside the game's folder"),
        (TOML.replace("boss.py", "bos.py"), "bos.py, which is not in the game's folder"),
        (TOML.replace("-1", '"none"'), "ejected_score must be a number"),
        (TOML + 'payoff = "scores"', "Did you mean 'score'"),
        (TOML + 'starters = "boss.py"', "must name a folder"),
        (TOML + "playrs = 2", "players"),
        (TOML + "[rules]\nseed = 1", "seed cannot be a rule"),
        (TOML + '[rules]\nmap = "a\\nb"', "one line of text"),
        ("[rules]\n" + TOML.replace("[2, 4]", "2"), r"below \[rules\]"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, error):
    (write_game(tmp_path, "") / "game.toml").write_text(text)
    with pytest.raises(GameError, match=f"game.toml.*{error}"):
        read_game_toml(tmp_path)


def test_a_folder_is_found_from_the_league_or_by_its_file(tmp_path):
    folder = write_game(tmp_path / "mine", "", '[rules]\nmap = "open"')
    (tmp_path / "arena.toml").write_text('game = "mine"\nplayers = 3')
    for flags in ({}, {"game": folder / "game.toml"}, {"game": "./mine/"}):
        game = read_settings(tmp_path, flags).game_spec()
        assert (game.name, game.players, game.rules) == ("mine", 3, {"map": "open"})
    with pytest.raises(InputError, match="one line of text"):
        read_settings(tmp_path, {"rules": {"map": "a\nseed=1"}}).game_spec()
    with pytest.raises(InputError, match=r"has no game\.toml"):
        read_settings(tmp_path, {"game": tmp_path}).game_spec()
