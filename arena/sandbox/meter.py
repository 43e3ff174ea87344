"""Measures a tree of processes: its CPU time, its memory, and its waits for a core."""

import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.sandbox.machine import CLOCK_TICK

ABSENCE = 1.0
"""A longer gap between two readings means that the arena was stopped."""
_CENSUS_AGE = 0.03
"""The seconds for which a list of the machine's processes is used before it is taken again."""
PAGE = os.sysconf("SC_PAGE_SIZE")

# Indexes in /proc/PID/stat, counted from the field after the command's name.
_STATE = 0
_PARENT = 1
_SESSION = 3
PAGE_FAULTS = 7
_REAPED_USER = 13
_REAPED_SYSTEM = 14
_THREADS = 17
_RESIDENT = 21


class Usage(NamedTuple):
    """What a tree of processes uses."""

    cpu: float
    """In seconds, so far."""
    memory: int
    """In resident bytes."""
    tasks: int
    """Processes and threads together."""


class Demand(NamedTuple):
    """How long a tree's threads have wanted a core. A wait is counted only once it has ended."""

    wait: float
    """Seconds spent ready to run but without a core, summed over the threads."""
    by_thread: dict[str, float]
    """For each live thread: the seconds that it has run or waited."""


class Meter(ABC):
    """Reads what one process and all its descendants use."""

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._measured_cpu = 0.0
        """As last measured. It can fall, when a process ends and nobody waits for it."""
        self._cpu = 0.0
        self.births = 0
        """How many new processes the readings have found in the tree, where the system tells."""

    def usage(self) -> Usage:
        """Take a reading.

        Its CPU time only grows, and leaves out what was used while the arena was stopped.
        """
        measured_cpu, memory, tasks = self._measure()
        now = time.monotonic()
        if now - self._read_at < ABSENCE:
            self._cpu += max(0.0, measured_cpu - self._measured_cpu)
        self._measured_cpu = measured_cpu
        self._read_at = now
        return Usage(self._cpu, memory, tasks)

    def exceeds(self, usage: Usage, memory: int) -> bool:
        """Whether the tree, which has just shown this `usage`, holds more than `memory` bytes."""
        return usage.memory > memory

    def demand(self) -> Demand:
        """How long its threads have wanted a core, where the system tells."""
        return Demand(0.0, {})

    @abstractmethod
    def is_running(self) -> bool:
        """Whether any of its threads has a core, or waits for one or for a disk."""

    @abstractmethod
    def _measure(self) -> Usage: ...


def open_meter(pid: int, io_threads: Sequence[int] = ()) -> Meter:
    """A meter for the process `pid` and its descendants.

    `io_threads` are the arena's threads that carry this bot's bytes. Their waits count as its own.
    """
    return _ProcMeter(pid, io_threads) if read_stat("/proc/self") else _PortableMeter(pid)


def _read(path: str) -> bytes:
    """The start of a file in /proc, or nothing if its process has gone."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 4096)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def read_stat(folder: str) -> list[bytes]:
    """The fields of a process or thread, or none if it has gone or there is no /proc."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split(None, _RESIDENT + 1)


def resident_pages(folder: str) -> int:
    """A process's resident pages. It is quicker than `read_stat`, which adds up thread times."""
    fields = _read(f"{folder}/statm").split()
    return int(fields[1]) if fields else 0


def time_waited(thread: threading.Thread) -> float:
    """The seconds that one of this process's threads has waited for a core, where that is known."""
    fields = _read(f"/proc/self/task/{thread.native_id}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def list_numbered(folder: str) -> set[int]:
    """The ids of the processes or threads that a folder of /proc lists."""
    try:
        return {int(name) for name in os.listdir(folder) if name.isdigit()}  # noqa: PTH208
    except OSError:
        return set()


class _Census:
    """The parent and session of every process. Many kernels do not list a process's children."""

    def __init__(self) -> None:
        self.kin: dict[int, tuple[int, int]] = {}
        """By process id: its parent and its session."""
        self.edition = 0
        """Goes up whenever the set of processes has changed."""
        self._taken_at = 0.0

    def take(self, max_age: float) -> None:
        """List the processes again, unless that was done in the last `max_age` seconds."""
        now = time.monotonic()
        if now - self._taken_at < max_age:
            return
        pids = list_numbered("/proc")
        # After a pause, a number may have passed to another process.
        known = self.kin if now - self._taken_at < ABSENCE else {}
        self._taken_at = now
        if pids != known.keys():
            self.edition += 1
            self.kin = {pid: known.get(pid) or self._look_up(pid) for pid in pids}

    @staticmethod
    def _look_up(pid: int) -> tuple[int, int]:
        stat = read_stat(f"/proc/{pid}")
        return (int(stat[_PARENT]), int(stat[_SESSION])) if stat else (0, 0)


_census = _Census()


class _ProcMeter(Meter):
    """The meter for Linux, which reads /proc."""

    def __init__(self, pid: int, io_threads: Sequence[int]) -> None:
        super().__init__()
        self._root = pid
        self._members = {pid}
        self._edition = -1
        self._io_threads = [f"/proc/self/task/{thread}" for thread in io_threads]
        self._waits: dict[str, int] = {}
        """By thread: the nanoseconds that it had waited for a core at the last reading."""
        self._waited = 0
        """The nanoseconds that all its threads have waited, those that have ended included."""

    def _find_members(self, max_age: float = _CENSUS_AGE) -> None:
        """Bring the set of the tree's processes up to date."""
        _census.take(max_age)
        if self._edition == _census.edition:
            return
        self._edition = _census.edition
        self._members = (self._members & _census.kin.keys()) | {self._root}
        while born := {
            pid
            for pid, (parent, session) in _census.kin.items()
            if (parent in self._members or session == self._root) and pid not in self._members
        }:
            self._members |= born
            self.births += len(born)

    def _measure(self) -> Usage:
        self._find_members()
        cpu = 0.0
        pages = tasks = 0
        for pid in self._members:
            if stat := read_stat(f"/proc/{pid}"):
                with suppress(OSError):
                    # The process's CPU clock, as clock_getcpuclockid(3) numbers it: unlike the
                    # threads' own figures, it is exact and remembers threads that have ended.
                    cpu += time.clock_gettime(~pid << 3 | 2)
                cpu += (int(stat[_REAPED_USER]) + int(stat[_REAPED_SYSTEM])) * CLOCK_TICK
                pages += int(stat[_RESIDENT])
                tasks += int(stat[_THREADS])
        return Usage(cpu, pages * PAGE, tasks)

    def exceeds(self, usage: Usage, memory: int) -> bool:
        if usage.memory <= memory:
            return False
        # Forked processes share pages, which the quick figure counts once for each.
        return sum(map(_share_of_memory, self._members)) > memory

    def _threads(self) -> Iterator[tuple[int, str]]:
        """Each thread's process and its folder in /proc."""
        for pid in sorted(self._members, reverse=True):
            for thread in sorted(list_numbered(f"/proc/{pid}/task")):
                yield pid, f"/proc/{pid}/task/{thread}"
        for folder in self._io_threads:
            yield os.getpid(), folder

    def demand(self) -> Demand:
        waits = {}
        by_thread = {}
        for _, thread in self._threads():
            if fields := _read(f"{thread}/schedstat").split():
                ran, waited = int(fields[0]), int(fields[1])
                waits[thread] = waited
                by_thread[thread] = (ran + waited) / 1e9
                self._waited += max(0, waited - self._waits.get(thread, 0))
        self._waits = waits
        return Demand(self._waited / 1e9, by_thread)

    def is_running(self) -> bool:
        # State R is running or ready to, and D is waiting for a disk. But a parent that waits in
        # vfork() is in state D too, so D counts only for a process with no children.
        parents = {_census.kin.get(pid, (0, 0))[0] for pid in self._members}
        for pid, thread in self._threads():
            state = read_stat(thread)[: _STATE + 1]
            if state == [b"R"] or (state == [b"D"] and pid not in parents):
                return True
        # It may be waiting for a child that is new. That child counts from the next reading, so
        # children too brief to be measured pass for sleep, and are paid for in that way.
        self._find_members(max_age=0)
        return False


def _share_of_memory(pid: int) -> int:
    """A process's resident bytes, with each shared page divided among those who share it."""
    fields = _read(f"/proc/{pid}/smaps_rollup").partition(b"\nPss:")[2].split()
    if fields:
        return int(fields[0]) * 1024
    stat = read_stat(f"/proc/{pid}")
    return int(stat[_RESIDENT]) * PAGE if stat else 0


class _PortableMeter(Meter):
    """The meter for systems without /proc, which do not tell how long a core was waited for."""

    def __init__(self, pid: int) -> None:
        import psutil

        super().__init__()
        self._root = psutil.Process(pid)
        self._gone = psutil.Error

    def _measure(self) -> Usage:
        cpu = 0.0
        memory = tasks = 0
        with suppress(self._gone):
            for process in (self._root, *self._root.children(recursive=True)):
                with suppress(self._gone), process.oneshot():
                    # User and system time: its own, and that of the children it has waited for.
                    cpu += sum(process.cpu_times()[:4])
                    memory += process.memory_info().rss
                    tasks += process.num_threads()
        return Usage(cpu, memory, tasks)

    def is_running(self) -> bool:
        return False  # Unknown, so all the time that passes is charged.
