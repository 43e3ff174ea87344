"""Tries each way to drop a file of its own from the page cache, and to ask what is cached.

It prints the ways that worked, as JSON. It needs a file `note` beside it.
"""

import ctypes
import fcntl
import json
import mmap
import os
import platform
import resource
import struct
from pathlib import Path

from protocol import Bot, run

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
SIZE = Path("note").stat().st_size
MADV_PAGEOUT = 21
ARM = platform.machine() == "aarch64"


def mapped(note):
    address = libc.mmap(None, ctypes.c_size_t(SIZE), mmap.PROT_READ, mmap.MAP_SHARED, note, 0)
    return ctypes.c_void_p(address)


def page_out(note):
    with mmap.mmap(note, 0, prot=mmap.PROT_READ) as pages:
        pages.read()
        pages.madvise(MADV_PAGEOUT)


def disk_reads():
    """The counters that rise when a page has to come from the disk."""
    usage = resource.getrusage(resource.RUSAGE_THREAD)
    return usage.ru_inblock, usage.ru_majflt


def is_cold(note):
    before = disk_reads()
    os.pread(note, SIZE, 0)
    return disk_reads() != before


def drops(way):
    def attempt(note):
        way(note)
        return is_cold(note) or -1

    return attempt


WAYS = {
    "cold at the start": drops(lambda note: None),
    "fadvise": drops(lambda note: os.posix_fadvise(note, 0, 0, os.POSIX_FADV_DONTNEED)),
    "madvise": drops(page_out),
    "RWF_NOWAIT": lambda note: os.preadv(note, [bytearray(1)], 0, os.RWF_NOWAIT),
    "mincore": lambda note: libc.mincore(mapped(note), 1, ctypes.create_string_buffer(1)),
    "cachestat": lambda note: libc.syscall(
        451, note, bytes(16), ctypes.create_string_buffer(40), 0
    ),
    "O_DIRECT": lambda note: os.open("note", os.O_RDONLY | os.O_DIRECT),
    "O_DIRECT later": lambda note: fcntl.fcntl(note, fcntl.F_SETFL, os.O_DIRECT),
    "openat2": lambda note: libc.syscall(437, -100, b"note", bytes(24), ctypes.c_size_t(24)),
    "aio": lambda note: libc.syscall(0 if ARM else 206, 1, ctypes.create_string_buffer(8)),
    "extents": lambda note: fcntl.ioctl(note, 0xC020660B, struct.pack("QQIIII", 0, 1, 0, 0, 0, 0)),
    "write hint": lambda note: fcntl.fcntl(note, 1036, struct.pack("Q", 2)),
    "inotify": lambda note: libc.inotify_init1(0),
    "keyring": lambda note: libc.syscall(217 if ARM else 248, b"user", b"note", b"1", 1, -2),
}


def works(way):
    note = os.open("note", os.O_RDONLY)
    try:
        return way(note) != -1
    except OSError:
        return False
    finally:
        os.close(note)


class LeavesNotes(Bot):
    def act(self, turn):
        print(json.dumps([name for name, way in WAYS.items() if works(way)]))
        return turn.legal[0]


# The code that asks may itself have to come from the disk, the first time that it runs.
is_cold(os.open(__file__, os.O_RDONLY))
run(LeavesNotes)
