"""Other languages and other games, through every command."""

import shutil
import subprocess
from pathlib import Path

import pytest

from arena import new_bot
from arena.api.resolve import sample_path
from tests.conftest import QUICK, need
from tests.pages import blocks
from tests.scripts import sdk_bot


def test_four_languages_share_a_table_in_the_sandbox(arena, sandboxed):
    need("node", "cc", "javac")
    if not (sample_path("javascript_zeromq") / "node_modules").is_dir():
        pytest.skip("not installed: run npm install in sample_bots/javascript_zeromq")
    probe = subprocess.run(
        ["cc", "-E", "-"], input=b"#include <zmq.h>\n#include <msgpack.h>\n", capture_output=True
    )
    if probe.returncode:
        pytest.skip("not installed: the headers of libzmq and msgpack-c")
    for language in ("python", "javascript", "c", "java"):
        arena("new", language, "--language", language)
    arena.enter("python", "javascript", "c", "java", "sample:javascript_zeromq")
    flags = ("--sandbox", "required", "--rule", "hands=10", "--seed", 1)
    rows = arena.json("run", "--matches", 1, *flags)
    assert arena.json("faults") == []
    assert len(rows) == 5
    pitchers = {g["bots"][hand["pitcher"]] for g in arena.export() for hand in g["record"]}
    assert pitchers >= {"javascript", "c", "java", "javascript_zeromq"}


@pytest.mark.parametrize("kind", ["zmq.REQ", "zmq.DEALER"])
def test_the_bot_of_the_protocol_page_plays(arena, kind):
    arena.write("raw.py", blocks("protocol.md", "python")[0].replace("zmq.REQ", kind))
    assert "is fine" in arena("check", "raw.py").stdout


def every_reading_command(arena, bot):
    assert bot in arena.read("versus")
    assert arena.json("stats", bot)["moves"] > 0
    assert bot in arena.read("replay")
    assert bot in Path(arena.read("report", "--out", arena.folder / "site").strip()).read_text()


def test_a_file_game_stays_readable_when_the_file_is_gone(arena):
    game = arena.write("mygame.py", blocks("games.md", "python")[0])
    arena.write("arena.toml", 'game = "mygame.py"\nboards = 2\nmove_time = "5s"')
    assert "rounds" in arena("games", "mygame.py").stdout
    arena("new", "mine.py")
    assert (
        "steady" in arena("submit", "mine.py", "sample:passive", "sample:steady", status=1).stderr
    )
    arena("run", "--matches", 1)
    before = arena.export()
    game.unlink()
    arena("resume", "--matches", 1)
    assert arena.export()[:6] == before and set(before[0]["bots"]) == {"mine", "passive", "house:1"}
    every_reading_command(arena, "mine")


def test_a_faulty_game_is_refused_before_anything_is_played(arena):
    source = blocks("games.md", "python")[0].replace(
        "chance.shuffled(range(1, 21))", "random.sample(range(20), 20)"
    )
    arena.write("mygame.py", "import random\n" + source)
    arena("submit", "sample:random", "sample:passive", "--no-check")
    assert "random" in arena("run", "--game", "mygame.py", status=2).stderr
    assert arena.json("tournaments") == []


def test_mcts_tops_random_at_connect_four(arena):
    pytest.importorskip("pyspiel")
    arena.write(
        "arena.toml",
        'game = "openspiel:connect_four"\nboards = 5\nmove_time = "50ms"\nbank = "60s"',
    )
    arena("submit", "sample:mcts", "sample:random", "--no-check")
    rows = arena.json("run", "--matches", 1, "--seed", 1)
    assert [(row["bot"], row["faults"]) for row in rows] == [("mcts", 0), ("random", 0)]
    assert rows[0]["payoff"] > 0.5
    every_reading_command(arena, "mcts")
    assert "mean-field" in arena("run", "--game", "openspiel:mfg_garnet", status=2).stderr


def test_stockfish_plays_chess_from_random_openings(arena):
    pytest.importorskip("pyspiel")
    need(shutil.which("stockfish") or "/usr/games/stockfish")
    arena.write("arena.toml", 'game = "openspiel:chess"\nboards = 2\nmove_time = "5s"')
    arena.enter("sample:uci", "sample:random")
    rows = arena.json("run", "--opening", 4, "--matches", 1, "--seed", 1)
    assert [(row["bot"], row["faults"], round(row["payoff"], 6)) for row in rows] == [
        ("uci", 0, 1),
        ("random", 0, -1),
    ]
    games = arena.export()
    assert {game["opening"] for game in games} == {4}
    openings = [game["record"]["history"][:4] for game in games]
    assert openings[0] == openings[2] != openings[1] == openings[3]
    assert "Opening, played at random" in arena.read("replay")


def test_open_actions_through_every_command(arena):
    arena.write("arena.toml", QUICK + 'game = "blotto"\nopening = 1\n[rules]\nrounds = 4')
    arena.write("greedy.py", sdk_bot("if turn.view['round'] == 2: return [100] * 10"))
    arena("new", "mine.py")
    assert "split their troops" in (arena.folder / "mine.py").read_text()
    arena.enter("mine.py", "greedy.py")
    arena("run", "--matches", 1, "--seed", 1)
    games = arena.export()
    assert games[0]["opening"] == 2 and games[0]["record"][:2] == games[1]["record"][:2]
    assert {sum(split) for game in games for _, split in game["record"]} == {100}
    assert [fault["bot"] for fault in arena.json("faults")] == ["greedy"] * 2
    assert "must add up to 100, not 1000" in arena("debug").stdout
    assert "illegal" not in arena("debug", "greedy", "mine.py").stdout
    every_reading_command(arena, "mine")


def test_a_person_is_asked_again_until_an_open_action_is_legal(arena):
    arena.write("arena.toml", QUICK + 'game = "blotto"\n[rules]\nrounds = 2\nfields = 3')
    typed = "lots\n1 2 3\n50, 50, 0\n"
    shown = arena("play", "sample:passive", "--opening", 1, typed=typed).stdout
    assert "a list of 3 numbers" in shown and "add up to 100, not 6" in shown
    assert "you       50*  50*   0   wins" in shown


@pytest.mark.parametrize("language", ["javascript", "c", "java"])
def test_a_starter_in_another_language_suits_the_game(arena, language):
    need({"javascript": "node", "c": "cc", "java": "javac"}[language])
    arena.write("arena.toml", QUICK + 'game = "blotto"\n[rules]\nrounds = 2')
    folder = new_bot(arena.folder / "mine", language, "blotto")
    assert not any("racehorse" in file.read_text().lower() for file in folder.iterdir())
    checkup = arena.league.check(folder)
    assert (checkup.problem, checkup.moves) == (None, 4)
