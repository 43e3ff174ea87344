"""The fixtures that all tests share: above all `arena`, the installed command."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from arena import League
from arena.cli.app import app
from arena.sandbox.detect import choose_sandbox
from tests.matches import take_turns
from tests.processes import bots_under, wait_for
from tests.seeds import seeds
from tests.tracebacks import assert_no_arena_traceback

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

COMMAND = str(Path(sysconfig.get_path("scripts"), "arena"))
PLAYING = ("run", "resume", "duel", "gauntlet", "demo", "submit")
"""The commands that start processes, and so cannot be run inside the test's own."""
QUICK = 'boards = 1\nmove_time = "5s"\nstart_time = "60s"\n'
# The tests start hundreds of interpreters, which would each compile the arena again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts `pytest &` with SIGINT ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Arena:
    """The installed command, in a league of its own."""

    def __init__(self, folder, temporary):
        self.folder = folder
        self.temporary = temporary
        self.gate = temporary / "gate"
        """While this file exists, a run of the game of `for_two` stalls in its second match."""
        self.environment = {
            **os.environ,
            "TMPDIR": str(temporary),
            "ARENA_TEST_GATE": str(self.gate),
        }
        self.started = []

    def __call__(self, *arguments, status=0, typed="", **options):
        """Run a command to its end, with `typed` as its input, and check its exit status."""
        done = subprocess.run(
            [COMMAND, *seeds.add_to(arguments)],
            **{"cwd": self.folder, "env": self.environment, **options},
            input=typed,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert_no_arena_traceback(done.stderr)
        assert "Exception ignored" not in done.stderr
        return done

    def start(self, *arguments, prefix=()):
        """Start a command. As the test ends, it is killed and checked for tracebacks.

        The check misses only what the test has read straight from the process's `stderr`.
        """
        process = subprocess.Popen(
            [*prefix, COMMAND, *seeds.add_to(arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        self.started.append(process)
        return process

    def read(self, *arguments):
        """What a command that only reads prints, without the cost of a new interpreter."""
        arguments = ["-C", str(self.folder), *map(str, arguments)]
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    def json(self, command, *arguments):
        arguments = (command, *arguments, "--format", "json")
        return json.loads(self(*arguments).stdout if command in PLAYING else self.read(*arguments))

    def export(self, *arguments):
        return [json.loads(line) for line in self.read("export", *arguments).splitlines()]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def for_two(self, moves=3):
        """Switch to a game whose match starts 4 processes, where Racehorse's starts 25."""
        self.write("game.py", take_turns(moves))
        self.write("arena.toml", QUICK + 'game = "game.py"')

    def enter(self, *bots):
        """Like `submit --no-check`, without the cost of a command."""
        assert not any(submission.error for submission in self.league.submit(*bots, check=False))

    @property
    def league(self):
        return League(self.folder)

    def matches_done(self):
        return sum(status.matches_done for status in self.league.tournaments())

    def leaves_nothing(self):
        """Wait until no bot and no temporary folder of its commands is left."""
        wait_for(
            lambda: not bots_under(self.temporary) and not list(self.temporary.glob("arena-*"))
        )


def make_arena(folder, fresh=True):
    """Yield an Arena, and then check that its commands ended cleanly.

    A `fresh` one gets short games, and clocks so generous that only a test of them runs out.
    """
    with tempfile.TemporaryDirectory() as temporary:
        arena = Arena(folder, Path(temporary).resolve())
        if fresh:
            arena.write("arena.toml", QUICK + "[rules]\nhands = 2\n")
        yield arena
        errors = []
        for process in arena.started:
            process.kill()
            _, its_errors = process.communicate()  # With all that an earlier call has returned.
            errors.append(its_errors or "")
        arena.leaves_nothing()
        for text in errors:
            assert_no_arena_traceback(text)


@pytest.fixture(scope="session", autouse=True)
def _seeded_api():
    with pytest.MonkeyPatch.context() as patch:
        for module in ("api.league", "server.contest", "server.private_tests.preparation"):
            patch.setattr(f"arena.{module}.choose_seed", seeds.choose)
        yield


@pytest.fixture(autouse=True)
def _same_seeds():
    """Give each test, and each shared fixture, the same seeds in any order of tests."""
    seeds.restart("test")
    yield
    seeds.restart("fixtures")


@pytest.fixture
def arena(tmp_path):
    yield from make_arena(tmp_path / "league")


@pytest.fixture(scope="module")
def shared_arena(tmp_path_factory):
    yield from make_arena(tmp_path_factory.mktemp("league"))


@pytest.fixture(scope="session")
def sandboxed():
    """Skip the test where the sandbox does not work."""
    if warning := choose_sandbox("auto", ())[1]:
        pytest.skip(warning)


def need(*programs):
    """Skip the test unless these programs are installed."""
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"not installed: {', '.join(missing)}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("ARENA_TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"skipped, which CI forbids: {report.longrepr}"
    return report
