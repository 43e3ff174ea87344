"""Archives and TOML files from strangers: each is read rightly, or refused quickly and clearly."""

import gzip
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import BotError
from arena.bots.copies import BotCopies
from arena.bots.manifest import read_manifest
from tests.bots.packing import FORMS, Link, folder_of, pack, tarred, zip_of, zipped

# The caps are on CPU time and memory, so a busy machine cannot fail the test.
CAPPED = """
import resource, sys
from pathlib import Path
from arena import ArenaError
from arena.bots.copies import BotCopies
from arena.toml_file import parse_toml
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20, 300 * 2**20))
for path in map(Path, sys.argv[2:]):
    try:
        if path.name == "arena.toml":
            parse_toml(path.read_bytes(), path.name, ["rules"])
        BotCopies(Path(sys.argv[1])).add(path)
    except ArenaError as error:
        print(str(error).splitlines()[0])
"""


def tar_header(size, kind=tarfile.REGTYPE):
    header = tarfile.TarInfo("bot.py")
    header.size, header.type = size, kind
    return header.tobuf(tarfile.GNU_FORMAT)


def test_what_would_hang_or_fill_the_memory_is_refused_quickly(tmp_path):
    links = {f"d{n}/{side}": Link(f"../d{n + 1}") for n in range(30) for side in "ab"}
    links["d30/.git/HEAD"] = ""
    environments = {f"env{n}/pyvenv.cfg": "" for n in range(60_000)}
    dotted = ".".join(["rules"] + ["a"] * 30_000) + " = 1"
    deep_table = "[" + ". ".join(["a"] + ["'a'"] * 9000) + "]"
    archives = {
        "bomb.tgz": gzip.compress(tar_header(2**40)),
        "notes.tgz": gzip.compress(tar_header(2**30, tarfile.XHDTYPE)),
        "back.tar": tar_header(-512),
        "chain.tgz": gzip.compress(tar_header(0, tarfile.GNUTYPE_LONGNAME) * 3000),
        "deep.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": ""})})})}),
    }
    folder = folder_of(tmp_path / "files", archives | {"arena.toml": dotted})
    cases = [
        (folder_of(tmp_path / "links", links), "once for each link"),
        (zip_of(tmp_path / "links.zip", links), "once for each link"),
        (zip_of(tmp_path / "environments.zip", environments), "holds no files"),
        (folder_of(tmp_path / "key", {"bot.toml": dotted}), "dotted parts"),
        (folder_of(tmp_path / "table", {"bot.toml": deep_table}), "dotted parts"),
        (folder_of(tmp_path / "hex", {"bot.toml": f"run = {16**9000 - 1:#x}"}), "too large"),
        (folder / "arena.toml", "dotted parts"),
        (folder / "bomb.tgz", "too large"),
        (folder / "notes.tgz", "too large"),
        (folder / "back.tar", "negative size"),
        (folder / "chain.tgz", "ends too soon"),
        (folder / "deep.zip", "archives inside one another"),
    ]
    command = [sys.executable, "-c", CAPPED, tmp_path / "copies", *(path for path, _ in cases)]
    refusals = subprocess.check_output(command, text=True).splitlines()
    for refusal, (_, words) in zip(refusals, cases, strict=True):
        assert words in refusal


def test_an_archive_that_is_slow_to_unpack_is_refused(tmp_path, copies, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr("time.thread_time", lambda: next(clock))
    (tmp_path / "bot.tgz").write_bytes(gzip.compress(b"") * 500_000)
    with pytest.raises(BotError, match="too long to unpack"):
        copies.add(tmp_path / "bot.tgz")


def outcome(copies, path):
    """The digest of a sound copy, or None for a refusal."""
    try:
        digest = copies.add(path)
    except BotError as error:
        assert str(copies.root.parent) not in str(error)
        return None
    assert BotCopies(copies.root.with_name("worker")).put(copies.contents(digest)) == digest
    return digest


FOLDERS = st.lists(st.sampled_from(["src", "é d", ".git", "conda-meta", "__MACOSX"]), max_size=2)
NAMES = st.sampled_from(["bot.py", "a.sh", "bot.toml", "pyvenv.cfg", "._x", "w.bin", "in.zip"])
PATHS = st.builds(lambda folders, name: "/".join([*folders, name]), FOLDERS, NAMES)
LINKS = st.sampled_from(["src", "..", ".", "w.bin", "../bot.py", "/", "../../../..", "src/w.bin"])
CONTENTS = st.binary(max_size=8) | st.just(zipped({"main.py": ""})) | LINKS.map(Link)


@given(st.dictionaries(PATHS, CONTENTS, max_size=6), st.booleans())
def test_a_folder_its_zip_and_its_tar_are_one_bot_or_all_refused(files, has_script):
    with tempfile.TemporaryDirectory() as name:
        copies = BotCopies(Path(name, "copies"))
        files = files | ({"main.py": ""} if has_script else {})
        assert len({outcome(copies, pack(Path(name), form, files)) for form in FORMS}) == 1


SOUND = {
    "ada/bot.py": "print(1)",
    "ada/é/" + "w".ljust(120, "w"): "12" * 50,
    "ada/l": Link("bot.py"),
}
ARCHIVES = [
    zipped(SOUND),
    *(tarred(SOUND, kind) for kind in ("bz2", "xz")),
    tarred(SOUND, "")[:4608],
]
EDITS = st.lists(st.tuples(st.integers(0, 5000), st.binary(max_size=4)), min_size=1, max_size=4)


@pytest.mark.parametrize("sound", ARCHIVES, ids=["zip", "bz2", "xz", "tar"])
@given(edits=EDITS)
def test_a_damaged_archive_is_refused_or_read(sound, edits):
    data = bytearray(sound)
    for offset, new in edits:
        start = offset % len(data)
        data[start : start + max(1, len(new))] = new
    with tempfile.TemporaryDirectory() as name:
        path = folder_of(Path(name), {"bot.zip": bytes(data)}) / "bot.zip"
        outcome(BotCopies(Path(name, "copies")), path)
        assert {left.name for left in Path(name).iterdir()} <= {"bot.zip", "copies", "worker"}


PIECES = st.sampled_from(
    [*"\"'\\[]{}=.,#\n\t\0 a1é“", "\\b", "\\u0000", "nan", "true", "2025-01-01"]
)
LINES = st.tuples(
    st.sampled_from(["name", "run", "build", "transport", "params", "params.a"]),
    st.sampled_from(["{}", '"{}"', "'{}'", '["{}"]', "{{a = {}}}"]),
    st.lists(PIECES, max_size=5).map("".join),
).map(lambda line: f"{line[0]} = {line[1].format(line[2])}")


@given(st.lists(LINES, max_size=2), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_manifest_is_refused_or_gives_commands_that_can_be_started(lines, encoding):
    with tempfile.TemporaryDirectory() as name, suppress(BotError):
        files = {"bot.toml": "\n".join(lines).encode(encoding), "bot.py": ""}
        manifest = read_manifest(folder_of(Path(name), files))
        assert manifest.run
        assert all("\0" not in word for word in (*manifest.run, *manifest.build))
