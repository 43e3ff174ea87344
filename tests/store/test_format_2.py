"""A league of format 2 reads, resumes and reproduces its faults as it did in its release.

`format_2.zip` is a league folder that the release wrote. Never change it. Its tournaments are:

1. A round robin of Racehorse: the samples `steady`, `bold` and `random`, and `batcher`, which
   plays an illegal card only inside a batch of several games.
2. A round robin of the samples `steady` and `montecarlo`. The sample `mcts` is stored too.
3. A round robin of `kaggle:connectx` with the Kaggle agent `dropper`. Its games replay only under
   kaggle-environments 1.33.2.
4. A gauntlet of `dilemma`, interrupted before its verdicts: two values of a parameter of
   `tit_for_tat`, against the baseline `passive`.
5. The site's rolling tournament of Racehorse, between `steady` and the authors' bots.

Its authors are made up. Each has an id, an e-mail address and an alias:

- Ada Alder has uploaded three versions.
- Bo Birch has a second version that makes faults, and a link that was replaced.
- Cy Cedar is disqualified.
- Di Damson has an upload waiting: the site was killed just after it acknowledged the upload.
- Éva Elm's upload was refused, and her links are revoked.

Beside the league, the zip has `batched.fault`, the fault file of one of `batcher`'s faults, and
`expected.json`, which holds the release's own answers:

- "league" and "tournaments": what the reading commands printed.
- "resumed": what `arena resume` printed and played, each time in a fresh copy.
- "batched fault": what `arena debug` printed.
- "site": the site's answers, links and cookies, for `test_format_2_site.py`.

These tests use only public interfaces, so they should not change when the code is rearranged.
"""

import csv
import io
import re
import shlex
from importlib.util import find_spec

import pytest

from tests.store.released import assert_matches, unpack_format_2

ROUND_ROBIN, MONTECARLO, KAGGLE, GAUNTLET, ROLLING = "1", "2", "3", "4", "5"

needs_kaggle = pytest.mark.skipif(
    not find_spec("kaggle_environments"), reason="needs kaggle-environments"
)


@pytest.fixture
def released(arena):
    """Unpack the league into the folder of `arena`, and return the release's answers."""
    return unpack_format_2(arena)


def assert_results_match(arena, released, tournament):
    """Check a tournament's status, leaderboards, versus table, faults and statistics."""
    for command, printed in released["tournaments"][tournament]["json"].items():
        now = arena.json(*shlex.split(command), "--tournament", tournament)
        assert_matches(now, printed, command)


def assert_games_match(arena, released, tournament):
    """Check a tournament's exports, replays and logs."""
    answers = released["tournaments"][tournament]
    assert_matches(arena.export("--tournament", tournament), answers["export"], "export")
    seats = arena.read("export", "--format", "csv", "--tournament", tournament)
    assert_matches(list(csv.DictReader(io.StringIO(seats))), answers["csv"], "CSV export")
    for command, printed in answers["text"].items():
        now = arena.read(*shlex.split(command), "--tournament", tournament)
        if command.startswith("replay"):
            assert play_and_payoffs(now) == play_and_payoffs(printed), command
        else:
            assert now == printed, command


def play_and_payoffs(replay):
    """A replay's lines of play, and each bot's payoff.

    The release worded the ending and the key of a Connect X board otherwise, so they are left out.
    So are the numbers of moves, which it did not give beside the steps of Kaggle's games.
    """
    play, _, ending = replay.rpartition("\n\n")
    [result] = re.findall(r"^Result: (.*?)(?:, (?:in all|per \w+)\.)?$", ending, re.MULTILINE)
    payoffs = dict(entry.rsplit(" ", 1) for entry in result.split(", "))
    play = re.sub(r"(?m)^(?:move \d+ \()?(step \d+)(?: to \d+\))? +", r"\1 ", play)
    left_out = r"\d: (empty|.*reward)|Move 1 leads from"
    lines = [line for line in play.splitlines() if not re.match(left_out, line)]
    return lines, {bot: float(payoff) for bot, payoff in payoffs.items()}


def assert_resumes_as_released(arena, released, tournament, *length):
    """Resume a tournament, and check that it plays the games that the release played."""
    answers = released["resumed"][tournament]
    printed = arena.json("resume", "--tournament", tournament, *length)
    assert_matches(printed, answers["printed"], "resume")
    assert_matches(arena.export("--tournament", tournament), answers["export"], "export")


@pytest.mark.parametrize("command", ["authors", "bots", "tournaments"])
def test_the_leagues_lists_read_as_released(arena, released, command):
    assert_matches(arena.json(command), released["league"][command], command)


@pytest.mark.parametrize(
    "tournament",
    [
        pytest.param(ROUND_ROBIN, id="round_robin"),
        pytest.param(MONTECARLO, id="montecarlo"),
        pytest.param(GAUNTLET, id="gauntlet"),
        pytest.param(ROLLING, id="rolling"),
    ],
)
def test_a_tournament_reads_as_released(arena, released, tournament):
    assert_results_match(arena, released, tournament)
    assert_games_match(arena, released, tournament)


@needs_kaggle
def test_the_kaggle_tournament_reads_and_resumes_as_released(arena, released):
    assert_results_match(arena, released, KAGGLE)
    assert_games_match(arena, released, KAGGLE)
    assert_resumes_as_released(arena, released, KAGGLE, "--matches", 1)


def test_the_round_robin_resumes_as_released(arena, released):
    assert_resumes_as_released(arena, released, ROUND_ROBIN, "--matches", 1)


def test_the_unfinished_gauntlet_reaches_the_released_verdicts(arena, released):
    """Matches that are played ahead of a verdict may go unused, and their number may vary."""
    assert arena.json("status", "--tournament", GAUNTLET)["state"] == "unfinished"
    answers = released["resumed"][GAUNTLET]

    assert_matches(arena.json("resume", "--tournament", GAUNTLET), answers["printed"], "resume")

    assert arena.json("status", "--tournament", GAUNTLET)["state"] == "finished"
    games = arena.export("--tournament", GAUNTLET)
    in_both = {game["match"] for game in games} & {game["match"] for game in answers["export"]}
    stored = {game["match"] for game in released["tournaments"][GAUNTLET]["export"]}
    assert in_both > stored
    assert_matches(
        [game for game in games if game["match"] in in_both],
        [game for game in answers["export"] if game["match"] in in_both],
        "export",
    )


def test_the_rolling_tournament_plays_on_without_the_disqualified_bot(arena, released, sandboxed):
    """A later release may pair and rate the new matches in its own way."""
    old_games = released["tournaments"][ROLLING]["export"]
    old_matches = {game["match"] for game in old_games}
    assert any("Cy Cedar" in game["bots"] for game in old_games)

    leaderboard = arena.json("resume", "--tournament", ROLLING, "--matches", 1)

    games = arena.export("--tournament", ROLLING)
    assert_matches([game for game in games if game["match"] in old_matches], old_games, "export")
    new_games = [game for game in games if game["match"] not in old_matches]
    assert new_games
    assert not any("Cy Cedar" in game["bots"] for game in new_games)
    assert "Cy Cedar" not in [row["bot"] for row in leaderboard]


def test_the_rolling_tournament_keeps_its_ratings_through_a_disqualification(arena, released):
    """Until it is played on, undoing must lead back to the ratings that the release showed."""
    arena.league.disqualify("Bo Birch")
    rows = arena.json("leaderboard", "--tournament", ROLLING)
    assert {row["bot"] for row in rows} == {"Ada Alder", "steady"}
    arena.league.disqualify("Bo Birch", undo=True)
    assert_results_match(arena, released, ROLLING)


def test_the_stored_montecarlo_plays_on(arena, released):
    """It searches by the clock, so its moves cannot be compared."""
    leaderboard = arena.json("resume", "--tournament", MONTECARLO, "--matches", 1)
    assert [(row["boards"], row["faults"]) for row in leaderboard] == [(2, 0), (2, 0)]


def test_the_stored_mcts_plays_on(arena, released):
    pytest.importorskip("pyspiel")
    clocks = ("--move-time", "20ms", "--bank", "60s")
    assert "is fine" in arena("check", "mcts@1", "--game", "openspiel:tic_tac_toe", *clocks).stdout


def test_a_fault_made_inside_a_batch_is_reproduced(arena, released):
    """The bot only slips in a batch, so the fault comes again only if the batch is rebuilt."""
    fault = released["batched fault"]
    printed = arena("debug", fault["id"], "--tournament", ROUND_ROBIN).stdout
    assert "made an illegal move again" in printed
    assert printed == fault["printed"]


def test_a_released_fault_file_is_reproduced(arena, released):
    assert "made an illegal move again" in arena("debug", "batched.fault", "batcher.py").stdout
