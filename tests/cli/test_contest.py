"""A class's contest, from the download to the prizes."""

import csv
import json
import shutil
import zipfile

import pytest

from arena import InputError
from tests.conftest import make_arena
from tests.pages import readable
from tests.scripts import sdk_bot

CLASS = """Student,ID,SIS User ID
"Lovelace, Ada",101,s1
"Hopper, Grace",102,s2
"Turing, Alan",103,s3
"Noether, Emmy",104,s4
"Gödel, Kurt",105,s5
"""
SLIPS = sdk_bot("print('GRACE thinks')\nif turn.view['left'] > 4: return 'oops'")
WEEK_1 = {
    "lovelaceada_101_9001_bot.py": sdk_bot("return tactics.MOVE", "import tactics"),
    "lovelaceada_101_9002_tactics-1.py": "MOVE = 1",
    "hoppergrace_LATE_102_9003_mine.py": SLIPS,
    "turingalan_103_9004_bot.py": "def act(:",
    "noetheremmy_104_9005_bot.py": sdk_bot("return int(turn.view['left'] > 2)"),
}


def download(arena, name, files):
    with zipfile.ZipFile(arena.folder / name, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return name


@pytest.fixture(scope="module")
def played(shared_arena):
    arena = shared_arena
    arena.for_two()
    arena.write("class.csv", CLASS)
    arena.read("authors", "--add", "class.csv")
    arena.league.submit_from(download(arena, "week1.zip", WEEK_1), check=False)
    arena.submitted = arena("submit", "--from", "week1.zip", "--format", "json", status=1)
    arena.league.retire("Alan Turing")
    arena("run", "--rounds", 1, "--boards", 2, "--title", "Week 1", "--seed", 1)
    return arena


@pytest.fixture
def league(played, tmp_path):
    """A copy to change."""
    yield from make_arena(shutil.copytree(played.folder, tmp_path / "league"), fresh=False)


def test_a_download_makes_one_bot_for_each_author(played):
    rows = {row["author"]: row for row in json.loads(played.submitted.stdout)}
    ada = rows["Ada Lovelace"]
    assert (ada["bot"], ada["version"], ada["new"], ada["error"]) == (
        "Ada Lovelace",
        1,
        False,
        None,
    )
    assert "Grace Hopper@1, stays" in rows["Grace Hopper"]["error"]
    authors = {row["author"]: row for row in played.json("authors")}
    assert "syntax error" in authors["Alan Turing"]["error"]
    assert (len(authors), authors["Kurt Gödel"]["bot"]) == (5, None)
    sheet = list(csv.DictReader(played.read("leaderboard", "--format", "csv").splitlines()))
    assert (sheet[0]["author"], sheet[0]["id"]) == ("Ada Lovelace", authors["Ada Lovelace"]["id"])


def test_next_week_gives_new_versions_and_nobody_takes_anothers_name(league, caplog):
    files = {
        "lovelaceada_101_9101_bot-2.py": WEEK_1["lovelaceada_101_9001_bot.py"],
        "lovelaceada_101_9102_tactics.py": "MOVE = 1",
        "turingalan_103_9104_copied.py": SLIPS,
        "godelkurt_105_9105_bot.py": sdk_bot("pass"),
        "godelkurt_105_9106_bot.toml": 'name = "Ada Lovelace"',
    }
    rows = league.league.submit_from(download(league, "other.zip", files), check=False)
    assert {(row.bot, row.version, row.new) for row in rows} == {
        ("Ada Lovelace", 1, False),
        ("Alan Turing", 2, True),
        ("Kurt Gödel", 1, True),
    }
    assert "same code: Alan Turing, Grace Hopper" in caplog.text
    assert "Alan Turing was retired" in caplog.text
    assert "Alan Turing@2 is new, Kurt Gödel@1 is new" in league("resume").stderr


def test_an_author_cannot_take_a_samples_name(arena):
    arena.write("week/steady/bot.py", sdk_bot("pass"))
    arena.write("week/ada@2/bot.py", sdk_bot("pass"))
    rows = arena.league.submit_from("week", check=False)
    assert {row.bot for row in rows} == {"steady 2", "ada 2"}


def test_feedback_has_only_ones_own_and_its_faults_reproduce_with_no_league(played, arena):
    out = arena.folder / "feedback"
    played.read("feedback", "--out", out)
    texts = {
        folder.name: "".join(file.read_text() for file in folder.iterdir())
        for folder in out.iterdir()
    }
    for name, text in texts.items():
        assert [other for other in texts if other in text] == [name]
        assert ("GRACE thinks" in text) == (name == "Grace Hopper")
    assert "syntax error" in texts["Alan Turing"] and "No entry" in texts["Kurt Gödel"]
    files = sorted((out / "Grace Hopper").glob("*.fault"))
    assert len(files) == len(played.json("faults")) == 8
    arena.write("mine.py", SLIPS)
    arena.write("fixed.py", sdk_bot("pass"))
    assert "illegal move again" in arena("debug", files[-1], "mine.py").stdout
    assert arena.league.debug(files[-1], "fixed.py").kind is None
    files[0].write_text(files[0].read_text()[:-20])
    with pytest.raises(InputError, match="not a whole fault file"):
        arena.league.debug(files[0], "mine.py")


def test_feedback_never_writes_among_other_files(played, arena):
    source = arena.write("entries/Ada Lovelace/bot.py", "")
    with pytest.raises(InputError, match="in the way"):
        played.league.feedback(source.parents[1])
    assert list(source.parents[1].rglob("*")) == [source.parent, source]


def test_a_disqualified_bot_leaves_every_ranking_until_that_is_undone(league, caplog):
    before = league.json("leaderboard")
    league.read("disqualify", "Ada Lovelace")
    rows = league.json("leaderboard")
    assert [(row["rank"], row["bot"]) for row in rows] == [(1, "Emmy Noether"), (2, "Grace Hopper")]
    assert rows[0]["mu"] + rows[1]["mu"] == pytest.approx(50, abs=0.01)
    assert "Ada" not in league.read("versus")
    league.league.submit_from("week1.zip", check=False)
    assert "stays disqualified" in caplog.text and league.json("leaderboard") == rows
    league.read("disqualify", "Ada Lovelace", "--undo")
    assert league.json("leaderboard") == before


def test_a_final_has_the_best_and_the_rest_are_pointed_to_the_round_before(league):
    rows = league.json("run", "--top", 2, "--title", "Final", "--matches", 1)
    assert [row["bot"] for row in rows] == ["Ada Lovelace", "Emmy Noether"]
    assert [row["title"] for row in league.json("tournaments")] == ["Week 1", "Final"]
    with pytest.raises(InputError, match=r"not in tournament 2.*--tournament 1"):
        league.league.results().stats("Grace Hopper")


def test_a_renamed_bot_keeps_its_history_and_its_author(league):
    faults, aliases = league.json("faults"), {row["alias"] for row in league.json("authors")}
    league.read("rename", "Grace Hopper", "Amazing")
    assert league.json("faults") == [fault | {"bot": "Amazing"} for fault in faults]
    assert "GRACE" in league.read("logs", "Amazing")
    assert {row["alias"] for row in league.json("authors")} == aliases
    assert "Amazing" in [row.bot for row in league.league.submit_from("week1.zip", check=False)]
    with pytest.raises(InputError, match="is taken"):
        league.league.rename("Amazing", "Kurt Gödel")


def test_an_anonymous_report_has_aliases_and_no_names(played, tmp_path):
    played.read("report", "--anonymous", "--out", tmp_path)
    texts = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    everything = "".join(map(readable, texts))
    for row in played.json("authors"):
        assert row["author"].split()[-1] not in everything
        assert (row["alias"] in everything) == (row["author"].split()[0] not in ("Alan", "Kurt"))


def test_the_export_has_a_row_for_each_seat(played):
    rows = list(csv.DictReader(played.read("export", "--format", "csv").splitlines()))
    assert [(row["bot"], float(row["payoff"]), row["unit"]) for row in rows] == [
        (bot, payoff, "game")
        for game in played.export()
        for bot, payoff in zip(game["bots"], game["payoffs"], strict=True)
    ]
