"""Unpacks the league of format 2, and compares today's answers with those of its release."""

import json
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

KEYS_OF_TIMES = ("started", "submitted")


def unpack_format_2(arena):
    """Unpack the league into the folder of `arena`, and return the release's answers.

    The docstring of `test_format_2.py` says what both hold.
    """
    with zipfile.ZipFile(Path(__file__).with_name("format_2.zip")) as archive:
        archive.extractall(arena.folder)
        return json.loads(archive.read("expected.json"))


def assert_matches(now, released, where):
    """Check that `now` has all that `released` has. A later release may add keys.

    `where` names the value in the message of a failure.
    """
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in now, f"{where} has lost the key {key!r}"
            if key in KEYS_OF_TIMES:
                # They are printed in the local time zone, so compare the moments.
                assert datetime.fromisoformat(now[key]) == datetime.fromisoformat(value), where
            else:
                assert_matches(now[key], value, f"{where}[{key!r}]")
    elif isinstance(released, list):
        assert len(now) == len(released), f"{where} has {len(now)} items, not {len(released)}"
        for index, value in enumerate(released):
            assert_matches(now[index], value, f"{where}[{index}]")
    elif isinstance(released, float):
        assert now == pytest.approx(released), f"{where} is {now!r}, not {released!r}"
    else:
        assert now == released, f"{where} is {now!r}, not {released!r}"
