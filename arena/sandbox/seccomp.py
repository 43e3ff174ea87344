"""A system-call filter that closes the ways round a sandboxed bot's limits and its clock."""

import errno
import platform
import struct

# The instructions of classic BPF.
_LOAD = 0x20
_IF_EQUAL = 0x15
_IF_AT_LEAST = 0x35
_IF_BITS = 0x45
_RETURN = 0x06
# Offsets in the kernel's description of a system call.
_NUMBER = 0
_ARCHITECTURE = 4
_FIRST_ARGUMENT = 16
# What the filter returns. An error number is added to _FAIL.
_ALLOW = 0x7FFF0000
_FAIL = 0x00050000

_NEW_USER_NAMESPACE = 0x10000000
_X32_CALLS = 0x40000000

# Numbers are (x86-64, AArch64).
_MACHINES = {"x86_64": 0, "aarch64": 1}
_ARCHITECTURES = (0xC000003E, 0xC00000B7)
_CLONE = (56, 220)
_ANSWERS = {
    (272, 97): errno.EPERM,  # unshare: in a namespace of its own it could mount a tmpfs
    (435, 435): errno.ENOSYS,  # clone3: its flags cannot be inspected, and libc falls back
    (319, 279): errno.ENOSYS,  # memfd_create: memory that no process shows
    (29, 194): errno.ENOSYS,  # shmget: likewise
    (68, 186): errno.ENOSYS,  # msgget: likewise
    (64, 190): errno.ENOSYS,  # semget: likewise
    (425, 425): errno.ENOSYS,  # io_uring_setup: calls that this filter would not see
    (248, 217): errno.ENOSYS,  # add_key: keyrings outlive the leg
    (249, 218): errno.ENOSYS,  # request_key
    (250, 219): errno.ENOSYS,  # keyctl: and may hold the organiser's keys
    # These seem to succeed, as runtimes expect, and do nothing.
    (203, 122): 0,  # sched_setaffinity: it would leave its table's cores
    (141, 140): 0,  # setpriority: it would wait for a core by choice, which is not charged
    (144, 119): 0,  # sched_setscheduler: likewise
    (314, 274): 0,  # sched_setattr: likewise
    (24, 124): 0,  # sched_yield: likewise
}


def program() -> bytes | None:
    """The filter in classic BPF, or None on a processor whose numbers are not listed."""
    column = _MACHINES.get(platform.machine())
    if column is None:
        return None
    # A step is an instruction, how many steps to skip if its test holds, how many if it does not,
    # and the instruction's operand.
    refuse = (_RETURN, 0, 0, _FAIL | errno.EPERM)
    steps = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, _ARCHITECTURES[column]),
        refuse,
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        refuse,
    ]
    for numbers, answer in _ANSWERS.items():
        steps += [(_IF_EQUAL, 0, 1, numbers[column]), (_RETURN, 0, 0, _FAIL | answer)]
    steps += [
        (_IF_EQUAL, 0, 3, _CLONE[column]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_IF_BITS, 0, 1, _NEW_USER_NAMESPACE),
        refuse,
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("=HBBI", *step) for step in steps)
