"""Stored copies and builds that were altered, and builds that an author left among the files."""

import os
import shutil
import subprocess
import time

import pytest

from arena.bots.copies import BotCopies
from arena.bots.host import Host
from arena.errors import DamagedCopyError
from arena.sandbox.detect import choose_sandbox
from tests.bots.packing import folder_of, pack
from tests.conftest import need

FILES = {"bot.py": "print(1)\n", "data/weights": "12"}
BUILT = {"bot.toml": 'build = "cp made.in made; chmod +x made"\nrun = "./made"', "made.in": "true"}
DAMAGE = {
    "edited": lambda folder, name: (folder / name).write_bytes(
        bytes((folder / name).stat().st_size)
    ),
    "added to": lambda folder, name: (folder / "extra.py").write_text(""),
    "renamed": lambda folder, name: (folder / name).rename(folder / "other"),
    "file deleted": lambda folder, name: (folder / name).unlink(),
    "all deleted": lambda folder, name: shutil.rmtree(folder),
}


@pytest.fixture
def host(tmp_path, copies):
    return Host(choose_sandbox("auto", (tmp_path,))[0], (copies,))


def test_a_digest_is_what_the_first_release_made_it(tmp_path, copies):
    assert copies.add(folder_of(tmp_path / "ada", FILES)) == "2efb79ce47feb409c39b52d5ff8a46e7"


@pytest.mark.parametrize("mend", ["add", "put", "adopt"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_copy_does_not_play_until_it_is_submitted_again(
    tmp_path, copies, host, damage, mend
):
    original, other = folder_of(tmp_path / "ada", FILES), BotCopies(tmp_path / "other")
    digest = other.add(original)
    copies.adopt(other, digest)
    host.program(digest)
    DAMAGE[damage](copies.source(digest), "bot.py")
    for use in (host.program, host.problem, copies.verify, copies.contents):
        with pytest.raises(DamagedCopyError, match="Submit it again"):
            use(digest)
    given = {"add": [original], "put": [other.contents(digest)], "adopt": [other, digest]}
    getattr(copies, mend)(*given[mend])
    assert (host.program(digest).folder / "bot.py").read_text() == FILES["bot.py"]


def test_an_unchanged_copy_is_not_read_again_but_a_backdated_edit_is_seen(
    tmp_path, copies, monkeypatch
):
    digest = copies.add(folder_of(tmp_path / "ada", FILES))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 60)
    copies.verify(digest)
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.open", None)
        assert copies.holds(digest)
    file = copies.source(digest) / "data/weights"
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("13")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not copies.holds(digest)


def test_finder_and_lost_permissions_do_no_damage(tmp_path, copies):
    digest = copies.add(folder_of(tmp_path / "ada", {"start": "#!/bin/sh\n"}))
    (copies.source(digest) / ".DS_Store").write_text("")
    (copies.source(digest) / "start").chmod(0o644)
    assert copies.contents(digest) == [("start", b"#!/bin/sh\n")]
    assert os.access(copies.source(digest) / "start", os.X_OK)


def test_a_bot_with_no_sandbox_cannot_damage_its_copy_by_writing_a_file(tmp_path, copies):
    digest = copies.add(folder_of(tmp_path / "ada", {"bot.sh": "echo > log.txt"}))
    program = Host(choose_sandbox("off", ())[0], (copies,)).program(digest)
    subprocess.run(program.run, cwd=program.folder, check=True)
    assert (program.folder / "log.txt").exists() and copies.holds(digest)


@pytest.mark.parametrize("damage", [*DAMAGE, "not runnable", "no hash"])
def test_a_damaged_build_is_made_again(tmp_path, copies, host, damage):
    digest = copies.add(folder_of(tmp_path / "ada", BUILT))
    host.program(digest)
    if damage == "not runnable":
        (copies.built(digest) / "made").chmod(0o644)
    else:
        DAMAGE.get(damage, DAMAGE["edited"])(copies.built(digest), "made")
    if damage == "no hash":
        (copies.root / f"{digest}.built.hash").unlink()
    folder = host.program(digest).folder
    assert sorted(file.name for file in folder.iterdir()) == ["bot.toml", "made", "made.in"]
    assert (folder / "made").read_text() == "true" and os.access(folder / "made", os.X_OK)


def test_a_build_that_cannot_be_made_again_is_not_the_bots_fault(tmp_path, copies, host):
    digest = copies.add(
        folder_of(tmp_path / "ada", {"bot.toml": 'build = "false"\nrun = "./made"'})
    )
    folder_of(copies.built(digest), {"made": "by the first release"})
    assert (host.program(digest).folder / "made").read_text() == "by the first release"
    (copies.built(digest) / "made").write_text("edited")
    with pytest.raises(DamagedCopyError, match="could not be made again"):
        host.problem(digest)


def test_a_bot_is_adopted_and_removed_with_its_build(tmp_path, copies, host):
    digest = copies.add(folder_of(tmp_path / "ada", BUILT))
    host.program(digest)
    league = BotCopies(tmp_path / "league")
    league.adopt(copies, digest)
    assert league.holds_build(digest)
    assert league.size(digest) == sum(map(len, BUILT.values()))
    league.remove(digest)
    assert [path.name for path in league.root.iterdir()] == ["build.lock"]
    assert league.size(digest) == 0


C = '#include <stdio.h>\nint main(void) { puts("old"); }'
JAVA = 'class Aid { static String say() { return "old"; } }'
MAIN = "class Main { public static void main(String[] a) { System.out.println(Aid.say()); } }"
STALE = {
    "cc": ("main.c", C, "make", "./bot", {"Makefile": "bot: main.o\n\tcc -o bot main.o"}),
    "make": (
        "a.in",
        "echo old",
        "make",
        "sh z.sh",
        {"Makefile": "Z = z.sh\n$(Z): a.in\n\tcp $< $@"},
    ),
    "sh": ("z.in", "echo old", "make z.sh", "sh z.sh", {"Makefile": "%.sh: %.in\n\tcp $< $@"}),
    "javac": ("Aid.java", JAVA, "javac -J-Xmx128m Main.java", "java Main", {"Main.java": MAIN}),
}


@pytest.mark.parametrize(
    ("tool", "form"), [("cc", ""), ("make", ".tar.gz"), ("sh", ""), ("javac", ".zip")]
)
def test_an_edit_is_built_though_an_older_build_lies_beside_it(tmp_path, copies, host, tool, form):
    need(tool, "make")
    source, text, build, run, others = STALE[tool]
    manifest = f'build = "{build}"\nrun = "{run}"'
    folder = folder_of(tmp_path / "ada", {source: text, "bot.toml": manifest} | others)
    subprocess.run(build.split(), cwd=folder, check=True, capture_output=True)
    (folder / source).write_text(text.replace("old", "new"))
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    program = host.program(copies.add(pack(tmp_path, form, files)))
    assert subprocess.check_output(program.run, cwd=program.folder) == b"new\n"


def test_an_empty_folder_that_the_build_writes_to_is_there(tmp_path, copies, host):
    need("make")
    files = {"Makefile": "OUT = obj\n$(OUT)/a.sh:\n\ttouch $@ bin/b", "a.in": ""}
    files["bot.toml"] = 'build = "make"\nrun = "obj/a.sh"'
    assert host.problem(copies.add(folder_of(tmp_path / "ada", files))) is None


def test_a_program_for_another_system_is_explained(tmp_path, copies, host):
    digest = copies.add(folder_of(tmp_path / "ada", {"bot.toml": 'run = "bot"', "bot": b"MZ\0"}))
    assert "compiled for Windows" in host.problem(digest)
