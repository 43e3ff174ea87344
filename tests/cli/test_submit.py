import shutil
import zipfile

import pytest

from arena import ArenaError, InputError
from tests.processes import wait_for
from tests.scripts import sdk_bot

GOOD = sdk_bot("pass")


def names(arena):
    return {row["bot"]: row["version"] for row in arena.json("bots") if row["active"]}


def test_a_bad_bot_is_refused_with_its_reason_and_does_not_stop_the_others(arena):
    arena.write("good.py", GOOD)
    arena.write("wrong.py", sdk_bot("print('\\x1b[2Jhm'); return 'XX'"))
    arena.write("typo.py", "def act(:\n")
    done = arena("submit", "wrong.py", "missing.py", "typo.py", "good.py", status=1)
    assert names(arena) == {"good": 1}
    for words in ("wrong made an illegal move (hand 1)", "Its view:", "bidding is still on"):
        assert words in done.stderr
    for words in ("\\x1b[2Jhm", "syntax error", 'typo.py", line 1', "no file, folder or submitted"):
        assert words in done.stderr
    assert "\x1b" not in done.stderr


def test_only_a_changed_bot_is_a_new_version(arena):
    arena.write("ada.py", GOOD)
    arena("submit", "ada.py", "--no-check")
    arena.write("ada.py", GOOD.replace("\n", "\r\n"))
    assert "unchanged" in arena("submit", "ada.py", "--no-check").stdout
    arena.write("ada.py", GOOD + "# better\n")
    arena("submit", "ada.py", "--no-check")
    arena("submit", "ada@1", "--name", "old ada", "--no-check")
    assert names(arena) == {"ada": 2, "old ada": 1}
    arena("retire", "ada")
    assert "at least two active bots" in arena("run", status=2).stderr
    arena("submit", "ada", "--no-check")
    assert names(arena) == {"ada": 2, "old ada": 1}


def test_files_all_named_bot_py_do_not_replace_each_other(arena):
    paths = [arena.write(f"class/student {n}/bot.py", GOOD) for n in range(30)]
    arena("submit", *paths, "--no-check")
    assert len(names(arena)) == 30
    other = arena.write("other/student 3/main.py", GOOD + "# mine\n")
    assert "is taken" in arena("submit", other, "--no-check", status=1).stderr
    assert names(arena)["student 3"] == 1
    arena("submit", other, "--name", "student 3", "--no-check")
    assert names(arena)["student 3"] == 2


def test_names_come_from_the_manifest_the_folder_or_the_zip(arena):
    arena.write("one/bot.toml", 'name = "Zoe\u0308"\nrun = "play.py"')
    arena.write("one/play.py", GOOD)
    arena.write("two.v2/bot.py", GOOD)
    with zipfile.ZipFile(arena.folder / "three.zip", "w") as archive:
        archive.writestr("anything/bot.py", GOOD)
    arena("submit", "one", "two.v2/", "three.zip", "--no-check")
    assert "house:" in arena("submit", "one", "--name", "house:1", status=1).stderr
    assert names(arena) == {"Zo\u00eb": 1, "two.v2": 1, "three": 1}


def test_editing_a_bot_during_a_run_changes_nothing_and_a_league_can_move(arena):
    arena.for_two()
    arena.write("random.py", GOOD)
    arena.enter("random.py", "sample:passive")
    run = arena.start("run", "--matches", 2, "--workers", 1)
    wait_for(arena.league.tournaments)
    arena.write("random.py", "broken(")
    assert run.wait() == 0
    arena.folder = shutil.move(arena.folder, arena.folder.with_name("moved é"))
    arena("resume", "--matches", 1)
    assert (arena.json("faults"), len(arena.export())) == ([], 6)
    assert "version 2" in arena("submit", "random.py", "--no-check").stdout


def test_a_build_runs_once_and_its_errors_are_shown(arena):
    arena.for_two()
    arena.write("made/bot.toml", 'run = "python bot.py"\nbuild = "date +%s%N > stamp"')
    arena.write("made/bot.py", sdk_bot("print(open('stamp').read(), end='')"))
    arena.write("broken/bot.toml", 'run = "./bot"\nbuild = "echo no such header >&2; exit 4"')
    arena.write("exotic/bot.toml", 'run = "no-such-runtime bot.x"')
    refusal = arena("submit", "made", "broken", "exotic", "sample:passive", status=1).stderr
    assert "no such header" in refusal and "exit status 4" in refusal
    assert "no-such-runtime, which is not" in refusal
    [stamp] = arena.folder.glob(".arena/bots/*.built/stamp")
    arena("run", "--matches", 1)
    printed = {line for line in arena("logs", "made").stdout.splitlines() if line[0] != "-"}
    assert printed == {stamp.read_text().strip()}


@pytest.mark.parametrize("name", ["mine@2", "mi\u200bne", "mine\u3164", "\u2060", "house\u200d:1"])
def test_a_name_that_reads_as_another_is_refused(arena, name):
    arena.write("mine.py", GOOD)
    arena.enter("mine.py")
    [refused] = arena.league.submit("sample:random", name=name, check=False)
    assert "Give it" in str(refused.error) and names(arena) == {"mine": 1}


def test_retire_takes_whole_bots_and_all_or_none(arena):
    for text in (GOOD, GOOD + "# better"):
        arena.write("mine.py", text)
        arena.enter("mine.py", "sample:random")
    with pytest.raises(InputError, match="cannot be retired alone"):
        arena.league.retire("random", "mine@1")
    assert names(arena) == {"mine": 2, "random": 1}
    assert arena.read("retire", "random", "mine").count("is retired") == 2
    assert names(arena) == {}


@pytest.mark.parametrize(
    "harm", [lambda file: file.write_text("1 / 0"), lambda file: file.unlink()]
)
def test_a_damaged_copy_is_never_played_and_submitting_mends_it(arena, harm):
    arena.for_two()
    arena.write("mine.py", GOOD)
    arena.enter("mine.py", "sample:passive")
    harm(*arena.folder.glob(".arena/bots/*/mine.py"))
    with pytest.raises(ArenaError, match=r"mine cannot be played.*again"):
        arena.league.run(matches=1)
    assert [(row.version, row.error) for row in arena.league.submit("mine.py")] == [(1, None)]
    assert arena.league.run(matches=1).faults() == []
