"""Bots as people bring them."""

import os
import subprocess
import tarfile
import unicodedata

import pytest

from arena import BotError
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from arena.bots.unpack.files import MAX_BYTES
from arena.units import MB
from tests.bots.packing import FORMS, Link, folder_of, link, pack, tarred, zip_of, zipped
from tests.matches import kinds, play
from tests.scripts import BOTS, sdk_bot

SCRIPT = sdk_bot("pass", "# Zoë's bot")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_is_the_same_bot_however_it_was_saved(tmp_path, copies, encoding):
    saved = folder_of(tmp_path / "a", {"bot.py": SCRIPT.replace("\n", "\r\n").encode(encoding)})
    assert copies.add(saved) == copies.add(folder_of(tmp_path / "b", {"bot.py": SCRIPT}))


def test_litter_and_wrapping_do_not_make_another_bot(tmp_path, copies):
    files = {"bot.py": SCRIPT, "data/weights.bin": b"\r\n\x00\xff"}
    litter = {".git/HEAD": "", "env/pyvenv.cfg": "", "env/lib/big.py": "", "__pycache__/a.pyc": ""}
    messy = folder_of(tmp_path / "messy", files | litter)
    (messy / "env/python").symlink_to("/usr/bin/env")
    os.mkfifo(messy / "pipe")
    wrapped = {f"My Bot/{name}": content for name, content in (files | litter).items()}
    archive = zip_of(
        tmp_path / "bot.zip", {"My Bot/": "", "__MACOSX/My Bot/._bot.py": "x"} | wrapped
    )
    digest = copies.add(folder_of(tmp_path / "clean", files))
    assert copies.add(messy) == copies.add(archive) == digest
    assert (copies.source(digest) / "data/weights.bin").read_bytes() == b"\r\n\x00\xff"
    assert BotCopies(tmp_path / "elsewhere").put(copies.contents(digest)) == digest


@pytest.mark.parametrize(
    "name", ["random.py", "protocol.py", "zmq.py", "Zoë's bot; v2.py", "-m.py"]
)
def test_any_file_name_plays(tmp_path, name):
    folder = folder_of(tmp_path / "é é", {name: sdk_bot("random.random()", "import random")})
    assert kinds(play(tmp_path, folder / name)) == []


def test_a_main_script_finds_the_modules_beside_it(tmp_path):
    files = {"random.py": sdk_bot("pass", "import tactics"), "tactics.py": ""}
    assert kinds(play(tmp_path, folder_of(tmp_path / "ada", files))) == []


def test_a_shell_script_with_crlf_and_no_run_bit_plays(tmp_path):
    start = "\ufeff#!/opt/nowhere/bin/sh\r\nexec python lib/play.py\r\n"
    files = {"start": start, "lib/play.py": (BOTS / "raw_req.py").read_text()}
    assert kinds(play(tmp_path, folder_of(tmp_path / "ada", files))) == []


@pytest.mark.parametrize(
    "extra", [{"../out.py": ""}, {"/out.py": ""}, {"a\\..\\..\\out.py": ""}, {link("l"): "../out"}]
)
def test_a_zip_that_leads_outside_is_refused(tmp_path, copies, extra):
    with pytest.raises(BotError, match="leads outside"):
        copies.add(zip_of(tmp_path / "bot.zip", {"bot.py": SCRIPT} | extra))


def test_a_link_is_followed_only_inside_the_folder(tmp_path, copies):
    folder = folder_of(tmp_path / "ada", {"bot.py": SCRIPT, "data/real": "1"})
    (folder / "alias").symlink_to("data/real")
    (folder / "data/loop").symlink_to("..")
    assert (copies.source(copies.add(folder)) / "alias").read_text() == "1"
    (folder / "secret").symlink_to(tmp_path)
    with pytest.raises(BotError, match="secret leads outside"):
        copies.add(folder)


def test_too_much_is_refused_before_it_is_read(tmp_path, copies):
    folder = folder_of(tmp_path / "ada", {"bot.py": SCRIPT, "big": ""})
    os.truncate(folder / "big", MAX_BYTES * 100)
    many = zip_of(tmp_path / "many.zip", dict.fromkeys(map(str, range(20_001)), ""))
    for bot in (folder, many):
        with pytest.raises(BotError, match="too large"):
            copies.add(bot)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.py": "", "b.py": ""}, "not clear which script"),
        ({"notes.txt": ""}, "no script to run"),
        ({"bot.toml": 'rn = "x"'}, "bot.toml: there is no key 'rn'. Did you mean 'run'"),
        ({"bot.toml": 'run = "x"\ntransport = "stdoi"'}, "Did you mean 'stdio'"),
        ({"bot.ipynb": "{}"}, "bot.ipynb is a notebook.*Export it"),
        ({"bot.rar": "Rar!"}, "cannot unpack. Make a zip"),
        ({"bot.exe": "MZ"}, "only on Windows"),
        ({"notes.txt": ""}, "no code to build among notes.txt"),
        ({"v1/bot.py": "", "v2/bot.py": ""}, "not clear which script to run: v1/bot.py, v2/bot.py"),
        ({"bot.toml": r'run = "python src\play.py"'}, "backslash.*Write paths with /"),
        ({"bot.toml": r'run = "python src\bot.py"'}, "backslash.*Write paths with /"),
        ({"bot.toml": "run = 3"}, "must be a command"),
        ({"bot.toml": 'run = "python \'x"'}, "cannot be read as a command"),
    ],
)
def test_an_unclear_folder_is_explained(tmp_path, copies, files, words):
    with pytest.raises(BotError, match=words):
        copies.add(folder_of(tmp_path / "ada", files))


def test_a_broken_zip_is_explained(tmp_path, copies):
    with pytest.raises(BotError, match="zip cannot be read"):
        copies.add(folder_of(tmp_path, {"bot.zip": "PK nothing"}) / "bot.zip")


def test_a_command_is_a_list_of_arguments(tmp_path):
    text = '\ufeffrun = "python \'my bot.py\' --fast"\r\nbuild = ["make", "a b"]\r\n'
    manifest = read_manifest(folder_of(tmp_path, {"bot.toml": text}))
    assert (manifest.run, manifest.build) == (("python", "my bot.py", "--fast"), ("make", "a b"))


def stored(copies, path):
    return dict(copies.contents(copies.add(path)))


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_is_the_same_bot_as_its_folder(tmp_path, copies, compression, form):
    files = {"bot.py": SCRIPT, f"données/{'long'.ljust(160, 'g')}": "1", "alias": Link("données")}
    path = tmp_path / f"bot.tar.{compression}".rstrip(".")
    path.write_bytes(tarred({f"./ada/{n}": data for n, data in files.items()}, compression, form))
    assert copies.add(path) == copies.add(folder_of(tmp_path / "ada", files))


def test_a_hard_link_in_a_tar_is_a_copy(tmp_path, copies):
    folder = folder_of(tmp_path / "ada", {"bot.py": SCRIPT, "data/a": "1"})
    (folder / "data/b").hardlink_to(folder / "data/a")
    with tarfile.open(tmp_path / "ada.tgz", "w:gz") as archive:
        archive.add(folder, "./ada")
    assert copies.add(tmp_path / "ada.tgz") == copies.add(folder)


@pytest.mark.parametrize("form", FORMS)
def test_environments_are_left_out_of_every_form(tmp_path, copies, form):
    files = {"bot.py": SCRIPT, "pyvenv.cfg": "", "conda/conda-meta/history": "", "conda/a.py": ""}
    files["conda/python"] = Link("/usr/bin/python3")
    path = pack(tmp_path, form, {f"ada/{name}": content for name, content in files.items()})
    assert list(stored(copies, path)) == ["bot.py", "pyvenv.cfg"]


@pytest.mark.parametrize("spelling", ["NFC", "NFD"])
def test_an_accented_name_in_a_zip_is_spelt_as_the_code_spells_it(tmp_path, copies, spelling):
    name = unicodedata.normalize(spelling, "données.txt").encode()
    stand_in = "".ljust(len(name), "x")
    data = zipped({"bot.py": 'open("données.txt")', stand_in: "1"})
    (tmp_path / "bot.zip").write_bytes(data.replace(stand_in.encode(), name))
    assert list(stored(copies, tmp_path / "bot.zip")) == ["bot.py", "données.txt"]


BOT = {"bot.py": SCRIPT, "weights": "1"}
IN_SRC = {f"hw3/src/{name}": content for name, content in BOT.items()}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "files",
    [
        IN_SRC,
        IN_SRC | {"hw3/report.pdf": "", "hw3/setup.py": "", "hw3/tests/test_bot.py": ""},
        {"hw3.zip": zipped(IN_SRC)},
        {"a/outer.zip": zipped({"hw3.tar.gz": tarred(IN_SRC)})},
        {"code.zip": zipped({"bot.py": SCRIPT}), "weights": "1"},
    ],
)
def test_a_bot_is_found_inside_folders_and_archives(tmp_path, copies, form, files):
    assert copies.add(pack(tmp_path, form, files)) == copies.add(folder_of(tmp_path / "plain", BOT))


def test_an_archive_beside_a_script_stays_packed(tmp_path, copies):
    files = {"bot.py": SCRIPT, "more.zip": zipped({"other.py": ""})}
    assert list(stored(copies, folder_of(tmp_path / "ada", files))) == ["bot.py", "more.zip"]


@pytest.mark.parametrize("weights", ["data/weights", "../data/weights"])
def test_a_bot_in_a_subfolder_keeps_the_files_that_it_names(tmp_path, weights):
    files = {"src/bot.py": sdk_bot("pass", f"open('{weights}')"), "data/weights": "1"}
    assert kinds(play(tmp_path, folder_of(tmp_path / "ada", files))) == []


@pytest.mark.parametrize("tail", [b"\x1f\x8b\r\n\0\xff", b"\xff\r\n\xfe", b"\x01\r\x02"])
@pytest.mark.parametrize("name", ["bot.sh", "start"])
def test_a_script_with_a_binary_tail_is_stored_as_it_is(tmp_path, copies, name, tail):
    files = {name: b'#!/bin/sh\ntail -n +4 "$0"\nexit\n' + tail}
    script = copies.source(copies.add(folder_of(tmp_path / "ada", files))) / name
    assert subprocess.check_output([script]) == tail


@pytest.mark.parametrize(
    ("written", "run"),
    [
        (r"'python src\bot.py'", ("python", "src/bot.py")),
        (r'"python src\bot.py"', ("python", "src/bot.py")),
        (r'"python src\\bot.py"', ("python", "src/bot.py")),
        (r"['python', 'src\bot.py']", ("python", "src/bot.py")),
        (r"'.\build\bot'", ("./build/bot",)),
        (r"'python my\ bot.py'", ("python", "my bot.py")),
        (r"""'printf "a\nb"'""", ("printf", r"a\nb")),
        (r'"make\nmake"', ("sh", "-ec", "make\nmake")),
    ],
)
def test_a_backslash_in_a_path_is_a_slash(tmp_path, written, run):
    folder = folder_of(tmp_path, {"bot.toml": f"run = {written}", "src/bot.py": ""})
    assert read_manifest(folder).run == run


def test_helpers_named_like_standard_modules_are_the_ones_imported(tmp_path):
    imports = "from statistics import a\nfrom queue import b\nfrom json import c\nimport random"
    files = {"statistics.py": "a = 1", "queue.py": "b = 1", "json.py": "c = 1"}
    files |= {"bot.py": sdk_bot("random.random()", imports), "random.py": SCRIPT}
    files["bot.toml"] = "run = '.venv/bin/python bot.py'"
    assert kinds(play(tmp_path, folder_of(tmp_path / "ada", files))) == []


def test_the_size_cap_is_a_parameter_and_no_refusal_shows_a_folder_above(tmp_path, copies):
    refusals = {
        "may hold 1 MB": {"bot.py": SCRIPT, "big": bytes(2**21)},
        "cannot be copied": {"bot.py": SCRIPT, "name".ljust(300, "e"): ""},
        "both a file and a folder": {"bot.py": SCRIPT, "a": "1", "a/b": ""},
    }
    for words, files in refusals.items():
        with pytest.raises(BotError, match=words) as refusal:
            copies.add(zip_of(tmp_path / "bot.zip", files), most_bytes=MB)
        assert str(tmp_path) not in str(refusal.value)
    assert list(copies.root.iterdir()) == []


def test_the_same_code_has_one_fingerprint_whatever_its_files_are_called(tmp_path, copies):
    def fingerprint(name, files):
        return copies.code_fingerprint(copies.add(folder_of(tmp_path / name, files)))

    ada = {"bot.py": "import plan\nplan.go()\n", "plan.py": "def go(): 1", "README": "Ada's"}
    bob = {"main.py": "import mine\n\nmine.go() ", "mine.py": "def go(): 1", "bot.toml": "name='b'"}
    assert fingerprint("ada", ada) == fingerprint("bob", bob)
    assert fingerprint("ada", ada) != fingerprint("cy", ada | {"plan.py": "def go(): 2"})


def test_a_draft_that_a_killed_process_left_is_removed_after_a_day(tmp_path):
    for name in ("draft-old", "draft-new"):
        (tmp_path / name / "bot").mkdir(parents=True)
    os.utime(tmp_path / "draft-old", (0, 0))
    with BotCopies(tmp_path).draft():
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["draft-new"]
