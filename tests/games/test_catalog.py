"""Games are found by name, in a file's text and through entry points, or the reason is given."""

import subprocess
import sys

import pytest

from arena.games import GameError, catalog
from arena.games.racehorse import Racehorse

SHORT = """from arena.games.racehorse import Racehorse
class Short(Racehorse):
    name = "short"
"""


def test_racehorse_is_built_in():
    assert catalog.names()[0] == "racehorse"
    assert catalog.find("Racehorse") is Racehorse


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(GameError, match="Did you mean 'racehorse'"):
        catalog.find("racehorce")


def test_openspiel_is_optional():
    script = (
        "import sys; sys.modules['pyspiel'] = None; from arena.games import catalog;"
        "print(catalog.find('racehorse').name); catalog.find('openspiel:hearts')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "racehorse\n"
    assert "GameError: openspiel:hearts needs OpenSpiel" in done.stderr


def test_a_file_game_is_the_class_it_defines_not_one_it_imports():
    assert catalog.from_source(SHORT, "short.py").name == "short"


def test_a_file_may_hold_a_base_class_a_dataclass_and_a_main_block():
    source = f"""from __future__ import annotations
from dataclasses import dataclass
{SHORT}
@dataclass
class Card:
    rank: int
class Shorter(Short):
    name = "shorter"
if __name__ == "__main__":
    raise SystemExit
"""
    assert catalog.from_source(source, "shorter.py").name == "shorter"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("", "must define one class that extends arena.games.Game, not 0"),
        (SHORT + "class Other(Racehorse): pass", "not 2"),
        ("\ndef broken(:", "SyntaxError: invalid syntax (mine.py, line 2)"),
        ("\n\n1 / 0", "ZeroDivisionError: division by zero (line 3)"),
        ("import no_such_module", "No module named 'no_such_module' (line 1)"),
        ("raise SystemExit(3)", "SystemExit: 3 (line 1)"),
        ("from arena.games import Game\nclass G(Game): name = 'g'", "needs a method new_state"),
        ("from arena.games import Game\nclass G(Game):\n def new_state(s, c): 0", "needs a name"),
    ],
)
def test_a_bad_file_is_explained(source, reason):
    with pytest.raises(GameError, match=r"mine\.py") as caught:
        catalog.from_source(source, "mine.py")
    assert reason in str(caught.value)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package with one sound entry point and two unsound ones."""
    (tmp_path / "short_game.py").write_text(SHORT)
    info = tmp_path / "short_game-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: short-game\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[arena.games]\nshort = short_game:Short\ngone = short_game:Gone\nmodule = short_game\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("short_game", None)
    catalog.find.cache_clear()


def test_an_entry_point_adds_a_game(installed):
    assert "short" in catalog.names()
    assert catalog.find("short")().name == "short"


@pytest.mark.parametrize(
    ("name", "reason"),
    [("gone", "short_game:Gone. failed to load"), ("module", "not a class"), ("shirt", "'short'")],
)
def test_a_bad_entry_point_is_explained(installed, name, reason):
    with pytest.raises(GameError, match=reason):
        catalog.find(name)


def test_a_file_that_never_finishes_loading_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(catalog, "LOAD_SECONDS", 0.3)
    with pytest.raises(GameError, match=r"loop.py has not loaded after 0.3 seconds.* near line 2"):
        catalog.from_source("import time\nwhile True: time.sleep(0.01)\n", "loop.py")
