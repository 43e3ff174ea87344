"""A league that a release stored opens whole, and its bots play on.

Each zip is a league folder as one version of the format left it, with `expected.json`, which holds
what the commands printed then. Add a zip with each new format, and never change one.
"""

import json
import zipfile
from pathlib import Path

import pytest

from arena.store.schema import MIGRATIONS


def holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_stored_league_reads_and_resumes_as_it_did(arena, version):
    with zipfile.ZipFile(Path(__file__).with_name(f"format_{version}.zip")) as archive:
        archive.extractall(arena.folder)
        expected = json.loads(archive.read("expected.json"))
    for command, printed in expected["commands"].items():
        assert holds(arena.json(*command.split()), printed), command
    assert arena("logs", "slips").stdout == expected["log"]
    assert holds(arena.export(), expected["export"])
    arena("resume", "--matches", 1)
    assert holds(arena.export(), expected["export after one more match"])
