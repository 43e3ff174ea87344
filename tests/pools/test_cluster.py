"""The same tournaments on a real Dask scheduler and workers."""

import os
import shutil
import socket
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePath

import pytest

import arena as package
from arena.errors import ArenaError
from arena.pools.pool import feed
from tests.clusters import Cluster
from tests.conftest import need
from tests.matches import kinds, output, set_up, take_turns
from tests.processes import bots_of, bots_under, wait_for
from tests.scripts import IMPATIENT, sdk_bot

pytest.importorskip("distributed")

RUN = ("run", "--matches", 4, "--seed", 4)
NOISY = "print(open('built').read()); time.sleep(0.03)\nif turn.view['left'] < 3: return 'oops'"


@pytest.fixture
def league(arena):
    arena.for_two(4)
    arena.write("noisy/bot.toml", 'build = "echo by the build > built"')
    arena.write("noisy/bot.py", sdk_bot(NOISY, "import time"))
    arena.enter("noisy", "sample:random")
    return arena


@pytest.fixture
def cluster(league, tmp_path):
    with Cluster(tmp_path, league.environment) as cluster:
        yield cluster


def outcome(arena):
    results = arena.league.results()
    return list(results.export()), results.faults(), results.logs("noisy"), results.leaderboard()


def test_workers_join_and_die_and_the_results_are_those_of_a_local_run(league, cluster):
    first = cluster.add_worker()
    league.gate.touch()
    run = league.start(*RUN, "--cluster", cluster.address)
    wait_for(lambda: league.matches_done() and bots_of(first))
    first.kill()
    league.gate.unlink()
    cluster.add_worker()
    errors = run.communicate()[1]
    assert run.returncode == 0 and "Traceback" not in errors, errors
    remote = outcome(league)
    assert "by the build" in remote[2][0].output and len(remote[1]) == 8
    league(*RUN)
    assert outcome(league) == remote
    duel = ("duel", "sample:random", "sample:passive", "--boards", 50, "--cluster", cluster.address)
    assert league.json(*duel)["verdict"] == "better"


# The game is loaded by the Dask worker too, which can then pickle a Path only for its referee.
NO_PATHS = """
if "dask" in sys.orig_argv:
    from multiprocessing.reduction import register
    from pathlib import PosixPath
    PosixPath.__reduce_ex__ = None
    register(PosixPath, lambda path: (PosixPath, (str(path),)))
"""


def test_bots_join_and_copies_are_mended_and_no_path_is_sent(
    league, cluster, tmp_path, monkeypatch
):
    from arena.pools.cluster import ClusterPool
    from arena.pools.remote import Needs

    monkeypatch.setattr(PurePath, "__reduce_ex__", None)
    cluster.add_worker()
    tool = league.write("bin/rare-tool", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}:{os.environ['PATH']}")
    spec, host = set_up(tmp_path, sdk_bot("print('late')"), take_turns(1) + NO_PATHS)
    [copies] = host.copies
    late, known = spec.bots
    sent = []

    def contents(digest):
        sent.append(digest)
        return copies.contents(digest)

    needs = Needs(spec.game, (known,), "auto", 1)
    pool = ClusterPool(cluster.address, needs, contents, lambda digest: not host.problem(digest))

    def play(spec):
        [(_, result)] = feed(pool, [(0, spec)], deadline=time.time() + 90)
        return result

    with closing(pool):
        assert (output(play(spec)), sent) == ("late\n", [known, late])
        [on_worker] = league.temporary.glob(f"arena-*/bots/{late}/bot.py")
        on_worker.write_text("1/0")
        assert (output(play(spec)), sent) == ("late\n", [known, late, late])

        tracemalloc.start()
        heavy = copies.put([("bot.py", sdk_bot("pass").encode()), ("weights", bytes(900_000))])
        assert kinds(play(replace(spec, bots=(heavy, known)))) == []
        largest = max(trace.size for trace in tracemalloc.take_snapshot().traces)
        tracemalloc.stop()
        assert largest < 900_000, "the runner still holds the bot that it sent"

        broken = copies.put([("bot.toml", b'build = "false"'), ("bot.py", b"")])
        assert kinds(play(replace(spec, bots=(broken, known)))) == ["start"]

        rare = [("bot.toml", b'run = "rare-tool bot.py"'), ("bot.py", sdk_bot("pass").encode())]
        needs_tool = replace(spec, bots=(copies.put(rare), known))
        assert "no worker can play it" in play(needs_tool).reason

        loop = IMPATIENT + "Turns.apply = lambda *_: time.sleep(600)"
        stuck = replace(spec, game=replace(spec.game, source=spec.game.source + loop))
        assert "turns.py is stuck" in play(stuck).reason

        other = cluster.add_worker(PATH=os.environ["PATH"])
        wait_for(lambda: pool.wait(0.1) or len(pool._workers) == 2)
        assert kinds(play(needs_tool)) == []
        other.kill()

        on_worker.unlink()
        (copies.source(late) / "bot.py").write_text("1/0")
        with pytest.raises(ArenaError, match="copy of a bot"):
            play(spec)


def test_a_lost_scheduler_is_an_error_and_resume_carries_on_locally(league, cluster):
    cluster.add_worker()
    league.gate.touch()
    run = league.start(*RUN, "--cluster", cluster.address)
    wait_for(league.matches_done)
    cluster.scheduler.kill()
    errors = run.communicate()[1]
    assert run.returncode == 1 and "is lost" in errors and "Traceback" not in errors, errors
    league.gate.unlink()
    league("resume")
    assert (league.matches_done(), league.json("status")["matches_void"]) == (4, 0)


def test_no_bot_runs_on_once_the_runner_is_killed(league, cluster):
    worker = cluster.add_worker()
    league.write("slow.py", sdk_bot("time.sleep(3600)", "import time"))
    run = league.start(
        "duel", "slow.py", "slow.py", "--move-time", "1h", "--cluster", cluster.address
    )
    wait_for(lambda: bots_of(worker))
    run.kill()
    wait_for(lambda: not bots_under(league.temporary))
    assert worker.poll() is None


def test_unfit_workers_are_named_and_not_used(league, cluster, tmp_path, sandboxed):
    other = shutil.copytree(Path(package.__file__).parent, tmp_path / "other/arena")
    (other / "text.py").write_text((other / "text.py").read_text() + "# Another release.\n")
    cluster.add_worker(PYTHONPATH=str(other.parent))
    cluster.add_worker(PATH="/nowhere")
    run = league.start("run", "--matches", 1, "--sandbox", "required", "--cluster", cluster.address)
    warnings = "".join(islice((line for line in run.stderr if "Warning" in line), 2))
    assert warnings.count("Worker tcp://127.0.0.1:") == 2
    assert "It has version" in warnings and "bubblewrap is not installed" in warnings
    assert "can be used" in run.communicate()[1]
    assert (run.returncode, league.matches_done()) == (1, 0)


def test_an_unreachable_scheduler_is_an_error_and_starts_no_tournament(league):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be reached" in league("run", "--cluster", address, status=1).stderr
    assert league.json("tournaments") == []


def test_dasks_tls_settings_are_honoured(league, tmp_path):
    need("openssl")
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=arena-test"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], capture_output=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    secure = {f"{prefix}TLS__CA_FILE": certificate, f"{prefix}REQUIRE_ENCRYPTION": "True"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        secure |= {f"{prefix}TLS__{role}__KEY": key, f"{prefix}TLS__{role}__CERT": certificate}
    with Cluster(tmp_path, league.environment | secure, "tls") as cluster:
        cluster.add_worker()
        league("run", "--matches", 1, "--cluster", cluster.address, env=league.environment | secure)
    assert league.matches_done() == 1
