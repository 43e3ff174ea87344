"""A Kaggle agent is known by its form, and plays unchanged."""

import json
import tarfile
from dataclasses import replace
from importlib.util import find_spec

import pytest

from arena.api.authoring.starters import python_starter
from arena.bots.manifest import read_manifest
from arena.bots.unpack.kaggle_agent import ADAPTER
from arena.games import catalog
from arena.model.faults import FaultKind
from arena.referee.match import play_match
from arena.settings.settings import Settings
from tests.matches import kinds, output, play, set_up, take_turns

needs_kaggle = pytest.mark.skipif(
    not find_spec("kaggle_environments"), reason="needs kaggle-environments"
)
AGENT = "def agent(obs, config):\n    return 0\n"
SDK = "from protocol import Bot, run\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def play_kaggle(folder, bot, name, boards=1, limits=None, **rules):
    spec, host = set_up(folder, bot, take_turns(1), boards=boards, **(limits or {}))
    game = Settings(f"kaggle:{name}", players=2, rules=rules).game_spec()
    return play_match(replace(spec, game=game), host)


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": AGENT},
        {"main.py": "\ufeff" + AGENT.replace("\n", "\r\n")},
        {"main.py": "def f(o, c):\n    return 0\n\nif __name__ == '__main__':\n    print(1)\n"},
        {"main.py": "play = lambda o: 0\n"},
        {"main.py": f"WEIGHTS = '{''.ljust(2_000_000, 'a')}'\n{AGENT}"},
        {"main.py": "from lib.brain import agent\n", "lib/brain.py": AGENT},
        {"main.py": AGENT, "bot.py": "class Bot: ...\n"},
        {"main.py": AGENT + "open('../weights')\n", "other.py": SDK},
        {"main.py": AGENT, "a.py": AGENT, "bot.toml": 'run = "python ./main.py"'},
    ],
)
def test_it_is_run_as_an_agent(tmp_path, files):
    assert read_manifest(write(tmp_path, files)).run == (*ADAPTER, "./main.py")


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": SDK + AGENT},
        {"main.py": "import os, zmq\n" + AGENT},
        {"main.py": f"import a\n{AGENT}a.serve(agent)", "a.py": "import b.c", "b/c.py": SDK},
        {"main.py": "import os\ndef go(): os.execv('./engine', ['e'])\ngo()\n"},
        {"main.py": "class MyBot(Bot):\n    def act(self, turn): ...\n"},
        {"main.py": AGENT, "bot.toml": 'transport = "stdio"'},
    ],
)
def test_it_is_run_as_an_ordinary_bot(tmp_path, files):
    assert read_manifest(write(tmp_path, files)).run == ("./main.py",)


def test_in_another_game_its_author_is_told_how_a_bot_ends(tmp_path):
    [fault] = play(tmp_path, "def act(turn):\n    return turn.legal[0]\n").faults
    assert fault.kind is FaultKind.CRASH
    assert "must end by calling run(MyBot)" in fault.detail


@needs_kaggle
def test_an_archive_plays_by_kaggles_conventions(tmp_path, sandboxed):
    main = """
import json
from kaggle_environments.envs.halite.helpers import Board, ShipAction
import memory

calls = 0
word = open("/kaggle_simulations/agent/word.txt").read()

def agent(obs, config):
    raise AssertionError("this is not the last callable")

def last(obs, config):
    global calls
    calls += 1
    memory.steps.append(obs.step)
    clocks = [config.actTimeout, obs["remainingOverageTime"]]
    print(json.dumps([word, calls, memory.steps, clocks, "randomSeed" in config]))
    board = Board(obs, config)
    board.current_player.ships[0].next_action = ShipAction.NORTH
    return board.current_player.next_actions if obs.step else None

if __name__ == "__main__":
    raise AssertionError("this is the author's own trial")
"""
    files = {"main.py": main, "memory.py": "steps = []", "word.txt": "found"}
    with tarfile.open(tmp_path / "submission.tar.gz", "w:gz") as archive:
        archive.add(write(tmp_path / "source", files), ".")
    result = play_kaggle(
        tmp_path, tmp_path / "submission.tar.gz", "halite", 2, {"bank": 7}, episodeSteps=3, size=9
    )
    assert kinds(result) == []
    game = [["found", 1, [0], [20, 7], False], ["found", 2, [0, 1], [20, 7], False]]
    assert [json.loads(line) for line in output(result).splitlines()] == game * 2


@needs_kaggle
def test_none_is_the_first_column_and_a_full_one_is_a_strike(tmp_path):
    result = play_kaggle(tmp_path, "def agent(obs):\n    pass\n", "connectx", rows=2, columns=3)
    assert kinds(result) == [FaultKind.ILLEGAL]
    assert (result.faults[0].place, result.faults[0].answer) == ("step 2", "0")


@needs_kaggle
def test_an_agent_that_draws_at_random_repeats_its_game(tmp_path):
    agent = """
import random
import numpy as np
shift = np.random.randint(3)
def agent():
    return (shift + np.random.randint(3) + random.randrange(3)) % 3
"""
    first, second = (play_kaggle(tmp_path, agent, "rps", episodeSteps=30) for _ in range(2))
    assert kinds(first) == []
    assert first.games[0].choices == second.games[0].choices
    assert set(first.games[0].choices) == {0, 1, 2}


@needs_kaggle
@pytest.mark.parametrize("name", ["connectx", "rps", "hungry_geese", "halite", "planet_wars"])
def test_the_starter_is_an_agent_that_plays(tmp_path, name):
    starter = python_starter(catalog.find(f"kaggle:{name}")())
    assert kinds(play_kaggle(tmp_path, starter, name, episodeSteps=8)) == []


@needs_kaggle
def test_a_parameter_sets_a_constant_of_the_file(tmp_path):
    spec, host = set_up(tmp_path, "SIGN = 0\ndef agent(obs):\n    return SIGN\n", take_turns(1))
    game = Settings("kaggle:rps", rules={"episodeSteps": 30}).game_spec()
    result = play_match(replace(spec, game=game, params=({"SIGN": 1}, {})), host)
    assert result.games[0].payoffs == (29, -29)


@needs_kaggle
def test_an_agent_of_rps_sees_each_step_once_even_after_an_opening(tmp_path):
    agent = "def agent(obs):\n    print(obs.step, 'lastOpponentAction' in obs)\n"
    spec, host = set_up(tmp_path, agent, take_turns(1))
    game = Settings("kaggle:rps", rules={"episodeSteps": 5}).game_spec()
    result = play_match(replace(spec, game=game, opening=2), host)
    assert output(result).splitlines() == ["0 False", "1 True", "2 True", "3 True"]
