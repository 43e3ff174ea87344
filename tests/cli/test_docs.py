"""The docs' code runs, and their links lead somewhere."""

import ast
import inspect
import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

import arena as package
from arena.cli.app import app
from arena.settings.settings import DECLARED
from tests.pages import DOCS, blocks

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def test_the_tutorial_wins_a_duel_and_tunes_a_number(arena):
    # Many short boards settle it in the fewest hands, and one worker plays none to spare.
    arena.write("arena.toml", 'move_time = "5s"\nboards = 60\nworkers = 1\n[rules]\nhands = 3')
    arena.write("second.py", blocks("tutorial.md", "python")[0])
    extra, printed = {"duel": ["--seed", 1], "gauntlet": ["--boards", 10, "--margin", 50]}, {}
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        words = shlex.split(line)[1:]
        printed[words[0]] = arena(*words, *extra.get(words[0], ())).stdout
    assert printed["duel"].split()[:2] == ["Verdict", "better"]
    assert printed["gauntlet"].count("steady daring=") == 5 and "best" in printed["gauntlet"]


def test_the_api_example_runs(tmp_path):
    command = [sys.executable, "-c", blocks("api.md", "python")[0]]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.split()[0] for line in printed.stdout.splitlines()] == ["1", "2"]


def test_the_search_example_runs(capsys):
    exec(blocks("racehorse.md", "python")[0].replace("range(20)", "range(2)"), {})
    assert sum(ast.literal_eval(capsys.readouterr().out)) == 0


def test_every_public_name_exists_and_is_documented():
    for name in package.__all__:
        assert getattr(package, name).__name__ == name
        assert re.search(rf"`{name}[`(]", (DOCS / "api.md").read_text()), name


@pytest.mark.parametrize("kind", [package.League, package.Results])
def test_every_method_and_its_arguments_are_documented(kind):
    page = (DOCS / "api.md").read_text().split(f"## {kind.__name__}\n")[1].split("\n## ")[0]
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_"):
            [line] = [it for it in page.splitlines() if re.match(rf"\|[^|]*`{name}\(", it)]
            arguments = set(inspect.signature(method).parameters) - {"self"}
            assert arguments <= set(re.findall(r"\w+", line)), name


def test_every_command_flag_and_setting_is_documented():
    pages = "".join(page.read_text() for page in PAGES)
    for name, command in get_command(app).commands.items():
        assert re.search(rf"`{name}\b", (DOCS / "commands.md").read_text()), name
        for option in command.params:
            flags = [flag for flag in option.opts + option.secondary_opts if flag.startswith("--")]
            documented = option.name in DECLARED or any(flag in pages for flag in flags)
            assert documented or not flags, flags
    for key in DECLARED:
        assert re.search(rf"\| `\[?{key}\]?`", pages), key


def test_help_shows_no_value_after_a_flag(arena):
    assert "bool" not in (arena.read("--help") + arena.read("leaderboard", "--help")).lower()


def test_ci_runs_the_readmes_test_command():
    last = (DOCS.parent / ".ci/run").read_text().splitlines()[-1]
    assert last in PAGES[0].read_text().splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_optuna_example_runs(arena):
    pytest.importorskip("optuna")
    code = blocks("api.md", "python")[1].replace("n_trials=20", "n_trials=1")
    arena.write("tune.py", code.replace("margin=0.2", "margin=1, boards=200, workers=1"))
    printed = subprocess.run(
        [sys.executable, "tune.py"], cwd=arena.folder, capture_output=True, text=True
    )
    assert -2 <= ast.literal_eval(printed.stdout)["daring"] <= 2, printed.stderr
