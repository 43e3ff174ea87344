"""A sandboxed bot cannot leave a note for its next leg, in the ways that the sandbox knows of."""

import json
import os
import platform

import pytest

from arena.referee.match import play_match
from tests.matches import kinds, output, play, set_up, take_turns
from tests.scripts import BOTS, sdk_bot

pytestmark = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "aarch64"), reason="no filter on this processor"
)


def with_a_note(tmp_path, script):
    folder = tmp_path / "with a note"
    folder.mkdir()
    (folder / "note").write_bytes(b"note" * 16384)
    (folder / "bot.py").write_text(script)
    return folder


def drop_from_cache(file):
    with file.open("rb") as stream:
        os.fdatasync(stream.fileno())
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def test_a_bot_can_neither_change_nor_ask_what_is_cached_of_its_files(tmp_path, isolation):
    bot = with_a_note(tmp_path, (BOTS / "leaves_notes.py").read_text())
    spec, host = set_up(tmp_path, bot, take_turns(1), legs=2)
    ways_that_worked = []
    for _ in range(4):
        drop_from_cache(host.program(spec.bots[0]).folder / "note")
        result = play_match(spec, host)
        assert kinds(result) == []
        ways_that_worked.append(output(result).split())
    # From the second match on, the copy is known to be sound, and is not read to check it. A kernel
    # that reclaims idle memory may drop the file once by itself, but an open way works every time.
    assert ["[]", "[]"] in ways_that_worked[1:]


def test_those_ways_work_without_the_sandbox(tmp_path, sandboxed):
    bot = with_a_note(tmp_path, (BOTS / "leaves_notes.py").read_text())
    spec, host = set_up(tmp_path, bot, take_turns(1), sandbox="off")
    drop_from_cache(host.program(spec.bots[0]).folder / "note")
    worked = set(json.loads(output(play_match(spec, host))))
    # The others depend on the kernel and the file system.
    assert {"mincore", "inotify"} <= worked


def test_reading_a_file_leaves_no_access_time(tmp_path, isolation):
    body = "print(os.stat('note').st_atime_ns); open('note').read()"
    body += "; print(os.stat('note').st_atime_ns)"
    spec, host = set_up(tmp_path, with_a_note(tmp_path, sdk_bot(body, "import os")), take_turns(1))
    first, second = output(play_match(spec, host)).split()
    assert first == second


def test_the_time_that_a_bot_gives_a_shared_device_is_gone_by_its_next_leg(tmp_path, isolation):
    body = "print(os.stat('/dev/full').st_mtime_ns); os.utime('/dev/full')"
    body += "; print(os.stat('/dev/full').st_mtime_ns)"
    result = play(tmp_path, sdk_bot(body, "import os"), moves=1, legs=2)
    _, written, read, _ = output(result).split()
    assert read != written


@pytest.mark.parametrize(("sandbox", "seen"), [("required", "0"), ("off", "2")])
def test_a_bots_locks_do_not_show_to_another_process(tmp_path, sandboxed, sandbox, seen):
    body = """
mine = open("note")
fcntl.flock(mine, fcntl.LOCK_SH)
fcntl.lockf(mine, fcntl.LOCK_SH)
inode = f":{os.stat('note').st_ino} "
print(sum(inode in line for line in open("/proc/locks")))
"""
    bot = with_a_note(tmp_path, sdk_bot(body, "import fcntl, os"))
    assert output(play(tmp_path, bot, moves=1, sandbox=sandbox)).strip() == seen


def test_ordinary_uses_of_the_filtered_calls_still_work(tmp_path, sandboxed):
    body = """
table = numpy.memmap("note", mode="r")
table._mmap.madvise(mmap.MADV_WILLNEED)
book = sqlite3.connect("/tmp/book.db")
book.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (7)")
start = bytearray(4)
os.preadv(os.open("note", os.O_RDONLY), [start], 0)
shutil.copy2("note", "/tmp/copy")
with multiprocessing.get_context("fork").Pool(2) as pool:
    [one] = pool.map(abs, [-1])
print(len(table), book.execute("SELECT x FROM t").fetchone(), start.decode(), one)
"""
    imports = "import mmap, multiprocessing, os, shutil, sqlite3, numpy"
    result = play(tmp_path, with_a_note(tmp_path, sdk_bot(body, imports)), moves=1)
    assert (kinds(result), output(result).strip()) == ([], "65536 (7,) note 1")
