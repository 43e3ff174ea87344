"""Each recipe in docs/recipes.md works when it is copied from the page."""

import ast
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import COMMAND, need
from tests.pages import blocks

# A verdict takes about a hundred boards, however wide the margin. One match of short games holds
# them all, so few processes start. No bot can come near these clocks.
ONE_QUICK_MATCH = """
boards = 120
workers = 1
move_time = "5s"
start_time = "60s"

[rules]
hands = 1
"""

WEAK_BOT = "from sample_bots.random import Random, run\nrun(Random, batch=True)\n"
STRONG_BOT = "from sample_bots.steady import Steady, run\nrun(Steady, batch=True)\n"


def file_from_the_page(name):
    """The block of code whose first line is a comment with this file name."""
    code_blocks = blocks("recipes.md", "python") + blocks("recipes.md", "sh")
    [code] = [code for code in code_blocks if code.startswith(f"# {name}\n")]
    return code


def command_from_the_page(beginning):
    """The words of the shell command that begins like this."""
    [command] = [code for code in blocks("recipes.md", "sh") if code.startswith(beginning)]
    return shlex.split(command)


def replace_once(code, old, new):
    assert code.count(old) == 1, old
    return code.replace(old, new)


def run(arena, *command, status=0):
    """Run a program in the league's folder, with `arena` on its PATH, and return its output."""
    # A test that is started by a git hook or a rebase must not act on that repository.
    environment = {
        name: value for name, value in arena.environment.items() if not name.startswith("GIT_")
    }
    environment["GIT_CONFIG_GLOBAL"] = os.devnull
    environment["PATH"] = f"{Path(COMMAND).parent}{os.pathsep}{environment['PATH']}"
    done = subprocess.run(
        command, cwd=arena.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def commit_the_bot(arena):
    run(arena, "git", "add", "mybot")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run(arena, "git", *identity, "commit", "--message", "Change the bot")


def test_checkpoints_make_a_learning_curve(arena):
    pytest.importorskip("pandas")
    arena.write("arena.toml", ONE_QUICK_MATCH)
    arena.write("train.py", file_from_the_page("train.py"))
    arena.write("net/bot.py", file_from_the_page("net/bot.py"))
    curve = replace_once(file_from_the_page("curve.py"), "margin=0.2", "margin=50, seed=1")
    arena.write("curve.py", curve)

    run(arena, sys.executable, "train.py")
    printed = run(arena, sys.executable, "curve.py")

    rows = [line.split() for line in printed.splitlines() if line[0].isdigit()]
    leads = {int(step): float(difference) for step, difference, *_ in rows}
    assert list(leads) == [0, 50, 200]
    assert leads[0] < leads[50] < leads[200]
    assert (arena.folder / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def repository(arena):
    """A git repository with compare.sh, in the league's folder."""
    need("git")
    arena.write("arena.toml", ONE_QUICK_MATCH)
    arena.write("compare.sh", file_from_the_page("compare.sh"))
    run(arena, "git", "init")
    return arena


def test_a_working_copy_that_beats_the_last_commit_passes(repository):
    repository.write("mybot/bot.py", WEAK_BOT)
    commit_the_bot(repository)
    repository.write("mybot/bot.py", STRONG_BOT)

    printed = run(repository, *command_from_the_page("sh compare.sh HEAD "), "--seed", "1")

    assert printed.split()[:2] == ["Verdict", "better"]


def test_a_commit_that_weakens_the_bot_fails_in_ci(repository):
    for code in (STRONG_BOT, WEAK_BOT):
        repository.write("mybot/bot.py", code)
        commit_the_bot(repository)

    command = command_from_the_page("sh compare.sh HEAD~1 ")
    printed = run(repository, *command, "--seed", "1", status=1)

    assert printed.split()[:2] == ["Verdict", "worse"]


def test_a_commit_that_leaves_the_bot_alone_passes_in_ci(repository):
    repository.write("mybot/bot.py", STRONG_BOT)
    commit_the_bot(repository)
    run(repository, "git", "mv", "mybot/bot.py", "mybot/main.py")
    commit_the_bot(repository)

    printed = run(repository, *command_from_the_page("sh compare.sh HEAD~1 "))

    assert printed.split()[:2] == ["Verdict", "equal"]


def test_optuna_tunes_a_parameter(arena):
    pytest.importorskip("optuna")
    arena.write("arena.toml", ONE_QUICK_MATCH)
    code = replace_once(file_from_the_page("tune.py"), "n_trials=20", "n_trials=1")
    arena.write("tune.py", replace_once(code, "margin=0.2", "margin=50"))

    best = ast.literal_eval(run(arena, sys.executable, "tune.py"))

    assert -2 <= best["daring"] <= 2
