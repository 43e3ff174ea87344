"""A league that plays one of TextArena's games, through the commands."""

from importlib.util import find_spec

import pytest

from tests.clusters import Cluster
from tests.conftest import QUICK
from tests.pages import blocks, readable

pytestmark = pytest.mark.skipif(not find_spec("textarena"), reason="needs TextArena")

# It tries an invalid move before each of its own, which is more often than strikes would allow.
FUMBLER = """
import re
from protocol import Bot, run

class Fumbler(Bot):
    tries = 0

    def act(self, turn):
        self.tries += 1
        if self.tries % 2:
            return "<script>Hmm</script>"
        return re.findall(r"\\[\\d\\]", turn.view["observation"])[-1]

run(Fumbler, batch=True)
"""
CRASHER = """
import os
from protocol import Bot, run

class Crasher(Bot):
    def act(self, turn):
        os._exit(1)

run(Crasher)
"""
RUN = ("run", "--seed", "7", "--matches", "1")


@pytest.fixture(scope="module")
def league(shared_arena):
    shared_arena.write("arena.toml", QUICK + 'game = "textarena:TicTacToe"')
    shared_arena.write("first.py", blocks("textarena.md", "python")[0])
    shared_arena.write("fumbler.py", FUMBLER)
    shared_arena.enter("first.py", "fumbler.py")
    shared_arena(*RUN)
    return shared_arena


def test_invalid_moves_pass_a_trial_with_a_warning(league):
    done = league("check", "fumbler")
    printed = " ".join((done.stdout + done.stderr).split())
    assert "invalid moves. The first: It played '<script>Hmm</script>'." in printed


def test_invalid_moves_are_faults_but_no_strikes(league):
    faults = league.json("faults", "--tournament", "1")
    assert {(fault["bot"], fault["kind"], fault["forfeit"]) for fault in faults} == {
        ("fumbler", "invalid", False)
    }
    assert len(faults) == 5  # Three in the game that it begins, and wins.
    assert "does not follow the correct format" in faults[0]["detail"]
    stats = league.read("stats", "fumbler", "--tournament", "1")
    assert "50" in stats.lower().partition("invalid moves, %")[2]


def test_a_replay_shows_an_invalid_move_as_the_bots_own(league):
    text = league.read("replay", "--tournament", "1")
    assert 'fumbler: "<script>Hmm</script>"' in text
    assert "fumbler made an invalid move: a penalty." in text
    assert "default" not in text
    assert "default" not in league.read("replay", "--tournament", "1", "--positions")


def test_debug_reproduces_a_later_invalid_move(league):
    fault = league.json("faults", "--tournament", "1")[-1]
    done = league("debug", fault["id"], "--tournament", "1")
    assert "fumbler made an invalid move again" in done.stdout


def test_the_report_keeps_a_move_as_text(league):
    league("report", "--tournament", "1")
    pages = [path.read_text() for path in (league.folder / "report").rglob("*.html")]
    assert any("Hmm" in readable(page) for page in pages)
    assert not any("<script>Hmm" in page for page in pages)


def test_dask_plays_the_same_games(league, tmp_path):
    with Cluster(tmp_path, league.environment) as cluster:
        cluster.add_worker()
        league(*RUN, "--cluster", cluster.address)
    here, there = (league.export("--tournament", number) for number in (1, 2))
    assert [game["record"] for game in there] == [game["record"] for game in here]


def test_a_person_types_a_move_as_it_is(league):
    done = league("play", "first", typed="[9]\n4\n[2]\n[6]\n")
    assert "Must be between 0 and 8" in done.stdout
    assert "in cell 2." in done.stdout


def test_three_seats_play_on_in_batches_and_after_a_forfeit(arena):
    arena.write("arena.toml", QUICK + 'game = "textarena:Poker-v0-small"\nplayers = 3')
    arena.enter("sample:random", "sample:passive", arena.write("crasher.py", CRASHER))
    arena(*RUN, "--boards", "2")
    games = arena.export()
    assert len(games) == 6
    for game in games:
        assert game["payoffs"][game["bots"].index("random")] == 1
    kinds = {(fault["bot"], fault["kind"]) for fault in arena.json("faults")}
    assert kinds == {("crasher", "crash"), ("passive", "invalid")}
