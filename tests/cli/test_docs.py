"""The docs' code runs, and their links lead somewhere."""

import ast
import re
import shlex
import subprocess
import sys

import pytest

import arena as package
from tests.pages import DOCS, blocks

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def test_the_tutorial_ends_in_a_won_duel(arena):
    # Many short boards settle it in the fewest hands, and one worker plays none to spare.
    arena.write("arena.toml", 'move_time = "5s"\nboards = 60\nworkers = 1\n[rules]\nhands = 3')
    arena.write("second.py", blocks("tutorial.md", "python")[0])
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        words = shlex.split(line)[1:]
        done = arena(*words, *["--seed", 1] * (words[0] == "duel"))
    assert done.stdout.split()[:2] == ["Verdict", "better"]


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
        assert name in (DOCS / "api.md").read_text()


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
