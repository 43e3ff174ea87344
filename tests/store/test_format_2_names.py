"""Every public name, command and flag of the release of format 2 still exists.

`format_2_names.json` was generated from that release. Never remove anything from it.

- "python" has each public name (see docs/api.md), with its arguments, fields, methods and so on.
  Arguments are written as in a `def`, with `...` for a default that is not a plain value.
- "commands" has each command's flags. One that takes a value ends in `=`.
"""

import dataclasses
import inspect
import json
from importlib import import_module
from inspect import Parameter
from pathlib import Path

import pytest

from arena import League
from arena.games import Chance, OpenActions
from arena.games.racehorse import Racehorse
from tests.store.released import unpack_format_2

RELEASED = json.loads(Path(__file__).with_name("format_2_names.json").read_text())
MODULES_WITH_ALL = ("arena", "arena.games", "arena.games.racehorse", "protocol")
OPENSPIEL_SAMPLES = ("sample_bots.mcts.Mcts", "sample_bots.uci.Uci")
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
EVERY_SETTING = """
game = "racehorse"
players = 5
boards = 1
opening = 0
move_time = "5s"
bank = "1s"
start_time = "60s"
memory = "1GB"
sandbox = "auto"
workers = 1
cores = 1
rank_by = "payoff"
upload_size = "20 MB"
unpacked_size = "200 MB"
uploads_per_day = 30
uploads_waiting = 1
author_disk = "1 GB"
sign_ins_per_minute = 10

[rules]
hands = 2
"""


def find(name):
    """Return what a dotted name such as `arena.League` stands for."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


def assert_takes_arguments(function, released_arguments):
    """Check that every call that the released arguments allowed still means the same."""
    released = inspect.signature(eval(f"lambda {released_arguments}: None")).parameters
    now = inspect.signature(function).parameters
    where = f"{function.__qualname__}({released_arguments})"

    for position, old in enumerate(released.values()):
        if old.kind in VARIADIC:
            assert old.kind in [new.kind for new in now.values()], f"{where} has lost {old}"
        if old.kind is Parameter.VAR_POSITIONAL:
            assert list(now.values())[position].kind is old.kind, f"{where} has moved {old}"
        if old.kind in VARIADIC:
            continue
        assert old.name in now, f"{where} has lost {old.name}"
        new = now[old.name]
        assert new.kind in (old.kind, Parameter.POSITIONAL_OR_KEYWORD), f"{where}: {old.name}"
        if old.kind in POSITIONAL:
            assert list(now).index(old.name) == position, f"{where} has moved {old.name}"
        if old.default is ...:
            assert new.default is not Parameter.empty, f"{where} now requires {old.name}"
        elif old.default is not Parameter.empty:
            assert new.default == old.default, f"{where} has another default for {old.name}"

    for new in now.values():
        if new.name not in released and new.kind not in VARIADIC:
            assert new.default is not Parameter.empty, f"{where} now requires {new.name}"


def assert_has_fields(public_class, released_fields):
    """Check a dataclass, which may gain fields, or a named tuple, which programs unpack."""
    if issubclass(public_class, tuple):
        assert list(public_class._fields) == released_fields
    else:
        assert {field.name for field in dataclasses.fields(public_class)} >= set(released_fields)


def assert_keeps_its_shape(name):
    """Check a public name against all that the release recorded of it."""
    public, released = find(name), RELEASED["python"][name]

    module, _, attribute = name.rpartition(".")
    if module in MODULES_WITH_ALL:
        assert attribute in import_module(module).__all__
    if "value" in released:
        assert json.loads(json.dumps(public)) == released["value"]
    if "arguments" in released:
        assert_takes_arguments(public, released["arguments"])
    if "fields" in released:
        assert_has_fields(public, released["fields"])
    if "keys" in released:
        assert public.__annotations__.keys() >= set(released["keys"])
    if "abstract" in released:
        # A new abstract method would break every game that was written without it.
        assert public.__abstractmethods__ <= set(released["abstract"])
    for base in released.get("bases", []):
        assert issubclass(public, find(base))
    for attribute in released.get("attributes", []):
        assert hasattr(public, attribute), attribute
    for method, arguments in released.get("methods", {}).items():
        assert_takes_arguments(getattr(public, method), arguments)


@pytest.mark.parametrize("name", sorted(RELEASED["python"].keys() - OPENSPIEL_SAMPLES))
def test_a_released_name_keeps_its_shape(name):
    assert_keeps_its_shape(name)


def test_the_openspiel_samples_keep_their_shape():
    pytest.importorskip("pyspiel")
    for name in OPENSPIEL_SAMPLES:
        assert_keeps_its_shape(name)


def test_instances_keep_their_released_attributes(arena):
    unpack_format_2(arena)
    game = Racehorse()
    state = game.new_state(Chance(1))
    released_attributes = [
        (League(arena.folder).results(), "tournament"),
        (OpenActions(0, draw=lambda _: 0, why_illegal=lambda _: None), "default draw why_illegal"),
        (game, "players rules"),
        (state, "hand"),
        (state.hand, "rules players dealer dealt held bids bidding pitcher bid trump"),
        (state.hand, "tricks trick winners turn"),
    ]
    for instance, attributes in released_attributes:
        for attribute in attributes.split():
            assert hasattr(instance, attribute), f"{type(instance).__name__}.{attribute}"


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_released_command_takes_its_released_flags(arena, command):
    """With `--help` nothing runs, but an unknown flag or a missing value is still an error."""
    flags = RELEASED["commands"][command].replace("=", "=1").split()
    assert "Usage" in arena.read(command, "--help", *flags)


def test_the_released_flags_before_a_command_work(arena):
    assert arena("-C", arena.folder, "--version").stdout.startswith("arena ")
    assert "Usage" in arena.read("-h")


@pytest.mark.parametrize("table_format", ["table", "markdown", "csv", "json", "html"])
def test_a_released_table_format_is_written(arena, table_format):
    unpack_format_2(arena)
    assert "Ada Alder" in arena.read("leaderboard", "--format", table_format)


def test_every_released_key_of_arena_toml_is_accepted(arena):
    arena.write("arena.toml", EVERY_SETTING)
    assert arena.league.new_bot(arena.folder / "mine.py").exists()
