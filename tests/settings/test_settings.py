"""Reading arena.toml, flags, durations and sizes."""

from datetime import datetime

import pytest

from arena import InputError
from arena.settings.settings import read_settings
from arena.units import read_duration, read_size, seconds_until
from tests.matches import take_turns

CLEAN = '# Café league\nmove_time = "0.5s"\nmemory = "512 MB"\n\n[rules]\nhands = 4\n'


def settings(folder, content, **flags):
    """Write an arena.toml, and return the limits and the game that it and the flags give."""
    (folder / "arena.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    in_force = read_settings(folder, flags)
    return in_force.limits, in_force.game_spec()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'game = "RaceHorse"\n' + CLEAN,
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        CLEAN.replace('"0.5s"', "\u201c0.5s\u201d").replace(" = ", "\u00a0= "),
        CLEAN.replace("move_time", "Move-Time").replace("= 4", '= "4"'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    limits, game = settings(tmp_path, saved)
    assert (limits.move_time, limits.memory, game.rules["hands"]) == (0.5, 512 << 20, 4)
    assert game.name == "racehorse"


def test_flags_override_the_file_rule_by_rule(tmp_path):
    limits, game = settings(tmp_path, CLEAN, move_time="2s", rules={"bidding": "once"})
    assert (limits.move_time, game.rules["hands"], game.rules["bidding"]) == (2, 4, "once")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('move_tme = "1s"', "'move_tme'. Did you mean 'move_time'"),
        (
            'sandbox = "requierd"',
            "sandbox: 'requierd' is not a sandbox mode. Did you mean 'required'",
        ),
        ('[rules]\nbidding = "onse"', "bidding cannot be 'onse'. Did you mean 'once'"),
        ('game = "racehoarse"', "Did you mean 'racehorse'"),
        ("move_time = 100", "move_time: '100' is not a duration"),
        ("move_time = 100ms", "not valid TOML"),
        ('memory = "1 KB"', "not from 16 MB"),
        ("boards = 0", "from 1 to"),
        ("boards = true", "whole number"),
        ("players = 9", "54 cards"),
        ("seed = 1", "flag only"),
        ("[rules]\nboards = 2", "belongs above \\[rules\\]"),
        ("#" * 100_000, "larger than 64 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(tmp_path, content, words):
    with pytest.raises(InputError, match=f"^arena.toml.*{words}"):
        settings(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("100ms", 0.1),
        ("0.5s", 0.5),
        ("0,5 s", 0.5),
        ("1h30m", 5400),
        ("2 Hours 1 min", 7260),
        ("0", 0),
    ],
)
def test_durations(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "5", "-1s", "1,500ms", "1h30", "soon", "1e9s", "1 MB"])
def test_unclear_durations_are_refused(text):
    with pytest.raises(InputError, match="not a duration"):
        read_duration(text)


@pytest.mark.parametrize(
    ("text", "mb"), [("512 MB", 512), ("1.5gb", 1536), ("2GiB", 2048), ("64M", 64)]
)
def test_sizes(text, mb):
    assert read_size(text) == mb << 20


@pytest.mark.parametrize(
    ("text", "hours"), [("07:00", 13), ("7am", 13), ("6:30 PM", 0.5), ("18:00", 24)]
)
def test_a_time_of_day_is_the_next_one(text, hours):
    assert seconds_until(text, datetime(2026, 1, 10, 18)) == hours * 3600


def test_a_game_may_have_clocks_of_its_own_and_the_organiser_overrules_them(tmp_path):
    (tmp_path / "slow.py").write_text(take_turns(1) + "TakeTurns.move_time, TakeTurns.bank = 2, 60")
    limits, _ = settings(tmp_path, 'game = "slow.py"\nbank = "1s"')
    assert (limits.move_time, limits.bank) == (2, 1)
