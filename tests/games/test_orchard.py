"""Orchard, the example game program, as its own wire shows it."""

import shlex
import shutil
import subprocess
import sys
import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

import arena.games
from tests.benchmarks import bare_relay

SOURCE = Path(arena.games.__file__).parent / "orchard"
MANIFEST = tomllib.loads((SOURCE / "game.toml").read_text())
ACTIONS = {"N": "NORTH", "E": "EAST", "S": "SOUTH", "W": "WEST", ".": "WAIT", "P": "PLANT"}

# The scripted games below are played on this map. Seat 0 has the upper barn.
SEED = 2
MAP = [
    "..1......",
    ".B...1~..",
    ".~.~....1",
    ".1....~..",
    "....5....",
    "..~....1.",
    "1....~.~.",
    "..~1...B.",
    "......1..",
]
TO_THE_MIDDLE = ["EEESSS", "WWWNNN"]  # By seat, over grass only.

pytestmark = pytest.mark.skipif(shutil.which("cc") is None, reason="needs a C compiler")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of the game, with the referee and the bots in C built."""
    folder = shutil.copytree(SOURCE, tmp_path_factory.mktemp("built") / "orchard")
    subprocess.run(shlex.split(MANIFEST["build"]), cwd=folder, check=True)
    subprocess.run(["cc", "-o", "boss", MANIFEST["house_bot"]], cwd=folder, check=True)
    subprocess.run(["cc", "-o", "starter", "starters/starter.c"], cwd=folder, check=True)
    return folder


@dataclass
class Game:
    scores: list
    transcript: list

    def messages(self, wanted):
        """Return the lines of each message of one name."""
        return [
            b"".join(lines).decode().splitlines()
            for _, name, lines in self.transcript
            if name == wanted
        ]

    def summary(self):
        return [line for lines in self.messages("SUMMARY") for line in lines]

    def last_map(self):
        players = len(self.scores)
        return self.messages("NEXT_PLAYER_INPUT")[-1][-players - len(MAP) : -players]

    def last_pickers(self):
        """Return (x, y, basket, score) for each seat, as the last request gave them."""
        lines = self.messages("NEXT_PLAYER_INPUT")[-1][-len(self.scores) :]
        return [tuple(map(int, line.split())) for line in lines]


def play(folder, bots, seed=SEED, **rules):
    transcript = []
    command = shlex.split(MANIFEST["run"])
    scores = bare_relay.play(
        command, bots, seed=seed, rules=rules, cwd=folder, transcript=transcript
    )
    return Game(scores=scores, transcript=transcript)


def play_scripts(folder, *scripts, **rules):
    """Play a letter of each script in each round, and one more round to show the outcome."""
    rounds = max(map(len, scripts)) + 1
    bots = [
        ["printf", r"%s\n", *(ACTIONS[letter] for letter in script.ljust(rounds, "."))]
        for script in scripts
    ]
    return play(folder, bots, **{"MAX_ROUNDS": rounds, "GROW_EVERY": 99, **rules})


def test_a_bot_is_told_the_setup_once_and_has_longer_for_its_first_turn(folder):
    game = play_scripts(folder, "E", "")
    inputs = game.messages("NEXT_PLAYER_INPUT")
    assert inputs[1] == ["9 2 1", "2 8 3 99", "1 1", "7 7", "1", *MAP, "1 1 0 0", "7 7 0 0"]
    assert inputs[2] == ["2", *MAP, "2 1 0 0", "7 7 0 0"]
    requests = [" ".join(lines) for lines in game.messages("NEXT_PLAYER_INFO")]
    assert requests == ["0 1 1000", "1 1 1000", "0 1 100", "1 1 100"]


@pytest.mark.parametrize("players", [2, 4])
def test_maps_differ_by_seed_and_look_the_same_from_every_seat(folder, players):
    maps = set()
    for seed in [-(2**63), 2**63 - 1, *range(18)]:
        rows = play_scripts(folder, *[""] * players, seed=seed).last_map()
        maps.add(tuple(rows))
        turned = rows
        for _ in range(4 // players):
            turned = ["".join(column) for column in zip(*reversed(turned), strict=True)]
        assert turned == rows
        assert "".join(rows).count("B") == players
    assert len(maps) == 20


def test_ponds_and_the_hedge_stop_a_picker(folder):
    game = play_scripts(folder, "S", "EE")
    assert game.last_pickers() == [(1, 1, 0, 0), (8, 7, 0, 0)]
    assert game.summary() == ["$0 stops at a pond.", "$1 walks into the hedge."]


def test_only_apples_brought_to_ones_own_barn_score(folder):
    assert play_scripts(folder, "EEESSSNNNWWW", "").scores == [5, 0]
    to_the_other_barn = play_scripts(folder, "EEESSSSSSEEE", "E")
    assert to_the_other_barn.last_pickers()[0] == (7, 7, 5, 0)
    assert to_the_other_barn.scores == [0, 0]


def test_apples_that_do_not_fit_stay_on_the_tree(folder):
    game = play_scripts(folder, TO_THE_MIDDLE[0], "", BASKET_SIZE=3)
    assert game.last_pickers()[0] == (4, 4, 3, 0)
    assert game.last_map()[4] == "....2...."


def test_pickers_on_one_tree_take_equal_shares(folder):
    game = play_scripts(folder, *TO_THE_MIDDLE)
    assert game.last_pickers() == [(4, 4, 2, 0), (4, 4, 2, 0)]
    assert game.last_map()[4] == "....1...."


def test_a_bump_evens_the_baskets_and_loses_the_odd_apple(folder):
    game = play_scripts(folder, "EEESSSS", "WWWNN")
    assert game.last_pickers() == [(4, 5, 2, 0), (4, 5, 2, 0)]
    assert game.summary()[-2:] == ["$0 loses 3 in a bump.", "$1 gains 2 in a bump."]


def test_pickers_that_swap_cells_do_not_bump(folder):
    game = play_scripts(folder, "EEESSSS", "WWWNN.N")
    assert game.last_pickers() == [(4, 5, 5, 0), (4, 4, 0, 0)]


def test_a_basket_is_delivered_before_a_thief_at_the_barn_can_bump_it(folder):
    game = play_scripts(folder, "EEESSSNNN....WWW", "WWWNNWNNWNNW")
    assert game.last_pickers() == [(1, 1, 0, 5), (1, 1, 0, 0)]


@pytest.mark.parametrize(("rounds", "row"), [(2, "..1......"), (3, "..2......"), (30, "..5......")])
def test_trees_grow_up_to_five_apples(folder, rounds, row):
    assert play_scripts(folder, "." * rounds, "", GROW_EVERY=3).last_map()[0] == row


def test_planting_turns_apples_into_a_tree(folder):
    game = play_scripts(folder, "", "WWWNNNSSSSP")
    assert game.summary()[-1] == "$1 has no room to plant a tree."  # One is at (3, 7).
    assert game.last_pickers()[1] == (4, 8, 5, 0)

    game = play_scripts(folder, "", "WWWNNNSSSEEESEP")
    assert game.summary()[-1] == "$1 has too few apples to plant a tree."  # It passed its barn.

    game = play_scripts(folder, "", "WWWNNNEEEESSSP")
    assert game.last_map()[7] == "..~1...B0"
    assert game.last_pickers()[1] == (8, 7, 2, 0)


def test_no_tree_is_planted_on_a_barn(folder):
    assert play_scripts(folder, "P", "", PLANT_COST=0).last_map() == MAP


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        (["true"], "it did not answer within 1000 ms."),
        (["echo", "WAIT"], "it did not answer within 100 ms."),
        (["echo"], 'it answered "", which is not NORTH'),
        (["printf", r"WAIT\0$0\377\n"], 'it answered "WAIT??0?", which'),
        (["echo", "x" * 50_000], f'it answered "{"x" * 30}", which'),
    ],
)
def test_a_bot_at_fault_is_thrown_out_with_the_reason(folder, bot, reason):
    game = play(folder, [["yes", "WAIT"], bot])
    assert game.scores == [0, MANIFEST["ejected_score"]]
    [[text, seat]] = game.messages("TOOLTIP")
    assert text.startswith(f"$1 is thrown out: {reason}")
    assert seat == "1"
    assert game.summary() == [text]


def test_white_space_after_an_action_is_forgiven(folder):
    assert play(folder, [["yes", "WAIT \r"]] * 2).scores == [0, 0]


def test_the_others_play_on_without_a_bot_that_is_thrown_out(folder):
    game = play(folder, [["true"], ["yes", "WAIT"], ["yes", "WAIT"]], MAX_ROUNDS=3)
    assert game.scores == [-1, 0, 0]
    assert [lines[0] for lines in game.messages("NEXT_PLAYER_INFO")] == list("0121212")
    assert game.messages("NEXT_PLAYER_INPUT")[2][-3] == "1 1 0 0"  # Not known until the next round.
    assert game.last_pickers()[0] == (-1, -1, 0, -1)


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ("[[INIT] 1]\n1\n", 'The number of players must be a whole number from 2 to 4, not "1".'),
        ("[[INIT] 1]\n5\n", "The number of players must be a whole number from 2 to 4"),
        ("[[INIT] 2]\n2\nPEARS=1\n", 'Orchard has no rule "PEARS". It has MAX_ROUNDS'),
        ("[[INIT] 2]\n2\nGROW_EVERY=0\n", "GROW_EVERY must be a whole number from 1 to 99"),
        ("[[INIT] 2]\n2\nMAX_ROUNDS=7.5\n", "MAX_ROUNDS must be a whole number from 1 to 500"),
        ("[[INIT] 1]\n2\n[[GET_GAME_INFO] 0]\n", "The input closed before the game was over."),
        ("hello\n", "Expected a header"),
    ],
)
def test_the_program_fails_with_a_reason(folder, sent, reason):
    run = subprocess.run(MANIFEST["run"], cwd=folder, input=sent, capture_output=True, text=True)
    header, text = run.stdout.splitlines()[-2:]
    assert (run.returncode, header) == (1, "[[FAIL] 1]")
    assert text.startswith(reason)


def test_the_manifest_gives_the_programs_own_defaults(folder):
    bots = [["./boss"]] * 2
    by_default = play(folder, bots)
    by_manifest = play(folder, bots, **MANIFEST["rules"])
    assert by_default.transcript[1:] == by_manifest.transcript[1:]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_round_is_drawn_and_a_whole_game_is_small(folder, players):
    game = play(folder, [["./boss"]] * players)
    views = ["".join(lines) for lines in game.messages("VIEW")]
    assert len(views) == MANIFEST["rules"]["MAX_ROUNDS"] + 1
    for view in views:
        assert view.startswith("<svg")
        texts = list(ElementTree.fromstring(view).itertext())
        assert [text for text in texts if "$" in text] == [f"${seat}" for seat in range(players)]
    everything = b"".join(line for _, _, lines in game.transcript for line in lines)
    assert len(zlib.compress(everything)) < 12_000


def test_the_house_bot_beats_the_starter_from_either_seat(folder):
    for seed in range(5):
        boss, starter = play(folder, [["./boss"], ["./starter"]], seed=seed).scores
        assert boss > starter > 0
        starter, boss = play(folder, [["./starter"], ["./boss"]], seed=seed).scores
        assert boss > starter > 0


@pytest.mark.parametrize(
    "starter", [[sys.executable, "starters/starter.py"], ["node", "starters/starter.js"]]
)
def test_the_starters_all_play_alike(folder, starter):
    if shutil.which(starter[0]) is None:
        pytest.skip(f"needs {starter[0]}")
    in_c = play(folder, [["./boss"], ["true"], ["./starter"]])
    assert play(folder, [["./boss"], ["true"], starter]).transcript == in_c.transcript
