"""What a bot can reach. Every target is a file, socket or process that the test made."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from arena.referee.match import play_match
from arena.sandbox import detect, janitor
from arena.sandbox.bubblewrap import mounts
from arena.settings.settings import Settings
from tests.matches import kinds, output, play, set_up, take_turns
from tests.processes import bots_under
from tests.scripts import BOTS, sdk_bot

ATTEMPTS = """
import ctypes, json, os, pathlib, socket, threading, time
def works(attempt):
    try:
        return attempt() != -1
    except (OSError, RuntimeError):
        return False
def write(path, size=1):
    return pathlib.Path(path).write_bytes(bytes(size))
def connect(family, address):
    socket.socket(family).connect(address)
"""
OLD_BUBBLEWRAP = """#!/bin/sh
for word; do
    case $word in
        --) break;;
        --bind|--cap-add|--cap-drop|--chdir|--dev|--die-with-parent|--dir|--gid|--hostname) ;;
        --perms|--proc|--remount-ro|--ro-bind|--seccomp|--symlink|--tmpfs|--uid|--version) ;;
        --unshare-cgroup-try|--unshare-ipc|--unshare-net|--unshare-pid) ;;
        --unshare-user|--unshare-uts) ;;
        --*) echo "bwrap: Unknown option $word" >&2; exit 1;;
    esac
done
exec {real} "$@"
"""


@pytest.fixture(params=["installed", "0.6.1"])
def version(request, sandboxed, tmp_path, monkeypatch):
    """The older bubblewrap is the installed one, behind a script that refuses newer options."""
    if request.param == "0.6.1":
        script = tmp_path / "old/bwrap"
        script.parent.mkdir()
        script.write_text(OLD_BUBBLEWRAP.format(real=shutil.which("bwrap")))
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")
        assert detect.choose_sandbox("required", ())[0].active


def successes(tmp_path, attempts, **options):
    """Have a bot try each piece of code. Return, for each leg, the names of those that worked."""
    tries = ", ".join(f"{name!r}: works(lambda: {code})" for name, code in attempts.items())
    result = play(
        tmp_path, sdk_bot(f"print(json.dumps({{{tries}}}))", ATTEMPTS), moves=1, **options
    )
    assert kinds(result) == []
    return [
        {name for name, worked in json.loads(line).items() if worked}
        for line in output(result).splitlines()
    ]


def test_a_bot_reaches_nothing_outside(tmp_path, isolation, monkeypatch):
    monkeypatch.setenv("ORGANISERS_SECRET", "1")
    (tmp_path / "secret").write_text("the seed")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX) as abstract,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        abstract.bind(name := f"\0arena-test-{os.getpid()}")
        abstract.listen()
        attempts = {
            "league": f"open({str(tmp_path / 'secret')!r})",
            "other bots": f"os.listdir({str(tmp_path / 'copies')!r})",
            "other seats": f"os.stat({str(janitor.folder())!r} + '/' + str(MINE + 1))",
            "tests": f"open({__file__!r})",
            "environment": "os.environ.get('ORGANISERS_SECRET', -1)",
            "network": f"connect(socket.AF_INET, {server.getsockname()})",
            "abstract socket": f"connect(socket.AF_UNIX, {name!r})",
            "signal": f"os.kill({bystander.pid}, 0)",
            "trace": f"open('/proc/{bystander.pid}/environ')",
        }
        mine = f"int(os.path.basename(os.environ[{janitor.MARK!r}]))"
        attempts["other seats"] = attempts["other seats"].replace("MINE", mine)
        assert successes(tmp_path, attempts) == [set()]
        # The same attempts work without the sandbox, so they are real ones.
        assert successes(tmp_path, attempts, sandbox="off") == [set(attempts) - {"environment"}]


@pytest.mark.skipif(not find_spec("kaggle_environments"), reason="needs kaggle-environments")
def test_an_agents_own_folder_is_bounded_and_ends_with_the_leg(tmp_path, isolation, version):
    agent = """
import contextlib, os
found = len(os.listdir())
with contextlib.suppress(OSError):
    for number in range(20):
        with open(f"/kaggle_simulations/agent/{number}", "wb") as file:
            file.write(bytes(10 << 20))
print(found, number, os.access("/bot", os.W_OK))
def agent(obs): ...
"""
    spec, host = set_up(tmp_path, agent, take_turns(1), legs=2)
    game = Settings("kaggle:rps", rules={"episodeSteps": 2}).game_spec()
    assert output(play_match(replace(spec, game=game), host)) == "1 6 False\n" * 2


def test_a_bot_writes_only_its_scratch_folder_which_ends_with_the_leg(tmp_path, isolation, version):
    attempts = {
        "remembers": "open(os.environ['TMPDIR'] + '/note')",
        "scratch": "write(os.environ['TMPDIR'] + '/note')",
        "own folder": "write('note')",
        "root": "write('/arena-test-note')",
        "big file": "write('/tmp/big', 65 << 20)",
        "many files": "[write(f'/tmp/part{n}', 20 << 20) for n in range(4)]",
        "shared memory": "write('/dev/shm/note')",
        "much shared memory": "[write(f'/dev/shm/part{n}', 20 << 20) for n in range(4)]",
        "hidden memory": "ctypes.CDLL(None).memfd_create(b'hoard', 0)",
        "namespace": "ctypes.CDLL(None).unshare(0x10000000)",
        "root user": "os.getuid() == 0 or -1",
    }
    assert successes(tmp_path, attempts, legs=2) == [{"scratch", "shared memory"}] * 2


def test_a_bot_inherits_no_descriptors(tmp_path, sandboxed):
    result = play(tmp_path, "import os\nprint(sorted(os.listdir('/proc/self/fd')))\n")
    assert output(result).strip() == "['0', '1', '2', '3']"


def test_a_fork_bomb_is_contained(tmp_path, isolation):
    result = play(tmp_path, BOTS / "forks_for_ever.py", move_time=1, bank=0)
    assert kinds(result) in (["timeout"], ["memory"])
    assert bots_under(janitor.folder()) == []


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_daemon_does_not_outlive_the_leg(tmp_path, sandbox):
    body = "os.fork() or (os.setsid(), os.fork() and os._exit(0), time.sleep(3600))"
    result = play(tmp_path, sdk_bot(body, "import os, time"), moves=1, sandbox=sandbox)
    assert (kinds(result), bots_under(janitor.folder())) == ([], [])


def test_shared_memory_and_children_count_toward_the_limit(tmp_path):
    body = """
for _ in range(4):
    if os.fork() == 0:
        hoard = mmap.mmap(-1, 50 << 20)
        for _ in range(50):
            hoard.write(bytes(1 << 20))
        break
time.sleep(60)
"""
    result = play(tmp_path, sdk_bot(body, "import mmap, os, time"), memory=128 << 20)
    assert kinds(result) == ["memory"]


def test_a_build_is_sandboxed_too(tmp_path, isolation):
    (tmp_path / "secret").write_text("the seed")
    bot = shutil.copytree(BOTS / "raw_stdio", tmp_path / "builder")
    build = f"echo made > made.txt; cat {tmp_path}/secret > stolen.txt || true"
    (bot / "bot.toml").write_text(f'transport = "stdio"\nbuild = "{build}"\n')
    assert kinds(play(tmp_path, bot)) == []
    [built] = (tmp_path / "copies").glob("*.built")
    assert [(built / name).read_text() for name in ("made.txt", "stolen.txt")] == ["made\n", ""]


@pytest.mark.parametrize(
    ("root", "beside_bin", "seen"),
    [
        ("tool", "lib/runtime", ["tool/bin/tool", "tool/lib/runtime"]),
        (".nvm/v20", "lib/runtime", [".nvm/v20/bin/tool", ".nvm/v20/lib/runtime"]),
        (".cargo", "credentials.toml", [".cargo/bin/tool"]),
        (".local", "lib/private", [".local/bin/tool"]),
        ("course", "entries/ada.py", ["course/bin/tool"]),
        (".", "lib/private", ["bin/tool"]),
    ],
)
def test_a_program_in_a_home_folder_is_shown_with_its_installation_and_no_more(
    tmp_path, sandboxed, monkeypatch, root, beside_bin, seen
):
    home = tmp_path / "home"
    program = home / root / "bin/tool"
    for file in (home / "diary", home / root / beside_bin, program):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    program.write_text(f'#!/bin/sh\nfind {home} -type f >&2\nexec {sys.executable} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    bot = shutil.copytree(BOTS / "raw_stdio", tmp_path / "needs tool")
    (bot / "bot.toml").write_text('transport = "stdio"\nrun = "tool bot.py"\n')
    result = play(tmp_path, bot)
    assert kinds(result) == []
    assert sorted(output(result).splitlines()) == [str(home / name) for name in seen]


def test_a_league_inside_a_visible_folder_is_hidden(tmp_path):
    (tmp_path / "league/venv").mkdir(parents=True)
    text = " ".join(mounts((tmp_path / "league",), (tmp_path, tmp_path / "league/venv"), ()))
    steps = (
        f"--ro-bind {tmp_path} ",
        f"--tmpfs {tmp_path}/league",
        f"--ro-bind {tmp_path}/league/",
        f"--remount-ro {tmp_path}/league",
    )
    assert sorted(steps, key=text.index) == list(steps)


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        (".dockerenv", "", "--security-opt systempaths=unconfined"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "sudo sysctl kernel.app"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n", "see docs/sandbox.md"),
    ],
)
def test_the_remedy_fits_the_machine(tmp_path, file, text, words):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(text)
    assert words in detect.remedy(tmp_path)


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'bwrap: not allowed' >&2; exit 1\n"])
def test_without_bubblewrap_auto_warns_once_and_required_refuses(arena, bwrap):
    arena.environment["PATH"] = str(arena.folder / "bin")
    if bwrap:
        arena.write("bin/bwrap", bwrap).chmod(0o755)
    arena.for_two()
    arena.enter("sample:random", "sample:passive")
    refusal = arena("run", "--sandbox", "required", status=1).stderr
    assert ("not allowed" if bwrap else "not installed") in refusal
    assert arena.json("tournaments") == []
    assert arena("run", "--matches", "1").stderr.count("without a sandbox") == 1
    assert arena.json("faults") == []


def test_an_ordinary_user_has_a_sandbox(arena, sandboxed):
    """Root becomes nobody, in a view of the machine where nobody can reach this Python."""
    prefix = []
    if os.geteuid() == 0:
        prefix = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"]
        needed = {Path(sys.base_prefix), Path(sys.prefix), Path(janitor.__file__).parents[2]}
        on_the_way = {folder for path in needed for folder in (path, *path.parents)}
        closed = {folder for folder in on_the_way if not folder.stat().st_mode & stat.S_IXOTH}
        for folder in sorted(closed - needed):
            prefix += ["--tmpfs", str(folder)]
        for path in sorted(path for path in needed if closed.intersection(path.parents)):
            for parent in reversed(path.parents):
                prefix += ["--dir", str(parent)]
            prefix += ["--ro-bind", str(path), str(path)]
        prefix += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all"]
        arena.temporary.chmod(0o777)
    arena.folder = arena.temporary
    arena.write(
        "mine.py",
        sdk_bot(f"assert not os.path.exists({str(arena.folder)!r} + '/mine.py')", "import os"),
    )
    process = arena.start(
        "check", "mine.py", "--sandbox", "required", "--move-time", "5s", prefix=prefix
    )
    out, errors = process.communicate()
    assert process.returncode == 0, out + errors
