"""A Kaggle agent is known by its form, and plays unchanged."""

import json
import tarfile
from dataclasses import replace
from importlib.util import find_spec

import pytest

from arena import League
from arena.api.authoring.starters import python_starter
from arena.bots.manifest import read_manifest
from arena.bots.unpack.kaggle_agent import ADAPTER
from arena.errors import BotError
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


PLAY = "from kaggle_environments import make\nagents = ['x', 'random']\nmake('rps').run(agents)\n"
HELPER = "def best(board):\n    return 0\n"


@pytest.mark.parametrize(
    ("script", "imports", "beside"),
    [
        ("submission.py", "", {"play.py": PLAY}),
        ("submission.py", "", {"main.py": PLAY}),
        ("submission.py", "", {"play.py": f"import submission\n{AGENT}{PLAY}"}),
        ("submission.py", "import bot\n", {"bot.py": HELPER}),
        ("submission.py", "import search\n", {"search.py": "def run(depth):\n    pass\n"}),
        ("mine.py", "import tools\n", {"tools.py": HELPER, "play.py": PLAY}),
        ("mine.py", "import agent\n", {"agent.py": HELPER}),
        ("mine.py", "", {"tools.py": HELPER}),
        ("mine.py", "", {"play.py": f"import mine\n{AGENT}{PLAY}"}),
        # These were always taken.
        ("bot.py", PLAY.replace("'x'", "'submission.py'"), {"submission.py": AGENT}),
        ("bot.py", "", {"submission.py": AGENT}),
        ("mine.py", PLAY, {"agent.py": AGENT}),
    ],
)
def test_the_agent_is_found_beside_its_tools(tmp_path, script, imports, beside):
    files = {script: imports + AGENT, **beside}
    assert read_manifest(write(tmp_path, files)).run == (*ADAPTER, f"./{script}")


def test_two_agents_are_not_guessed_between(tmp_path):
    with pytest.raises(BotError, match="not clear which script"):
        read_manifest(write(tmp_path, {"one.py": AGENT, "two.py": AGENT}))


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
    print(json.dumps([word, calls, memory.steps, clocks, config.randomSeed]))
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
    game = [["found", 1, [0], [20, 7], 0], ["found", 2, [0, 1], [20, 7], 0]]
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


@needs_kaggle
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_it_writes_beside_itself_until_the_leg_ends(tmp_path, sandbox):
    main = """
import os
here = os.path.dirname(__file__)
with open("data/notes", "a") as notes, open(f"{here}/log", "a") as log:
    notes.write("+"), log.write("+")
print(open("data/notes").read(), open("log").read())
"""
    bot = write(tmp_path / "bot", {"main.py": main + AGENT, "data/notes": "sent"})
    result = play_kaggle(tmp_path, bot, "rps", 2, {"legs": 2, "sandbox": sandbox}, episodeSteps=2)
    assert output(result).splitlines() == ["sent+ +", "sent++ ++"] * 2


@needs_kaggle
def test_what_it_started_ends_with_each_game(tmp_path):
    main = """
import atexit, multiprocessing, psutil, subprocess, threading, time
for thread in threading.enumerate():
    if thread.name == "ponder":
        thread.join()
print("helpers", len(psutil.Process().children(recursive=True)))
def ponder():
    while True:
        time.sleep(0.01)
pool = multiprocessing.get_context("fork").Pool(1)
threading.Thread(target=ponder, name="ponder").start()
subprocess.Popen(["sleep", "99"])
subprocess.run("setsid sleep 99 &", shell=True)
atexit.register(print, "goodbye")
"""
    result = play_kaggle(tmp_path, main + AGENT, "rps", 3, episodeSteps=2)
    assert (kinds(result), output(result).splitlines()) == ([], ["helpers 0", "goodbye"] * 3)


@needs_kaggle
@pytest.mark.parametrize(
    "main",
    [
        "import atexit, subprocess\natexit.register(subprocess.Popen(['sleep', '999']).wait)\n",
        "import multiprocessing\nmultiprocessing.get_context('forkserver').Pool(1).map(abs, [1])\n",
    ],
    ids=["a handler that waits", "a fork server"],
)
def test_ending_what_it_started_spoils_no_later_game(tmp_path, main):
    assert kinds(play_kaggle(tmp_path, main + AGENT, "rps", 2, episodeSteps=2)) == []


@needs_kaggle
def test_its_configuration_has_whole_numbers_where_kaggles_has(tmp_path):
    keys = "actTimeout", "agentTimeout", "runTimeout", "randomSeed"
    agent = f"def agent(obs, config):\n    print([config[key] for key in {keys}])\n"
    result = play_kaggle(tmp_path, agent, "rps", limits={"bank": 2.5}, episodeSteps=2)
    assert output(result) == "[20, 2, 43, 0]\n"


@needs_kaggle
@pytest.mark.parametrize(
    ("files", "passes", "advice"),
    [
        ({"main.py": AGENT}, True, None),
        ({"main.py": "import numpy\nagent = lambda: numpy.int64(1)"}, True, "numpy.int64"),
        ({"main.py": f"here = __file__\n{AGENT}"}, True, "__file__ is not defined"),
        ({"main.py": f"open('w.bin')\n{AGENT}", "w.bin": "1"}, True, "agent/w.bin"),
        ({"main.py": "def agent():\n    import late\n", "late.py": ""}, True, "module `late`"),
        ({"main.py": f"{AGENT}def score(board):\n    return 'x'\n"}, False, "which is `score`"),
        ({"main.py": "def agent(obs, config, depth): ..."}, False, "called with `obs` and"),
        ({"main.py": f"%%writefile main.py\n{AGENT}"}, False, "a notebook's command"),
        ({"main.py": "agent = lambda: N\nif __name__ == '__main__': N = 1"}, False, "is not run"),
    ],
)
def test_check_explains_kaggles_conventions(tmp_path, files, passes, advice):
    bot = write(tmp_path / "bot", files)
    checkup = League(tmp_path).check(bot, game="kaggle:rps", rules={"episodeSteps": 2})
    assert checkup.passed == passes
    assert advice in (checkup.problem or checkup.warnings[0]) if advice else not checkup.warnings
