"""Bots as people bring them."""

import os
import stat
import zipfile

import pytest

from arena import BotError
from arena.bots.copies import BotCopies
from arena.bots.files import MAX_BYTES
from arena.bots.manifest import read_manifest
from tests.matches import kinds, play
from tests.scripts import BOTS, sdk_bot

SCRIPT = sdk_bot("pass", "# Zoë's bot")


@pytest.fixture
def copies(tmp_path):
    return BotCopies(tmp_path / "copies")


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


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
    zipped = zip_of(
        tmp_path / "bot.zip", {"My Bot/": "", "__MACOSX/My Bot/._bot.py": "x"} | wrapped
    )
    digest = copies.add(folder_of(tmp_path / "clean", files))
    assert copies.add(messy) == copies.add(zipped) == digest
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
    manifest = '\ufeffrun = "python \'my bot.py\' --fast"\r\nbuild = ["make", "a b"]\r\n'
    it = read_manifest(folder_of(tmp_path, {"bot.toml": manifest}))
    assert (it.run, it.build) == (("python", "my bot.py", "--fast"), ("make", "a b"))
