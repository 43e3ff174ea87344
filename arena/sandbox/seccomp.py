"""A system-call filter that closes the ways round a sandboxed bot's limits and its clock.

It also closes the calls by which a bot could leave a note for its next leg, or read one.
"""

import errno
import platform
import struct
from functools import cache
from typing import NamedTuple

# The instructions of classic BPF.
_LOAD = 0x20
_AND = 0x54
_IF_EQUAL = 0x15
_IF_AT_LEAST = 0x35
_RETURN = 0x06
# Offsets in the kernel's description of a system call.
_NUMBER = 0
_ARCHITECTURE = 4
_ARGUMENTS = 16
_BYTES_OF_AN_ARGUMENT = 8
# What the filter returns. An error number is added to _FAIL.
_ALLOW = 0x7FFF0000
_FAIL = 0x00050000
_PRETEND = 0
"""In place of an error number: the call seems to succeed, as runtimes expect, and does nothing."""

_X32_CALLS = 0x40000000

# Pairs of numbers are (x86-64, AArch64). None stands for a call that the processor lacks.
_Numbers = tuple[int | None, int | None]
_MACHINES = {"x86_64": 0, "aarch64": 1}
_ARCHITECTURES = (0xC000003E, 0xC00000B7)
_ANSWERS: dict[_Numbers, int] = {
    # Ways round the limits.
    (272, 97): errno.EPERM,  # unshare: in a namespace of its own it could mount a tmpfs
    (435, 435): errno.ENOSYS,  # clone3: its flags cannot be inspected, and libc falls back
    (319, 279): errno.ENOSYS,  # memfd_create: memory that no process shows
    (29, 194): errno.ENOSYS,  # shmget: likewise
    (68, 186): errno.ENOSYS,  # msgget: likewise
    (64, 190): errno.ENOSYS,  # semget: likewise
    (425, 425): errno.ENOSYS,  # io_uring_setup: calls that this filter would not see
    # Ways round the clock.
    (203, 122): _PRETEND,  # sched_setaffinity: it would leave its table's cores
    (141, 140): _PRETEND,  # setpriority: it would wait for a core by choice, which is not charged
    (144, 119): _PRETEND,  # sched_setscheduler: likewise
    (314, 274): _PRETEND,  # sched_setattr: likewise
    (24, 124): _PRETEND,  # sched_yield: likewise
    (276, 77): errno.ENOSYS,  # tee: a line bot could read its input, and seem to be still starting
    # Ways to change what the kernel has cached, or to ask what it has.
    (221, 223): _PRETEND,  # fadvise64: drops a file's pages
    (187, 213): _PRETEND,  # readahead: loads chosen pages
    (440, 440): errno.ENOSYS,  # process_madvise: drops mapped pages
    (27, 232): errno.ENOSYS,  # mincore: tells which pages are cached
    (451, 451): errno.ENOSYS,  # cachestat: likewise
    (279, 239): errno.ENOSYS,  # move_pages: likewise
    (206, 0): errno.ENOSYS,  # io_setup: likewise, by a read with RWF_NOWAIT
    (437, 437): errno.ENOSYS,  # openat2: RESOLVE_CACHED tells which names are cached
    # Other things that outlive the leg.
    (248, 217): errno.ENOSYS,  # add_key: keyrings
    (249, 218): errno.ENOSYS,  # request_key
    (250, 219): errno.ENOSYS,  # keyctl: which may hold the organiser's keys too
    (103, 116): errno.EPERM,  # syslog: the kernel logs the name of a process that crashes
    (321, 280): errno.ENOSYS,  # bpf: its objects, and their numbers, are the whole machine's
    (298, 241): errno.ENOSYS,  # perf_event_open: the machine's counters
    # Ways to hand a note to a bot at another table, by a file that both can see.
    (73, 32): _PRETEND,  # flock
    (253, None): errno.ENOSYS,  # inotify_init: tells when another process opens a file
    (294, 26): errno.ENOSYS,  # inotify_init1: likewise
    (300, 262): errno.ENOSYS,  # fanotify_init: likewise
}
"""The calls that are never made, and the answer that each gets."""

# The calls that are denied only for some arguments, and those arguments.
_CLONE = (56, 220)
_OPEN = (2, None)
_OPENAT = (257, 56)
_PREADV2 = (327, 286)
_MADVISE = (28, 233)
_IOCTL = (16, 29)
_FCNTL = (72, 25)
_NEW_USER_NAMESPACE = 0x10000000
_O_DIRECT = (0o40000, 0o200000)
_F_SETFL = 4
_RWF_NOWAIT = 0x08
_RWF_DONTCACHE = 0x80
_CACHE_ADVICE = (1, 2, 3, 20, 21)
"""MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED, MADV_COLD and MADV_PAGEOUT."""
_LOCK_COMMANDS = (6, 7, 37, 38)
"""F_SETLK, F_SETLKW, F_OFD_SETLK and F_OFD_SETLKW, whose locks show at other tables."""
_NOTE_COMMANDS = (1024, 1026, 1036)
"""F_SETLEASE and F_NOTIFY, which are like inotify. F_SET_RW_HINT leaves a number on a file."""


class _Argument(NamedTuple):
    """A condition that holds if one of a call's arguments, masked, equals `value`."""

    number: int
    """Counts from 0. Only the low 32 bits are read, which is all that the kernel reads of these."""
    value: int
    mask: int = 0xFFFFFFFF


class _Rule(NamedTuple):
    """A call gets `answer`, and is not made, if all the conditions hold."""

    call: _Numbers
    answer: int
    conditions: tuple[_Argument, ...] = ()


class _Step(NamedTuple):
    """One instruction. A test skips `if_true` or `if_false` of the steps that follow it."""

    instruction: int
    operand: int
    if_true: int = 0
    if_false: int = 0


def _rules(column: int) -> list[_Rule]:
    """All the rules, for the processor whose numbers are in that column."""
    rules = [_Rule(call, answer) for call, answer in _ANSWERS.items()]
    rules.append(_Rule(_CLONE, errno.EPERM, (_has_flag(0, _NEW_USER_NAMESPACE),)))
    rules += [_Rule(_MADVISE, _PRETEND, (_Argument(2, advice),)) for advice in _CACHE_ADVICE]
    rules += [_Rule(_FCNTL, _PRETEND, (_Argument(1, command),)) for command in _LOCK_COMMANDS]
    rules += [_Rule(_FCNTL, errno.EINVAL, (_Argument(1, command),)) for command in _NOTE_COMMANDS]
    # The requests of type "f" are the file system's own. Some show or clear its caches.
    rules.append(_Rule(_IOCTL, errno.ENOTTY, (_Argument(1, ord("f") << 8, mask=0xFF00),)))
    # A read that must not wait tells whether a page is cached. Here it always finds that it is not.
    rules.append(_Rule(_PREADV2, errno.EAGAIN, (_has_flag(5, _RWF_NOWAIT),)))
    rules.append(_Rule(_PREADV2, errno.EOPNOTSUPP, (_has_flag(5, _RWF_DONTCACHE),)))
    # On some file systems, a direct read drops the cached pages.
    direct = _O_DIRECT[column]
    rules += [
        _Rule(_OPEN, errno.EINVAL, (_has_flag(1, direct),)),
        _Rule(_OPENAT, errno.EINVAL, (_has_flag(2, direct),)),
        _Rule(_FCNTL, errno.EINVAL, (_Argument(1, _F_SETFL), _has_flag(2, direct))),
    ]
    return rules


def _has_flag(argument: int, flag: int) -> _Argument:
    return _Argument(argument, flag, mask=flag)


def _steps(number: int, rule: _Rule) -> list[_Step]:
    """The steps of one rule, built from the last. A test that fails skips all that follow it."""
    steps = [_Step(_RETURN, _FAIL | rule.answer)]
    for condition in rule.conditions:
        steps = [
            _Step(_LOAD, _ARGUMENTS + condition.number * _BYTES_OF_AN_ARGUMENT),
            _Step(_AND, condition.mask),
            _Step(_IF_EQUAL, condition.value, if_false=len(steps)),
            *steps,
        ]
    if rule.conditions:
        steps.append(_Step(_LOAD, _NUMBER))  # The next rule expects the call's number.
    return [_Step(_IF_EQUAL, number, if_false=len(steps)), *steps]


@cache
def program() -> bytes | None:
    """The filter in classic BPF, or None on a processor whose numbers are not listed."""
    column = _MACHINES.get(platform.machine())
    if column is None:
        return None
    refuse = _Step(_RETURN, _FAIL | errno.EPERM)
    steps = [
        _Step(_LOAD, _ARCHITECTURE),
        _Step(_IF_EQUAL, _ARCHITECTURES[column], if_true=1),
        refuse,
        _Step(_LOAD, _NUMBER),
        _Step(_IF_AT_LEAST, _X32_CALLS, if_false=1),
        refuse,
    ]
    for rule in _rules(column):
        if (number := rule.call[column]) is not None:
            steps += _steps(number, rule)
    steps.append(_Step(_RETURN, _ALLOW))
    return b"".join(
        struct.pack("=HBBI", step.instruction, step.if_true, step.if_false, step.operand)
        for step in steps
    )
