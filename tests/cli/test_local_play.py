"""`load_game`, and `play_local` with games and bots that are given by name."""

import pytest

from arena import BotError, InputError, load_game, play_local
from arena.games.racehorse import Racehorse
from sample_bots.random import Random
from tests.matches import take_turns
from tests.scripts import sdk_bot


@pytest.fixture
def arena(arena, monkeypatch):
    arena.write("game.py", take_turns(3))
    monkeypatch.chdir(arena.folder)
    return arena


def test_a_game_is_loaded_by_any_of_its_names(arena):
    game = load_game("racehorse", 6, {"hands": "3"})
    assert (type(game), game.players, game.rules["hands"]) == (Racehorse, 6, 3)
    assert load_game(arena.folder / "game.py").name == "turns"
    assert load_game("orchard").name == "orchard"


def test_names_play_as_classes_do(arena):
    by_name = play_local("racehorse", ["sample:random"] * 5 + [Random], seed=5)
    assert by_name.record() == play_local(Racehorse(6), [Random] * 6, seed=5).record()


def test_each_bot_has_its_own_modules_and_parameters_and_prints(arena, capsys):
    for name, action in (("zero", 0), ("one", 1)):
        arena.write(f"{name}/helper.py", f"ACTION = {action}")
        arena.write(f"{name}/bot.py", sdk_bot("import helper\nreturn helper.ACTION"))
    assert play_local("game.py", ["zero", "one"]).payoffs() == [0, 3]

    text = sdk_bot("print('playing', self.action)\nreturn self.action")
    arena.write("tuned.py", text.replace("(Bot):", "(Bot):\n    action = 0"))
    arena.league.submit("tuned.py", params={"action": 1}, check=False)
    assert play_local("game.py", ["tuned", "tuned.py"]).payoffs() == [3, 0]
    assert "playing 1" in capsys.readouterr().out

    arena.write("cheat.py", sdk_bot("return 2"))
    with pytest.raises(BotError, match="cheat made an illegal move"):
        play_local("game.py", ["cheat.py", "one"])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((Racehorse, [Random] * 5), r"an instance, such as Racehorse\(\)"),
        ((None, [Random] * 5), "game must be a Game"),
        (("racehorze", [Random] * 5), "racehorse"),
        (("orchard", [Random] * 2), "game program"),
        (("dilemma", [Random] * 3), "for 2 players, not 3"),
        (("dilemma", "sample:random"), "a list"),
        (("dilemma", Random), "a list"),
        (("dilemma", [Random(), Random]), "not an instance"),
        (("dilemma", [print, Random]), "a class that extends Bot"),
        (("dilemma", ["random", Random]), "Did you mean sample:random"),
        (("dilemma", ["sample:javascript_zeromq", Random]), "only for Python bots"),
        (("dilemma", [Random] * 2, 0, "fast"), "move_ms"),
        (("dilemma", [Random] * 2, 0, 100, 1.5), "opening"),
    ],
)
def test_a_wrong_argument_to_play_local_is_named(arena, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        play_local(*arguments)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((Racehorse(),), "named by a text"),
        (("racehorse", "many"), "players"),
        (("racehorse", 5, ["hands=3"]), "rules must be a dict"),
        (("racehorse", 5, {"handz": 3}), "hands"),
        (("missing.py",), "no game file"),
    ],
)
def test_a_wrong_argument_to_load_game_is_named(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        load_game(*arguments)
