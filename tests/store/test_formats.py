"""A league that a release stored opens whole, and its bots play on.

Each zip is a league folder as one version of the format left it, with `expected.json`, which holds
what the commands printed then. Add a zip with each released format, and never change one.
"""

import json
import zipfile
from pathlib import Path

import pytest


def holds(now, then):
    """Whether `now` has all that `then` has. Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


def unpack(arena, name):
    with zipfile.ZipFile(Path(__file__).with_name(f"{name}.zip")) as archive:
        archive.extractall(arena.folder)
        return json.loads(archive.read("expected.json"))


def reads_as_it_did(arena, expected):
    for command, printed in expected["commands"].items():
        assert holds(arena.json(*command.split()), printed), command
    assert arena("logs", "slips").stdout == expected["log"]


def test_a_stored_league_reads_and_resumes_as_it_did(arena):
    expected = unpack(arena, "format_1")
    reads_as_it_did(arena, expected)
    assert holds(arena.export(), expected["export"])
    arena("resume", "--matches", 1)
    assert holds(arena.export(), expected["export after one more match"])


def test_stored_samples_and_a_game_file_play_on_as_they_did(arena):
    """Tournament 3 has `bold`. Tournament 4 has a game file and faults, and is unfinished."""
    expected = unpack(arena, "format_1_samples")
    (arena.folder / "standoff.py").unlink()
    reads_as_it_did(arena, expected)
    for number in "134":
        assert holds(arena.export("--tournament", number), expected["exports"][number])
    assert "made an illegal move again" in arena("debug", "slips").stdout
    arena("resume")
    arena("resume", "--tournament", 3, "--matches", 1)
    for number, games in expected["exports after resume"].items():
        assert holds(arena.export("--tournament", number), games)


def test_the_stored_montecarlo_plays_on(arena):
    """It searches by the clock, so its moves cannot be compared."""
    unpack(arena, "format_1_samples")
    rows = arena.json("resume", "--tournament", 1, "--matches", 1)
    assert [(row["boards"], row["faults"]) for row in rows] == [(2, 0)] * 2


def test_the_stored_mcts_plays_on(arena):
    pytest.importorskip("pyspiel")
    unpack(arena, "format_1_samples")
    assert "is fine" in arena("check", "mcts@1", "--game", "openspiel:tic_tac_toe").stdout
