"""A class's download, in each course system's layout."""

import pytest

from arena import InputError
from arena.courses.downloads import open_download
from tests.bots.packing import FORMS, Link, folder_of, pack, tarred, zip_of, zipped

ADA = {"bot.py": b"import helper\n", "helper.py": b"# Ada's\n"}
BOB = {"bot.py": b"# Bob's\n"}
METADATA = """---
submission_100001:
  :submitters:
  - :name: Ada Lovelace
    :sid: 0071
    :email: ada@example.org
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2025-01-01 00:00:00.000000000 Z
    time: *1
submission_100002:
  :submitters:
  - {":name": Zoë Ng, ":sid": '9'}
  - {":name": Bob Ray, ":sid": '8'}
"""


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def read(copies, path):
    """By author and id: the bot's files, or the error."""
    with open_download(path) as entries:
        assert all((entry.path is None) != (entry.error is None) for entry in entries)
        return {
            (entry.author, entry.id): entry.error or dict(copies.contents(copies.add(entry.path)))
            for entry in entries
        }


LAYOUTS = {
    "canvas": (
        {
            "lovelaceada_71_501_bot-2.py": ADA["bot.py"],
            "lovelaceada_71_502_helper-1.py": ADA["helper.py"],
            "raybob_LATE_8_503_hw3.tar-1.gz": tarred(under("hw3/src/", BOB)),
        },
        [("lovelaceada", "71"), ("raybob", "8")],
    ),
    "old canvas": (
        under("lovelace--ada_late_71_501_", ADA) | under("ray_bob_8_503_", BOB),
        [("lovelace--ada", "71"), ("ray_bob", "8")],
    ),
    "anonymous canvas": (
        under("LATE_anon_a1B2c_501_", ADA) | under("anon_Zz9Yy_503_", BOB),
        [("anon_a1B2c", None), ("anon_Zz9Yy", None)],
    ),
    "moodle": (
        under("Ada Lovelace_11_assignsubmission_file/", ADA)
        | {"Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html": ""}
        | {"Bob Ray_12_assignsubmission_file_/bot.zip": zipped(BOB)},
        [("Ada Lovelace", None), ("Bob Ray", None)],
    ),
    "moodle without folders": (
        under("Ada Lovelace_11_assignsubmission_file_", ADA)
        | under("Default group_assignsubmission_file_", BOB),
        [("Ada Lovelace", None), ("Default group", None)],
    ),
    "old moodle groups": (
        under("Team 1-Ada Lovelace_11_assignsubmission_file_/", ADA)
        | under("Team 1-Jean-Luc Roy_13_assignsubmission_file_/", ADA)
        | under("Team-2-Bob Ray_12_assignsubmission_file_/", BOB),
        [("Team 1", None), ("Team-2", None)],
    ),
    "moodle namesakes": (
        under("Jo Li_11_assignsubmission_file/", ADA)
        | under("Jo Li_12_assignsubmission_file/", BOB),
        [("Jo Li (11)", None), ("Jo Li (12)", None)],
    ),
    "canvas namesakes": (
        under("lijo_71_501_", ADA) | under("lijo_8_503_", BOB),
        [("lijo (71)", "71"), ("lijo (8)", "8")],
    ),
    "gradescope": (
        under(
            "assignment_5_export/",
            under("submission_100001/", ADA)
            | under("submission_100002/", BOB)
            | {"submission_metadata.yml": METADATA},
        ),
        [("Ada Lovelace", "0071"), ("Bob Ray & Zoë Ng", "8+9")],
    ),
    "github classroom": (
        under("race-submissions/race-ada-l/", ADA) | under("race-submissions/race-ada-m/", BOB),
        [("ada-l", None), ("ada-m", None)],
    ),
    "github clones": (
        under("race-2-ada/", ADA | {".git/HEAD": ""})
        | under("race-2-al/", BOB | {".git/HEAD": ""}),
        [("ada", None), ("al", None)],
    ),
    "plain": (
        under("team-a/", ADA) | {"team-b.tar.gz": tarred(BOB), "marks.csv": "", ".hidden": ""},
        [("team-a", None), ("team-b", None)],
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_authors_files_become_one_bot(tmp_path, copies, layout, form):
    files, authors = LAYOUTS[layout]
    assert read(copies, pack(tmp_path, form, files)) == dict(zip(authors, [ADA, BOB], strict=True))


@pytest.mark.parametrize("name", ["ada/bot.py", "week 2/hw4-ada/bot.py", "ada.zip"])
def test_a_download_may_have_one_author(tmp_path, copies, name):
    files = {name: zipped(BOB) if name.endswith(".zip") else BOB["bot.py"]}
    assert read(copies, zip_of(tmp_path / "all.zip", files)) == {("ada", None): BOB}


def test_a_number_that_the_author_gave_a_file_stays(tmp_path, copies):
    names = ["book-2.txt", "layer-1.npy", "layer-2.npy", "weights-1.v2.bin"]
    files = dict.fromkeys(names, b"") | {"bot-1.py": b"open('book-2.txt')"}
    files = under("ada_1_10_", files) | {"ada_1_9_bot.py": "last week's"}
    assert read(copies, folder_of(tmp_path / "all", files))["ada", "1"] == {
        "bot.py": b"open('book-2.txt')",
        **dict.fromkeys([*names[:3], "weights.v2.bin"], b""),
    }


def test_one_bad_entry_does_not_stop_the_rest(tmp_path, copies):
    files = under("bob/", BOB) | {
        "cy/../bob/bot.py": "# Not Bob's",
        "di/bot.py": Link("../bob/bot.py"),
        "ed.py": Link("bob/bot.py"),
        "flo/__pycache__/bot.pyc": "",
        f"gus/{'name'.ljust(300, 'e')}.py": "",
        "hal_7_text.html": "",
    }
    found = {
        name: outcome
        for (name, _), outcome in read(copies, zip_of(tmp_path / "all.zip", files)).items()
    }
    assert found.pop("bob") == BOB
    words = dict.fromkeys(["cy", "di", "ed"], "leads outside")
    words |= {"flo": "no files", "gus": "cannot be copied", "hal": "Upload the bot as a file"}
    assert found.keys() == words.keys()
    assert all(words[name] in error for name, error in found.items())


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"notes.txt": ""}, "holds no entries"),
        ({"bot.toml": "", "play.py": ""}, "it is one bot"),
        ({"submission_100001/a.py": ""}, "lacks the submission_metadata.yml"),
        ({"submission_1/a.py": "", "submission_metadata.yml": "a: ["}, "cannot be read"),
        ({"submission_1/a.py": "", "submission_metadata.yml": "- " * 100_000}, "nested too deep"),
    ],
)
def test_a_download_that_cannot_be_read_is_explained(tmp_path, copies, files, words):
    with pytest.raises(InputError, match=f"all.zip: .*{words}"):
        read(copies, zip_of(tmp_path / "all.zip", files))


def test_gradescopes_names_are_shown_if_they_are_not_unicode(tmp_path, copies, caplog):
    metadata = "submission_1:\n  :submitters:\n  - :name: Иван Петров\n    :sid: '7'\n"
    files = under("submission_1/", BOB) | {"submission_metadata.yml": metadata.encode("cp1251")}
    assert read(copies, zip_of(tmp_path / "all.zip", files)) == {("Иван Петров", "7"): BOB}
    assert 'read as Windows-1251, which gives "Иван Петров"' in caplog.text
