"""A rolling tournament follows the league. Matches are stand-ins, but for the last tests."""

import os
import signal

import pytest

from arena import InputError
from arena.api import setup
from arena.model.faults import FaultKind, FaultRecord
from arena.model.match import LegOutput, MatchResult, Played
from arena.pools.pool import Failure
from arena.scheduling.rolling import RollingPlan
from tests.leagues import InstantPool
from tests.processes import bots_of, wait_for
from tests.scripts import sdk_bot


class Contest:
    """A league whose bots are as strong as their parameter says."""

    def __init__(self, arena, monkeypatch):
        self.arena = arena
        self.league = arena.league
        self.tables = []
        """The strengths of the bots in each match so far."""
        self.events = {}
        """What to call during the nth match. Anything that it returns is the match's outcome."""
        arena.for_two()
        arena.write("bot.py", sdk_bot("pass"))
        monkeypatch.setattr(
            setup, "LocalPool", lambda *_, **options: InstantPool(self.play, size=1)
        )

    def submit(self, name, strength):
        self.league.submit("bot.py", name=name, params={"strength": strength}, check=False)

    def play(self, spec):
        strengths = [params["strength"] for params in spec.params]
        self.tables.append(strengths)
        if outcome := self.events.pop(len(self.tables), lambda: None)():
            return outcome
        games = (Played(0, 0, (0, 1), tuple(strengths), (len(self.tables),)),)
        faults = (FaultRecord(0, 0, 0, FaultKind.ILLEGAL, str(strengths[0]), "", False, 1),)
        logs = tuple(
            LegOutput(position, 0, b"%d" % strength) for position, strength in enumerate(strengths)
        )
        return MatchResult(games, faults, logs, ({}, {}), ({}, {}))


@pytest.fixture
def contest(arena, monkeypatch):
    contest = Contest(arena, monkeypatch)
    for strength, name in enumerate("abcd"):
        contest.submit(name, strength)
    return contest


def test_it_stops_when_nobody_is_provisional_and_a_new_version_plays_first(contest):
    results = contest.league.run(rolling=True)
    assert [(row.bot, row.matches) for row in results.leaderboard()] == [(n, 10) for n in "dcba"]
    assert results.status().state == "finished"
    before = list(results.seats())
    contest.submit("a", 9)
    contest.league.resume(matches=3)
    assert [(r.version, r.provisional) for r in results.leaderboard() if r.bot == "a"] == [
        (2, True)
    ]
    assert "a@2 (provisional)" in contest.arena.read("leaderboard")
    assert results.status().state == "unfinished"
    contest.league.resume()
    assert list(results.seats())[: len(before)] == before
    assert sum(9 in table for table in contest.tables[20:]) == 10 > len(contest.tables[20:]) / 2
    assert not any(0 in table for table in contest.tables[20:])
    assert (results.leaderboard()[0].bot, results.leaderboard()[0].version) == ("a", 2)
    rows = contest.arena.json("leaderboard", "--all-versions")
    assert [(r["version"], r["current"]) for r in rows if r["bot"] == "a"] == [
        (2, True),
        (1, False),
    ]
    assert {meeting.bot for meeting in results.versus()} == set("abcd")
    for version, strength in (("a", "9"), ("a@1", "0")):
        assert {log.output for log in results.logs(version)} == {strength}
        assert {fault.detail for fault in results.faults(version)} <= {strength}


def test_changes_to_the_league_are_noticed_within_a_match(contest):
    contest.events = {
        4: lambda: contest.submit("e", 4),
        8: lambda: contest.league.retire("a") and None,
        12: lambda: contest.league.disqualify("b") and None,
        14: lambda: contest.league.rename("c", "see") and None,
    }
    results = contest.league.run(rolling=True)
    assert 4 in contest.tables[4]
    assert not any(0 in table for table in contest.tables[8:])
    assert not any(1 in table for table in contest.tables[12:])
    assert [row.bot for row in results.leaderboard()] == ["e", "d", "see"]
    assert {row.bot for row in results.leaderboard(all_versions=True)} == {"a", "see", "d", "e"}


def test_with_a_deadline_it_waits_for_bots(arena, monkeypatch):
    contest = Contest(arena, monkeypatch)
    pulses = []

    def progress(so_far):
        pulses.append(so_far.matches_done)
        if len(pulses) in (2, 4):
            contest.submit(f"bot {len(pulses)}", len(pulses))
        if so_far.matches_done == 25:
            raise KeyboardInterrupt

    with pytest.raises(InputError, match="at least two"):
        contest.league.run(rolling=True)
    with pytest.raises(KeyboardInterrupt):
        contest.league.run(rolling=True, duration="1h", progress=progress)
    assert pulses[:4] == [0] * 4 and arena.json("leaderboard")[0]["matches"] == 25


def test_a_void_match_does_not_count_and_resume_plays_it_again(contest):
    contest.events = {3: lambda: Failure("x"), 4: lambda: Failure("x")}
    results = contest.league.run(rolling=True)
    assert list(results.voids()) == [3] and min(row.matches for row in results.leaderboard()) == 10
    contest.league.resume()
    assert (results.voids(), contest.tables[-1]) == ({}, contest.tables[2])


def test_a_disqualified_bots_void_match_is_not_played_again(contest):
    contest.events = {3: lambda: Failure("x"), 4: lambda: Failure("x")}
    results = contest.league.run(rolling=True)
    voider = contest.tables[2][0]
    contest.league.disqualify("abcd"[voider])
    played_before = len(contest.tables)
    contest.league.resume(matches=2)
    assert [voider in table for table in contest.tables[played_before:]] == [False, False]
    assert list(results.voids()) == [3]


def test_the_newest_faults_are_kept_and_all_are_counted(contest, monkeypatch):
    monkeypatch.setattr(RollingPlan, "faults_kept", 2)
    results = contest.league.run(rolling=True)
    assert sum(row.faults for row in results.leaderboard()) == 20 > len(results.faults())
    assert results.faults()[-1].match == 20


def test_a_damaged_copy_sits_out_and_the_others_play_on(contest, caplog):
    contest.arena.write("other.py", sdk_bot("pass # other"))
    contest.league.submit("other.py", params={"strength": 5}, check=False)
    contest.events = {4: next(contest.arena.folder.glob(".arena/bots/*/other.py")).unlink}
    assert len(contest.league.run(rolling=True).leaderboard()) == 4
    assert caplog.text.count("other cannot be played") == 1


def test_a_killed_run_loses_no_result_and_counts_none_twice(arena):
    arena.for_two()
    arena.enter("sample:random", "sample:passive")
    arena.gate.touch()
    run = arena.start("run", "--rolling", "--workers", 2)
    wait_for(lambda: arena.matches_done() and bots_of(run))
    before = arena.export()
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    arena.gate.unlink()
    assert arena.json("status")["matches_planned"] > arena.matches_done()
    assert [row["matches"] for row in arena.json("resume")] == [10, 10]
    games = arena.export()
    assert [game["match"] for game in games] == sorted([*range(1, 11)] * 2)
    assert all(game in games for game in before)
