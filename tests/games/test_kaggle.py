"""Kaggle's games play here as under Kaggle's own runner."""

import json
import random
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from arena.games import Chance, GameError, OpenActions, catalog
from arena.games.conformance import check_game
from arena.games.kaggle.supported import REFUSED, SUPPORTED
from arena.games.openings import draw_opening, has_chance
from arena.games.stepper import Stepper
from arena.model.faults import FaultError, FaultKind
from arena.referee.judging import judge
from protocol.codec import as_sent
from protocol.kaggle import structify
from protocol.kaggle_package import PACKAGE, defer_package
from tests.pages import DOCS

pytestmark = pytest.mark.skipif(not find_spec(PACKAGE), reason="needs kaggle-environments")


def load(name, players=None, **rules):
    return catalog.find(f"kaggle:{name}")(players, rules)


def under_kaggles_runner(game, rules, seed):
    """Kaggle's Environment for `game`, whose interpreter draws from `seed(step)` as ours does."""
    module = game.environment.module

    def interpreter(state, env):
        step = 0 if env.done else len(env.steps)
        return game.environment.call(module.interpreter, seed(step), state, env)

    env = import_module(f"{PACKAGE}.core").Environment(
        json.loads(json.dumps(module.specification)),
        dict(rules),
        info={"seed": seed(0)},
        agents=module.agents,
        interpreter=interpreter,
        renderer=module.renderer,
        html_renderer=module.html_renderer,
    )
    env.configuration.pop("randomSeed", None)  # Its constructor has already set one game up.
    vars(env.configuration).pop("randomSeed", None)
    return env


@pytest.mark.parametrize(
    ("name", "agents", "rules"),
    [
        ("connectx", ["negamax", "random"], {"columns": 5, "rows": 4}),
        ("rps", ["statistical", "rock"], {"episodeSteps": 30}),
        ("rps", ["paper", "rock"], {"episodeSteps": 10}),  # Too close to count as a win.
        ("hungry_geese", ["greedy", "random", "greedy", "greedy"], {"episodeSteps": 45}),
        ("halite", ["random"] * 4, {"episodeSteps": 20, "size": 9}),
        ("mab", ["round_robin", "random"], {"episodeSteps": 20}),
        ("kore_fleets", ["balanced", "miner"], {"episodeSteps": 15, "size": 11}),
        ("crawl", ["random", "random"], {"episodeSteps": 15}),
        ("orbit_wars", ["starter", "random"], {"episodeSteps": 15}),
        ("planet_wars", ["random", "random"], {"episodeSteps": 15}),
        ("kaggriculture", ["starter", "random"], {"episodeSteps": 28}),
        ("kaggriculture_beginner", ["starter", "random"], {"episodeSteps": 28}),
    ],
)
def test_bundled_agents_see_and_end_the_same_as_under_kaggles_runner(name, agents, rules):
    game = load(name, len(agents), **rules)
    stepper = Stepper(game, Chance(name))
    env = under_kaggles_runner(game, rules, stepper.state.seed)
    seen = {}

    def watched(seat):
        agent = env.agents[agents[seat]]

        def play(observation, configuration):
            view = seen[len(env.steps), seat] = as_sent(observation)
            del view["remainingOverageTime"]
            return agent(*(observation, configuration)[: agent.__code__.co_argcount])

        return play

    random.seed(1)
    steps = env.run([watched(seat) for seat in range(game.players)])
    assert {agent.status for agent in steps[-1]} == {"DONE"}
    for number, step in enumerate(steps[1:], 1):
        views = {(number, seat): as_sent(stepper.state.view(seat)) for seat in stepper.legal}
        expected = {key: view for key, view in seen.items() if key[0] == number}
        assert views.keys() == expected.keys()
        for key, view in views.items():  # As text, in which 0.0 is not 0.
            assert json.dumps(view, sort_keys=True) == json.dumps(expected[key], sort_keys=True)
        stepper.step([judge(step[seat].action, stepper.legal[seat], {}) for seat in stepper.asked])
    assert not stepper.legal
    assert stepper.payoffs() == tuple(agent.reward for agent in steps[-1])


def global_generators():
    """The states of Python's and NumPy's global generators."""
    _, numpy_key, numpy_index, *_ = np.random.get_state()
    return random.getstate(), numpy_key.tolist(), numpy_index


@pytest.mark.parametrize("name", SUPPORTED)
def test_it_conforms_and_leaves_the_global_generators_alone(name):
    small = {"size": 9} if name in ("halite", "kore_fleets") else {}
    game = load(name, episodeSteps=10, **small)
    before = global_generators()
    check_game(game)
    assert global_generators() == before
    assert has_chance(game) == (name not in ("connectx", "rps", "kaggriculture_beginner"))


@pytest.mark.parametrize("name", ["hungry_geese", "halite", "mab", "crawl"])
def test_each_board_is_its_own_and_repeats(name):
    def start(board):
        return as_sent(load(name).new_state(Chance(board)).episode.state)

    assert start(1) == start(1) != start(2)


@pytest.mark.parametrize("name", SUPPORTED)
def test_no_seat_is_told_a_seed_or_a_hidden_key(name):
    game = load(name, episodeSteps=10)
    state = game.new_state(Chance(0))
    hidden = {key for key, schema in game.environment.observation.items() if schema.get("hidden")}
    told = [game.rules, state.events()[0]["configuration"], state.view(0), state.view(1)]
    for part in told:
        assert not {"seed", "randomSeed", *hidden} & part.keys()
    assert str(state.seed(0)) not in json.dumps(told) or not has_chance(game)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("connectx", 3.0),
        ("rps", 3),
        ("hungry_geese", "UP"),
        ("hungry_geese", ["NORTH"]),
        ("halite", {"0-1": ["NORTH"]}),
        ("halite", {"get": "NORTH"}),
        ("halite", "NORTH"),
        ("kore_fleets", {"0-1": "LAUNCH_x"}),
        ("kore_fleets", {"0-1": 7}),
        ("planet_wars", [[0, 0, 10**9]]),
        ("crawl", ["NORTH"]),
    ],
)
def test_an_answer_that_kaggle_cannot_play_is_a_strike(name, answer):
    stepper = Stepper(load(name), Chance(0))
    with pytest.raises(FaultError) as raised:
        judge(answer, stepper.legal[0], {})
    assert raised.value.kind is FaultKind.ILLEGAL


@pytest.mark.parametrize("name", ["hungry_geese", "halite", "orbit_wars", "kaggriculture"])
def test_none_is_kaggles_default_action(name):
    played, default = Stepper(load(name), Chance(0)), Stepper(load(name), Chance(0))
    assert isinstance(played.legal[0], OpenActions)
    played.step([judge(None, played.legal[seat], {}) for seat in played.asked])
    default.step([0] * len(default.asked))
    assert played.state.episode.state == default.state.episode.state


def test_a_random_goose_never_turns_back_and_the_default_keeps_its_heading():
    stepper = Stepper(load("hungry_geese", 2), Chance(0))
    stepper.step([judge("SOUTH", legal, {}) for legal in stepper.legal.values()])
    legal = stepper.legal[0]
    assert legal.default == "SOUTH"
    assert {legal.draw(Chance(seed)) for seed in range(40)} == {"SOUTH", "EAST", "WEST"}
    assert not legal.why_illegal("NORTH")


def test_openings_make_boards_of_connectx_differ():
    openings = {draw_opening(load("connectx"), Chance(board), 4) for board in range(5)}
    assert len(openings) == 5
    assert {len(opening) for opening in openings} == {4}


def test_a_position_is_kaggles_rendering():
    stepper = Stepper(load("connectx", rows=1, columns=3, inarow=2), Chance(0))
    stepper.step([1])
    lines = stepper.state.show_position(["ada", "bob"]).splitlines()
    assert lines[1] == "| 0 | 1 | 0 |"
    assert lines[4:] == ["0: empty", "1: ada, reward 0", "2: bob, reward 0"]
    stepper.follow([0])
    text = stepper.game.show_game(stepper.state, ["ada", "bob"])
    assert [" ".join(line.split()) for line in text.splitlines()[:3]] == [
        "move 1 (step 0 to 1) ada: 1",
        "move 2 (step 1 to 2) bob: 0",
        "move 3 (step 2 to 3) ada: 2",
    ]
    assert "| 2 | 1 | 1 |" in text


@pytest.mark.parametrize(
    ("name", "players", "rules", "message"),
    [
        ("cabt", None, {}, "cannot be repeated"),
        ("conectx", None, {}, "connectx"),
        ("halite", 3, {}, "2 or 4 players, not 3"),
        ("halite", None, {"randomSeed": 1}, "Use --seed"),
        ("connectx", None, {"actTimeout": 1}, "Use --move-time"),
        ("rps", None, {"signs": 6}, "at most 5"),
    ],
)
def test_a_refusal_says_why(name, players, rules, message):
    with pytest.raises(GameError, match=message):
        load(name, players, **rules)


def test_the_docs_count_every_installed_game():
    folders = Path(defer_package().__path__[0], "envs").iterdir()
    installed = {folder.name for folder in folders if (folder / f"{folder.name}.py").is_file()}
    assert installed == {*SUPPORTED, *REFUSED}
    page = (DOCS / "games.md").read_text(encoding="utf-8")
    assert f"Of the {len(installed)} games" in page
    assert f"{len(SUPPORTED)} play" in page
    assert [name for name in installed if f"`{name}`" not in page] == []


def output_of(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_loading_a_game_prints_nothing_and_loads_no_other():
    loaded = output_of(
        "import sys; from arena.games import catalog; catalog.find('kaggle:connectx')\n"
        "print([m for m in sys.modules if '.envs.' in m or m in ('requests', 'jsonschema')])"
    )
    assert loaded.strip() == str([f"{PACKAGE}.envs.connectx", f"{PACKAGE}.envs.connectx.connectx"])


def test_make_still_works_and_loads_only_its_game():
    said = output_of(
        "import sys; from protocol.kaggle_package import defer_package; defer_package()\n"
        "from kaggle_environments import evaluate, make, utils\n"
        "print(evaluate('rps', ['paper', 'rock'], {'episodeSteps': 22}), make('connectx').name)\n"
        "print(any('halite' in module for module in sys.modules))"
    )
    assert said.splitlines() == ["[[21.0, -21.0]] connectx", "False"]


def test_without_the_package_the_error_says_what_to_install():
    said = output_of(
        f"import sys; sys.modules['{PACKAGE}'] = None\n"
        "from arena.games import catalog; catalog.find('kaggle:rps')"
    )
    assert "pip install --no-deps kaggle-environments" in said.splitlines()[-1]


def test_a_struct_is_read_and_written_as_kaggles_is():
    struct = structify({"geese": [{"head": 1}]})
    struct.step = 2
    assert (struct.geese[0].head, struct["step"], hasattr(struct, "food")) == (1, 2, False)
