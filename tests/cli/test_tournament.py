"""Real tournaments through the installed command."""

import csv
import itertools
import os
import pty
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing, suppress

import pytest

from arena import League
from arena.model.match import MatchResult, Played
from tests.conftest import COMMAND
from tests.leagues import synthetic_league
from tests.matches import take_turns
from tests.scripts import sdk_bot

STANDING = {"rank", "bot", "version", "rating", "mu", "sigma", "payoff", "payoff_low"}
STANDING |= {"payoff_high", "rank_low", "rank_high", "boards", "faults", "forfeits"}


@pytest.fixture(scope="module")
def league(shared_arena):
    arena = shared_arena
    arena("new", "mine.py")
    arena("submit", "mine.py", "sample:random", "sample:steady", "sample:bold")
    arena.ran = arena("run", "--matches", 3, "--boards", 2, "--seed", 1, "--workers", 2)
    return arena


def test_a_run_counts_games_and_ends_with_the_leaderboard(league):
    assert "30/30 games, 3/3 matches" in league.ran.stderr
    assert league.ran.stdout == league("leaderboard").stdout
    status = league.json("status")
    assert (status["matches_done"], status["matches_planned"], status["matches_void"]) == (3, 3, 0)


def test_the_leaderboard_keeps_the_contract(league):
    rows = league.json("leaderboard")
    assert {row["bot"] for row in rows} == {"mine", "random", "steady", "bold"}
    assert rows[-1]["bot"] == "random"
    for row in rows:
        assert row.keys() >= STANDING
        assert row["rating"] == pytest.approx(row["mu"] - 3 * row["sigma"])
        assert (row["boards"], row["faults"], row["forfeits"]) == (6, 0, 0)
    as_csv = csv.DictReader(league.read("leaderboard", "--format", "csv").splitlines())
    assert [float(row["rating"]) for row in as_csv] == [row["rating"] for row in rows]
    assert league.read("leaderboard", "--format", "markdown").startswith("|")
    assert league.read("leaderboard", "--format", "html").startswith("<table>")


def test_every_bot_holds_every_seat_of_a_board_and_each_board_has_its_own_deal(league):
    games = league.export()
    places = [(game["match"], game["leg"], game["board"]) for game in games]
    assert places == sorted(set(places)) and len(places) == 30
    deals = Counter(str([hand["cards"] for hand in game["record"]]) for game in games)
    assert list(deals.values()) == [5] * 6
    first = [game["bots"] for game in games if (game["match"], game["board"]) == (1, 1)]
    for seat in range(5):
        assert {bots[seat] for bots in first} == {"mine", "random", "steady", "bold", "house:1"}
    for game in games:
        by_hand = [hand["payoffs"] for hand in game["record"]]
        assert game["payoffs"] == [sum(column) for column in zip(*by_hand, strict=True)]


def test_versus_and_stats_agree_with_the_export(league):
    money = Counter()
    for game in league.export():
        money.update(dict(zip(game["bots"], game["payoffs"], strict=True)))
    [meeting] = [m for m in league.json("versus") if (m["bot"], m["opponent"]) == ("bold", "mine")]
    assert meeting["difference"] == pytest.approx((money["bold"] - money["mine"]) / 60)
    stats = league.json("stats", "mine.py")
    figures = stats["figures"]
    pitching = sum(value for key, value in figures.items() if key.startswith("pitches")) / 100
    mean = pitching * (figures["$ a hand as pitcher"] or 0)
    mean += (1 - pitching) * figures["$ a hand as defender"]
    assert (figures["hands"], mean) == (60, pytest.approx(money["mine"] / 60))
    assert 0 < stats["move_ms"]["median"] <= stats["move_ms"]["max"]
    assert "Makes 2, %" in league("stats", "sample:bold").stdout


def test_replay_shows_the_tricks_the_points_and_the_payment(league):
    text = league("replay", "--match", 2, "--leg", 3, "--board", 2).stdout
    game = league.export()[10 + 2 * 2 + 1]
    seat, card = game["record"][0]["plays"][0]
    assert f"Trick 1: {game['bots'][seat]} {card}" in text
    assert [text.count(word) for word in ("Trick 6", "Points: High", "Payment")] == [2, 2, 2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run --players 4", "5 to 8 players"),
        ("run --rule hands", "NAME=VALUE"),
        ("run --rounds 1 --for 1h", "only one of"),
        ("run --until teatime", "--until: 'teatime' is not a time of day"),
        ("run --for 8", "--for: '8' is not a duration"),
        ("stats stedy", "Did you mean 'steady'"),
        ("stats mine@2", "has mine@1"),
        ("leaderboard --tournament 9", "no tournament 9"),
        ("replay --leg 6", "legs 1 to 5"),
        ("check sample:stedy", "Did you mean 'steady'"),
        ("new mine.py", "already exists"),
        ("-C nowhere leaderboard", "There is no league"),
    ],
)
def test_wrong_input_is_explained(league, arguments, words):
    assert words in league(*arguments.split(), status=2).stderr


def test_a_seed_gives_the_same_results_with_any_number_of_workers(arena):
    arena.for_two()
    arena.enter("sample:random", "sample:passive")
    runs = []
    for flags in (["--seed", 5, "--workers", 1], ["--seed", 5, "--workers", 3]):
        runs.append((arena.json("run", "--matches", 2, *flags), arena.export()))
    assert runs[0] == runs[1]
    arena("resume", "--tournament", 1, "--matches", 1)
    assert [row["matches_done"] for row in arena.json("tournaments")] == [3, 2]
    assert arena.json("leaderboard", "--tournament", 1)[0]["boards"] == 3


def test_the_order_of_submission_plays_no_part(arena):
    exports = []
    for folder, step in (("one", 1), ("two", -1)):
        league = League(arena.folder / folder)
        league.submit(*["sample:random", "sample:passive", "sample:bold"][::step], check=False)
        game = arena.write("game.py", take_turns(3))
        exports.append(list(league.run(game=game, matches=2, seed=1, move_time=5).export()))
    assert exports[0] == exports[1]


def test_the_default_seed_is_long_new_and_never_shown(arena, monkeypatch):
    monkeypatch.setattr("tests.seeds.SEEDED_COMMANDS", ())
    arena.for_two(1)
    arena.write("nosy.py", sdk_bot("print(turn, os.environ, sys.argv)", "import os, sys"))
    arena.enter("nosy.py", "sample:random")
    runs = [arena("run", "--matches", 1) for _ in range(2)]
    with closing(sqlite3.connect(arena.folder / ".arena/league.db")) as database:
        [(first,), (second,)] = database.execute("SELECT seed FROM tournaments")
    shown = [runs[1].stderr, arena("logs", "nosy").stdout, str(arena.json("status"))]
    assert first != second and len(second) == 64 and second not in "".join(shown)
    assert (arena.folder / ".arena").stat().st_mode & 0o077 == 0


def test_forfeits_rank_last_and_a_short_handed_match_says_so(arena):
    arena.for_two(3)
    arena.write("a.py", "raise SystemExit('a gives up')")
    arena.write("b.py", sdk_bot("turn.view['nothing']"))
    arena.enter("a.py", "b.py", "sample:passive")
    done = arena("run", "--rounds", 2)
    assert "(crash): It ended with exit status 1" in done.stderr
    assert "(error): KeyError: 'nothing'" in done.stderr
    assert "fewer than two working bots" in done.stderr
    rows = {row["bot"]: row for row in arena.json("leaderboard")}
    assert (rows["passive"]["rank"], rows["a"]["forfeits"], rows["a"]["payoff"]) == (1, 4, None)
    assert arena.json("status")["matches_short_handed"] == 6


def test_until_settled_stops_by_itself_and_equals_share_a_rank(arena):
    arena.for_two(3)
    # With a draw from the Chance, since games that merely repeat settle nothing.
    arena.write("game.py", take_turns(3).replace("or Turns", "or chance.below(2) * 0 or Turns"))
    for name, move in (("high", 1), ("twin", 1), ("low", 0)):
        arena.write(f"{name}.py", sdk_bot(f"return {move}"))
    arena.enter("high.py", "twin.py", "low.py")
    done = arena("run", "--boards", 20, "--until-settled", "--margin", 0.5)
    assert "is settled" in done.stderr
    rows = arena.json("leaderboard")
    assert [(r["payoff"], r["rank_low"], r["rank_high"]) for r in rows] == [
        (pytest.approx(3), 1, 2),
        (pytest.approx(3), 1, 2),
        (pytest.approx(0, abs=1e-6), 3, 3),
    ]


def test_a_deadline_leaves_unfinished_matches_to_resume(arena):
    arena.for_two()
    arena.enter("sample:random", "sample:passive")
    assert "arena resume" in arena("run", "--for", "1ms").stderr
    assert arena.json("status")["state"] == "unfinished"
    arena("resume")
    assert arena.json("status")["matches_done"] == 1


def test_a_terminal_gets_a_bar(arena):
    arena.for_two()
    arena.enter("sample:random", "sample:passive")
    ours, theirs = pty.openpty()
    environment = {**arena.environment, "TERM": "xterm", "COLUMNS": "100"}
    command = [COMMAND, "run", "--matches", "4"]
    with subprocess.Popen(command, cwd=arena.folder, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert "━" in screen.decode() and b"/8 games" in screen and b"Rating" in screen


def test_the_demo_leaves_nothing_in_the_folder(arena):
    rows = arena.json("demo")
    assert (len(rows), rows[-1]["bot"], sum(row["faults"] for row in rows)) == (4, "random", 0)
    assert not (arena.folder / ".arena").exists()


def test_repeated_games_are_named_and_not_replayed_and_an_opening_varies_them(arena):
    arena.for_two(12)
    arena.write("high.py", sdk_bot("return 1"))
    arena.enter("high.py", "sample:passive")
    errors = arena("run", "--boards", 10, "--until-settled", "--workers", 1).stderr
    assert "--opening" in errors and "is settled" not in errors
    status = arena.json("status")
    assert (status["games"], status["distinct_games"], status["state"]) == (40, 2, "finished")
    assert "--opening" not in arena("run", "--boards", 10, "--matches", 1, "--opening", 20).stderr
    assert arena.json("status")["distinct_games"] == 20
    assert {game["opening"] for game in arena.export()} == {20}


def test_the_order_can_be_by_payoff_and_a_disagreement_is_told(tmp_path):
    def gambler_loses_often_but_wins_more(spec, numbers=itertools.count()):  # noqa: B008
        gambler = spec.bots.index("0.0")
        games = []
        for board in range(len(spec.boards)):
            lead = 20 if next(numbers) % 4 == 0 else -1
            games.append(Played(0, board, (gambler, 1 - gambler), (lead, -lead), ()))
        return MatchResult(tuple(games), (), (), ({}, {}), ({}, {}))

    game = tmp_path / "game.py"
    game.write_text(take_turns(1))
    league = synthetic_league(tmp_path, 2, 40, gambler_loses_often_but_wins_more, game=str(game))
    results = league.results()
    assert [row.bot for row in results.leaderboard()] == ["bot001", "bot000"]
    assert results.ranking().disagreement == ("bot001", "bot000")
    (tmp_path / "arena.toml").write_text('rank_by = "payoff"')
    assert [row.bot for row in results.leaderboard()] == ["bot000", "bot001"]
    assert results.leaderboard("rating")[0].bot == "bot001"
