"""The commands, with a game program."""

import re
import shlex
import shutil
import zipfile

import pytest

from arena import ArenaError, InputError, League, check_game, new_bot
from tests.clusters import Cluster
from tests.conftest import need
from tests.pages import blocks, readable
from tests.programs import ECHO, write_auction, write_game

OVERBIDS = "import sys\nwhile True:\n    print(input(), file=sys.stderr); print(60)"


@pytest.fixture(scope="module")
def played(shared_arena):
    """A finished tournament, whose game has since been deleted: the folder, and its copy too."""
    arena = shared_arena
    write_auction(arena.folder)
    arena.write("greedy.py", OVERBIDS)
    arena.enter("greedy.py", "sample:house")
    arena("run", "--matches", 1, "--boards", 1, "--seed", 1)
    shutil.rmtree(arena.folder / "auction")
    [copy] = arena.folder.glob(".arena/bots/*/game.toml")
    shutil.rmtree(copy.parent)
    return arena


def test_the_pages_commands_work(arena):
    write_auction(arena.folder)
    extra = {"duel": ["--seed", 1, "--margin", 0.9], "run": ["--boards", 1]}
    printed = {}
    for line in blocks("own-contest.md", "sh")[0].splitlines():
        _, command, *arguments = shlex.split(line, comments=True)
        printed[command] = arena(command, *arguments, *extra.get(command, ()))
    assert "Warning" not in printed["games"].stderr
    assert "mine is fine: it made 20 moves" in printed["check"].stdout
    assert printed["duel"].stdout.split()[0] == "Verdict"
    assert "house takes" in printed["replay"].stdout


def test_results_are_read_without_the_program(played, tmp_path):
    assert [row["bot"] for row in played.json("leaderboard")] == ["house", "greedy"]
    game = played.export()[0]
    seat = game["bots"].index("greedy")
    assert (game["forfeited"], game["record"]["scores"][seat]) == ([seat], -1)
    last = game["record"]["requests"][-1]
    assert (last["seat"], last["answer"], last["lines"]) == (seat, ["60"], 1)
    replay = played.read("replay", "--match", 1)
    assert "greedy is out: a bid must be a number from 0 to 40." in replay
    assert "house wins" in replay
    played.league.results().report(tmp_path, anonymous=True)
    pages = "".join(readable(page.read_text()) for page in tmp_path.rglob("*.html"))
    assert "is out: a bid must be" in pages
    assert "greedy" not in pages and ">bank<" not in pages


def test_a_fault_is_reproduced_without_the_program(played, tmp_path):
    again = played("debug", "greedy")
    assert "greedy was thrown out by the game again" in again.stdout
    played.league.feedback(tmp_path)
    fixed = played.write("fixed.py", "while True: input(); print(1)")
    mended = played("debug", tmp_path / "greedy/1.1.fault", fixed)
    assert "played '1', which only the game could check" in mended.stdout
    assert "needs the standard input" in played("debug", "greedy", "--break", status=2).stderr


def test_a_lost_copy_stops_a_run_until_it_is_mended(played, tmp_path):
    league = League(shutil.copytree(played.folder, tmp_path / "league"))
    with pytest.raises(ArenaError, match="copy of the game auction is missing"):
        league.resume(matches=1)
    write_auction(league.folder)
    assert league.resume(matches=1).status().matches_done == 2


def test_a_tournaments_game_is_frozen_and_travels_to_dask(arena, tmp_path):
    pytest.importorskip("distributed")
    write_auction(arena.folder)
    toml = arena.folder / "auction/game.toml"
    toml.write_text(
        'build = "cp referee.py built.py"\n' + toml.read_text().replace("referee", "built")
    )
    arena.enter("auction/starters/starter.py", "sample:house")
    run = ("run", "--boards", 1, "--seed", 1, "--matches")
    arena(*run, 2)
    here = arena.export()
    arena(*run, 1)
    with zipfile.ZipFile(arena.league.backup(tmp_path / "backup.zip")) as backup:
        assert {"auction/game.toml", "auction/starters/starter.py"} <= set(backup.namelist())
    arena.write("auction/referee.py", "print('[[NEXT_PLAYER_INFO] 3]\\n0\\n0\\n9'); exit('edited')")
    with Cluster(tmp_path, arena.environment) as cluster:
        cluster.add_worker()
        arena("resume", "--matches", 1, "--cluster", cluster.address)
    assert arena.export() == here
    failed = arena(*run, 1, status=1)
    assert "edited" in failed.stderr
    for told in (failed, arena("status")):
        assert re.search("The last answer was that of (house|starter)", told.stderr)
    assert arena.json("status")["matches_void"] == 1


def test_a_trial_refuses_a_bot_that_is_thrown_out(arena):
    write_auction(arena.folder)
    [submission] = arena.league.submit(arena.write("greedy.py", OVERBIDS))
    assert "greedy was thrown out by the game (turn 2)" in str(submission.error)
    assert "a bid must be a number from 0 to 40" in str(submission.error)
    assert arena.league.bots() == []


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ({"opening": 2}, "--opening cannot apply to auction.*legal moves"),
        ({"move_time": "1s"}, "--move-time cannot apply.*limit with each request"),
        ({"bank": "1s"}, "--bank cannot apply"),
        ({"forfeit": "match"}, "--forfeit cannot apply.*that game only"),
        ({"in_process": True}, "--in-process cannot apply.*standard streams"),
    ],
)
def test_what_cannot_apply_is_refused(tmp_path, setting, error):
    write_auction(tmp_path)
    with pytest.raises(InputError, match=error):
        League(tmp_path).duel("auction/starters/starter.py", "sample:house", **setting)


def test_a_person_cannot_play(tmp_path):
    with pytest.raises(InputError, match="does not say which moves are legal"):
        League(tmp_path).play(game="orchard")


@pytest.mark.parametrize(
    ("script", "boss", "warning"),
    [
        ("ask(0, os.urandom(8).hex())", ECHO, "randomness that does not come from its seed"),
        ("ask(0)", "import os; input(); print(os.urandom(8).hex())", "house bot gave two answers"),
        ("[move] = ask(0)", ECHO, "must go on to its scores after a timeout"),
        ("assert ask(0) != ['no such move']", ECHO, "could void a match"),
        ("[move] = ask(0) or ['']; move.isdigit() and int(move)", ECHO, "could void a match"),
        ("ask(0)", ECHO, "prints nonsense gets no fault"),
    ],
)
def test_the_check_warns_of_what_would_harm_a_contest(tmp_path, caplog, script, boss, warning):
    write_game(tmp_path, f"{script}; finish(1, 0)")
    (tmp_path / "boss.py").write_text(boss)
    check_game(tmp_path)
    assert warning in caplog.text


@pytest.mark.parametrize(("lowest", "warns"), [("", True), ("lowest_score = -9", False)])
def test_the_check_asks_for_a_lowest_score_where_scores_fall(tmp_path, caplog, lowest, warns):
    check_game(write_game(tmp_path, "ask(0); finish(-3, -5)", f'payoff = "score"\n{lowest}'))
    assert ("could gain by quitting" in caplog.text) == warns


@pytest.mark.parametrize(
    ("script", "toml", "error"),
    [
        (
            "",
            'build = "echo no such header; exit 1"',
            "(?s)cannot be played. Its build.*no such header",
        ),
        ("ask(0); finish(-1, 0)", "", "(?s)The house bot was thrown out.*ejected_score of -1"),
        ("finish(1, 0)", "", "without asking any bot to move"),
    ],
)
def test_the_check_fails_a_game_that_cannot_be_played(tmp_path, script, toml, error):
    with pytest.raises(ArenaError, match=error):
        check_game(write_game(tmp_path, script, toml))


def test_new_copies_one_of_the_games_starters(tmp_path):
    game = write_game(tmp_path / "game", "", 'starters = "starters"')
    for name in ("README.md", "Starter.kt", "first.py", "rust/Cargo.toml", "rust/src/main.rs"):
        (game / "starters" / name).parent.mkdir(parents=True, exist_ok=True)
        (game / "starters" / name).write_text(name)
    assert new_bot(tmp_path / "a", game=game).read_text() == "first.py"
    assert new_bot(tmp_path / "b.kt", game=game).read_text() == "Starter.kt"
    assert (new_bot(tmp_path / "c", "rust", game) / "src/main.rs").is_file()
    with pytest.raises(
        InputError, match=r"no starter in \.go\. It has: Starter.kt, first.py, rust$"
    ):
        new_bot(tmp_path / "d.go", game=game)
    with pytest.raises(InputError, match="already exists"):
        new_bot(tmp_path / "b.kt", game=game)


def test_orchards_starters_play_at_a_table_of_four(arena):
    need("cc", "node")
    arena.write("arena.toml", 'game = "orchard"\nplayers = 4\nboards = 1\n[rules]\nMAX_ROUNDS = 20')
    arena.enter(
        *(arena.league.new_bot(arena.folder / f"in_{end}.{end}") for end in ("c", "js", "py"))
    )
    arena("run", "--matches", 1)
    assert arena.json("faults") == []
    assert {len(game["record"]["requests"]) for game in arena.export()} == {80}
    assert {bot for game in arena.export() for bot in game["bots"]} == {
        "in_c",
        "in_js",
        "in_py",
        "house:1",
    }
