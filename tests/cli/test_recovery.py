"""Whatever ends a run, nothing finished is lost and `resume` gives the same export."""

import os
import resource
import signal
import time

import psutil
import pytest

from arena.api import setup
from tests.leagues import InstantPool
from tests.matches import take_turns
from tests.processes import bots_of, wait_for, workers_of
from tests.scripts import sdk_bot

MATCHES = 4
RUN = ("run", "--matches", MATCHES, "--seed", 3, "--workers", 2)
# Its children must not outlive the run either.
PARENT = sdk_bot(
    "time.sleep(0.03); return self.rng.choice(turn.legal)",
    "import os, time\nif os.fork() == 0:\n    os.closerange(0, 3), os.setsid(), time.sleep(3600)",
)


def enter(arena):
    arena.for_two(4)
    arena.write("parent.py", PARENT)
    arena.enter("parent.py", "sample:random")


@pytest.fixture(scope="module")
def uninterrupted(shared_arena):
    enter(shared_arena)
    shared_arena(*RUN)
    return outcome(shared_arena)


def outcome(arena):
    results = arena.league.results()
    return list(results.export()), results.leaderboard()


def under_way(arena, *flags, **options):
    enter(arena)
    arena.gate.touch()
    run = arena.start(*RUN, *flags, **options)
    wait_for(lambda: arena.matches_done() and bots_of(run))
    return run


@pytest.mark.parametrize(
    ("send", "number", "sandbox", "status"),
    [
        (os.kill, signal.SIGKILL, "auto", -9),
        (os.killpg, signal.SIGKILL, "off", -9),
        (os.killpg, signal.SIGINT, "auto", 130),
        (os.kill, signal.SIGTERM, "off", 130),
    ],
)
def test_a_stopped_run_resumes_exactly(arena, uninterrupted, send, number, sandbox, status):
    run = under_way(arena, "--sandbox", sandbox)
    stored = arena.matches_done()
    send(run.pid, number)
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == status
    arena.leaves_nothing()
    arena.gate.unlink()
    assert arena.matches_done() >= stored
    arena("resume")
    assert outcome(arena) == uninterrupted


def test_a_dead_worker_is_replaced(arena, uninterrupted):
    run = under_way(arena)
    for worker in workers_of(run):
        worker.kill()
    arena.gate.unlink()
    assert "will be played again" in run.communicate()[1]
    assert run.returncode == 0
    assert outcome(arena) == uninterrupted


def test_a_full_disk_stops_the_run_cleanly(arena, uninterrupted):
    run = under_way(arena)
    psutil.Process(run.pid).rlimit(resource.RLIMIT_FSIZE, (1, 1))  # Its writes now fail.
    arena.gate.unlink()
    errors = run.communicate()[1]
    assert run.returncode == 1 and "disk is full" in errors and "Traceback" not in errors
    arena("resume")
    assert outcome(arena) == uninterrupted


def test_other_commands_work_during_a_run_but_a_second_run_does_not(arena):
    enter(arena)
    run = arena.start("run", "--matches", 10_000, "--workers", 1)
    wait_for(arena.matches_done)
    assert "already running" in arena("run", status=1).stderr
    assert arena.json("status")["state"] == "running"
    arena("submit", "sample:passive", "--no-check")
    watch = arena.start("leaderboard", "--watch")
    assert "Rating" in watch.stdout.readline()
    run.kill()
    assert "parent" in watch.communicate()[0] and watch.returncode == 0
    assert "Tournament 1 is unfinished" in arena("run", "--matches", 1).stderr


def test_closing_the_terminal_under_nohup_does_not_end_it(arena, uninterrupted):
    run = under_way(arena, prefix=["nohup"])
    os.killpg(run.pid, signal.SIGHUP)
    arena.gate.unlink()
    assert run.wait() == 0
    assert outcome(arena) == uninterrupted


def test_stopping_the_arena_costs_no_bot_anything(arena, uninterrupted):
    enter(arena)
    run = arena.start(*RUN, "--move-time", "1s", "--bank", "0")
    wait_for(arena.matches_done)
    os.killpg(run.pid, signal.SIGSTOP)
    time.sleep(1.5)
    os.killpg(run.pid, signal.SIGCONT)
    assert run.wait() == 0
    assert outcome(arena) == uninterrupted


def test_a_match_that_the_game_fails_twice_is_void_and_shown(arena):
    enter(arena)
    failing = "        assert self.left > 1 or 'worker' not in str(__import__('sys').orig_argv)\n"
    arena.write(
        "game.py",
        take_turns(4).replace("        self.left -= 1\n", failing + "        self.left -= 1\n"),
    )
    errors = arena("run", "--matches", 1, status=1).stderr
    assert errors.count("will be played again") == errors.count("Match 1 is void") == 1
    assert "AssertionError" in arena("status").stderr
    assert arena.json("status")["matches_void"] == 1
    assert (arena.json("faults"), arena.export()) == ([], [])
    assert [row["boards"] for row in arena.json("leaderboard")] == [0, 0]


def test_renaming_the_league_stops_the_run_and_loses_nothing(arena, uninterrupted):
    run = under_way(arena)
    moved = arena.folder.rename(arena.folder.with_name("elsewhere"))
    arena.gate.unlink()
    errors = run.communicate()[1]
    assert run.returncode == 1 and "Traceback" not in errors
    moved.rename(arena.folder)
    assert arena.json("status")["matches_void"] == 0
    arena("resume")
    assert outcome(arena) == uninterrupted


def test_resume_keeps_the_cores_and_workers_of_the_run(arena, monkeypatch):
    enter(arena)
    pools = []
    monkeypatch.setattr(
        setup, "LocalPool", lambda host, n, *_: pools.append((host(), n)) or InstantPool(None)
    )
    arena.league.run(duration=1e-9, cores=2, workers=3)
    arena.league.resume(duration=1e-9)
    arena.league.resume(duration=1e-9, cores=1)
    assert [(host.cores, workers) for host, workers in pools] == [(2, 3), (2, 3), (1, 3)]
