"""duel and gauntlet."""

import csv
import json
from dataclasses import replace

import pytest

from arena import Duel, InputError, League
from arena.model.faults import FaultKind, FaultRecord
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import Goal
from arena.store.tournament import add_tournament
from tests.leagues import new_tournament, replayable_match, spec_of
from tests.matches import take_turns
from tests.scripts import sdk_bot

# Each game's payoffs get the same random amount added, so no two games are alike.
LUCKY = (
    take_turns(3).replace("Turns(3)", "lucky(Turns(3), chance.random())")
    + """
def lucky(state, luck):
    state.sums = [luck, luck]
    return state
"""
)
TUNED = """from protocol import Bot, run
class Tuned(Bot):
    keen = 0.0
    def act(self, turn):
        return int(self.rng.random() < self.keen)
run(Tuned)
"""


@pytest.fixture
def bots(arena):
    arena.for_two()
    arena.write("game.py", LUCKY)
    for name, body in (("high", "return 1"), ("low", "return 0"), ("quits", "raise SystemExit(9)")):
        arena.write(f"{name}.py", sdk_bot(body))
    arena.write("tuned.py", TUNED)
    return arena


@pytest.fixture
def duel(bots):
    def duel(*arguments, status=0):
        done = bots("duel", "--boards", 50, *arguments, "--format", "json", status=status)
        return json.loads(done.stdout), done.stderr

    return duel


def test_a_duel_needs_no_league_and_serves_as_a_check(arena, duel):
    result, _ = duel("high.py", "low.py", "--require", "better")
    assert (result["verdict"], result["difference"]) == ("better", pytest.approx(3))
    assert 0 < result["low"] <= 3 <= result["high"]
    assert (result["field"], result["void"]) == ([], 0)
    assert duel("low.py", "high.py", "--require", "not-worse", status=1)[0]["verdict"] == "worse"
    assert not (arena.folder / ".arena").exists()


def test_a_duel_plays_on_for_a_narrower_interval_if_asked(duel):
    assert duel("high.py", "low.py", "--min-boards", 150)[0]["boards"] == 150


def test_the_matches_of_quick_bots_grow(duel):
    result, _ = duel("high.py", "low.py", "--min-boards", 100, "--boards", 10, "--workers", 1)
    assert result["boards"] in (10 + 50 + 50, 100)  # Unless the machine slowed them.


def test_matches_in_process_grow_less(duel):
    flags = ("--min-boards", 36, "--boards", 5, "--workers", 1, "--in-process")
    assert duel("high.py", "low.py", *flags)[0]["boards"] == 5 + 15 + 15 + 15


def test_random_bots_get_the_same_luck(arena, duel):
    for name in ("one", "another"):
        arena.write(f"{name}.py", sdk_bot(f"return self.rng.randrange(2)  # {name}"))
    flags = ("--field", "sample:random", "--margin", 0.5, "--require", "not-worse")
    result, _ = duel("one.py", "another.py", *flags)
    assert (result["verdict"], result["difference"], result["same_code"]) == ("equal", 0, False)


def test_the_same_code_under_another_name_is_equal_after_one_match(arena, duel):
    arena.for_two()  # Its games repeat, and that does not matter.
    arena.write("renamed/main.py", sdk_bot("return 1"))
    result, errors = duel("high.py", "renamed", "--margin", 1e-6, "--require", "not-worse")
    figures = [result[key] for key in ("verdict", "difference", "low", "high", "boards")]
    assert figures == ["equal", 0, 0, 0, 50]
    assert "same files" in errors and "--opening" not in errors


def test_the_same_code_still_plays_its_least_boards(duel):
    result, _ = duel("high.py", "high.py", "--min-boards", 100, "--field", "high.py")
    assert (result["verdict"], result["boards"]) == ("equal", 100)
    assert result["field"] == ["high.py (field)"]


def test_a_broken_bot_is_not_equal_to_itself(duel):
    result, _ = duel("quits.py", "quits.py", "--require", "not-worse", status=1)
    assert (result["verdict"], result["difference"]) == ("undecided", None)


def test_only_the_same_parameters_make_a_candidate_equal_at_once(bots):
    bots.write("mine/other.py", TUNED)
    bots.write("mine/bot.toml", "[params]\nkeen = 0.5")
    flags = ("--param", "keen=0.5,0.501", "--baseline", "mine", "--for", "1ms")
    rows = bots.json("gauntlet", "tuned.py", *flags)
    assert [(row["params"]["keen"], row["verdict"]) for row in rows] == [
        (0.5, "equal"),
        (0.501, "undecided"),
    ]


def test_a_duel_is_undecided_when_time_runs_out(duel):
    result, _ = duel("high.py", "low.py", "--for", "1ms")
    assert (result["verdict"], result["difference"], result["boards"]) == ("undecided", None, 0)


def test_a_forfeit_ends_a_duel_and_meets_no_requirement(duel):
    result, errors = duel("high.py", "quits.py", "--require", "better", status=1)
    assert "B (quits.py) forfeited (crash)" in errors and "exit status 9" in result["forfeit"]


def test_one_game_repeated_never_makes_two_bots_equal(arena, duel):
    arena.for_two()
    arena.write("edited.py", sdk_bot("return 2 - 1"))
    result, errors = duel("high.py", "edited.py", "--margin", 5, "--require", "not-worse", status=1)
    assert (result["verdict"], result["low"], result["boards"]) == ("undecided", None, 50)
    assert "--opening" in errors


def test_void_matches_are_counted_and_shown(arena, duel):
    fails_twice = """
def lucky(state, luck, plain=lucky):
    if "pools.worker" in str(sys.orig_argv):
        with open(os.environ["ARENA_TEST_GATE"] + ".failures", "ab") as failures:
            if failures.tell() < 2:
                failures.write(b".")
                raise ValueError
    return plain(state, luck)
"""
    arena.write("game.py", LUCKY + fails_twice)
    result, errors = duel("high.py", "low.py", "--workers", 1)
    assert (result["verdict"], result["void"]) == ("better", 1) and "not counted: 1 match" in errors


def test_a_requirement_is_read_as_meant_or_refused():
    equal = Duel("equal", 0, -0.01, 0.01, 100, "hand", 0.05)
    assert [equal.meets(word) for word in ("Better", "Not worse", "not_worse")] == [
        False,
        True,
        True,
    ]
    with pytest.raises(InputError, match="Did you mean 'better'"):
        equal.meets("beter")


def test_a_gauntlet_grades_the_league_and_is_stored_but_is_not_its_tournament(bots):
    bots.write("class.csv", "Name,ID\nhigh,7\n")
    bots.enter("high.py", "low.py", "quits.py")
    bots.league.authors("class.csv")
    flags = ("--baseline", "sample:random", "--field", "low", "--boards", 50, "--seed", 1)
    sheet = bots("gauntlet", *flags, "--workers", 1, "--format", "csv").stdout
    assert [
        (row["bot"], row["verdict"], row["id"], row["forfeits"])
        for row in csv.DictReader(sheet.splitlines())
    ] == [("high", "better", "7", "0"), ("low", "worse", "", "0"), ("quits", "worse", "", "1")]
    assert bots.read("leaderboard", "--tournament", 1, "--format", "csv") == sheet
    assert bots.json("status", "--tournament", 1)["matches_done"] <= 5  # One round, and one ahead.
    assert [fault["bot"] for fault in bots.json("faults", "--tournament", 1)] == ["quits"]
    assert "crashed again" in bots("debug", "quits", "--tournament", 1).stdout
    luck = {}
    for game in bots.export("--tournament", 1):
        luck.setdefault((game["leg"], game["board"]), set()).add(round(game["payoffs"][0] % 1, 9))
    assert {len(amounts) for amounts in luck.values()} == {1}
    for command in ("leaderboard", "resume"):
        assert "--tournament 1" in bots(command, status=2).stderr


def test_a_baseline_that_forfeits_passes_nobody(bots):
    done = bots("gauntlet", "high.py", "--baseline", "quits.py", "--format", "json", status=1)
    assert json.loads(done.stdout)[0]["verdict"] == "undecided"
    assert "The baseline forfeited" in done.stderr


def test_the_best_of_a_grid_is_found_and_a_gauntlet_resumes(bots):
    bots.enter("low.py")
    flags = ("--param", "keen=0,0.5,1", "--best", "--field", "low", "--field", "high.py")
    started = bots("gauntlet", "tuned.py", *flags, "--boards", 50, "--for", "1ms")
    assert "stopped before all was decided" in started.stderr
    done = bots("resume", "--tournament", 1, "--format", "json")
    rows = json.loads(done.stdout)
    assert [(row["params"], row["verdict"]) for row in rows] == [
        ({"keen": 1}, "best"),
        ({"keen": 0.5}, "worse"),
        ({"keen": 0}, "worse"),
    ]
    assert "One candidate is left" in done.stderr
    for rival, lead in rows[0]["against"].items():
        assert lead in (None, pytest.approx(3 if rival == "low" else 0))
    assert bots.json("status", "--tournament", 1)["state"] == "finished"


@pytest.mark.parametrize("question", [["--best"], ["--baseline", "high"]])
def test_a_gauntlet_is_not_measured_from_a_disqualified_bot(bots, question):
    bots.write("half.py", sdk_bot("return self.rng.randrange(2)"))
    bots.enter("high.py", "half.py", "low.py")
    before = bots.json("gauntlet", *question, "--field", "low", "--boards", 50)

    bots.league.rename("high", "cheat")
    bots.league.disqualify("cheat")
    result = bots.league.results(1).gauntlet()
    assert [(row.bot, row.verdict) for row in result.candidates] == [
        ("half", "best"),
        ("low", "worse"),
    ]
    assert result.baseline is None and result.candidates[0].difference == 0
    assert result.candidates[1].difference == pytest.approx(-1.5, abs=0.5)

    bots.league.disqualify("cheat", undo=True)
    bots.league.rename("cheat", "high")
    assert bots.json("leaderboard", "--tournament", 1) == before


def test_a_best_that_a_disqualification_leaves_unproven_says_so_and_can_be_played_on(bots):
    bots.write("seldom.py", sdk_bot("return int(self.rng.random() < 0.1)"))
    bots.enter("high.py", "seldom.py", "low.py")
    flags = ("--best", "--field", "low", "--boards", 20, "--workers", 1, "--seed", 1)
    before = bots.json("gauntlet", *flags)

    bots.league.disqualify("high")
    shown = bots("leaderboard", "--tournament", 1, "--format", "json")
    assert [row["verdict"] for row in json.loads(shown.stdout)] == ["best", "undecided"]
    assert "more play" in shown.stderr and "arena resume --tournament 1" in shown.stderr
    rows = bots.json("resume", "--tournament", 1)
    assert [(row["bot"], row["verdict"]) for row in rows] == [("seldom", "best"), ("low", "worse")]
    assert bots.league.results(1).gauntlet().ending == "one left"

    bots.league.disqualify("high", undo=True)
    assert bots.json("leaderboard", "--tournament", 1) == before


def test_parameters_are_part_of_a_version(bots):
    bots.write("mine/bot.py", TUNED)
    bots.write("mine/bot.toml", "[params]\nkeen = 1")
    league = bots.league
    tries = [None, {"keen": 1}, {"keen": True}]
    versions = [league.submit("mine", params=params, check=False)[0].version for params in tries]
    assert versions == [1, 1, 2]
    refusal = bots("submit", "mine", "--param", "kean=1", status=1).stderr
    assert "kean" in refusal and "mine@2, stays" in refusal
    bots("submit", "mine", "--param", "keen=0", "--no-check")
    rows = bots.json("run", "mine@1", "mine@3", "--matches", 1)
    assert [row["bot"] for row in rows] == ["mine@1", "mine@3"]
    assert rows[0]["payoff"] - rows[1]["payoff"] == pytest.approx(3)


@pytest.mark.parametrize(
    ("bots_given", "options", "words"),
    [
        (["low.py"], {}, "two candidates"),
        (["low.py"], {"params": {"a": range(11), "b": range(10)}}, "110 candidates"),
        ([], {"params": {"a": [1, 2]}}, "needs a bot"),
        (["low.py", "high.py"], {"best": True, "baseline": "low.py"}, "only one"),
    ],
)
def test_a_senseless_gauntlet_is_refused(bots, bots_given, options, words):
    with pytest.raises(InputError, match=words):
        bots.league.gauntlet(*bots_given, **options)


def test_a_candidate_that_forfeits_late_keeps_no_flattering_figure(tmp_path):
    with new_tournament(tmp_path, 2, 0, boards=2, rules={"hands": 1}) as other:
        plan = vars(other.plan)
        stored = add_tournament(
            other.database, GauntletPlan(**plan, terms=Terms(1, 0.05, True, True)), Goal()
        )
        for match, faults in enumerate(
            [(), (FaultRecord(0, 0, 0, FaultKind.CRASH, "", "", True, 1),)]
        ):
            result = replace(replayable_match(spec_of(stored.plan, match)), faults=faults)
            stored.add_match(match, stored.plan.table(match), result)
    [row] = League(tmp_path).results(2).gauntlet().candidates
    assert (row.verdict, row.boards, row.payoff, row.difference) == ("worse", 2, None, None)
