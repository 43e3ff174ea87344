"""What a bot in the foreground can do to the terminal, which here is one that the test made."""

import os
import select
import subprocess
import sys

import pytest

from arena.sandbox.terminal import ColourFilter

RUN_IN_FOREGROUND = """
import fcntl, sys, termios, time
from arena.model.limits import Caps
from arena.sandbox.detect import choose_sandbox
from arena.sandbox.process import Process
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
process = Process(choose_sandbox(sys.argv[1], ())[0], Caps(1 << 30), foreground=True)
process.start([sys.executable, "-c", sys.argv[2]], process.sockets)
while process.exit_code() is None:
    time.sleep(0.01)
process.kill()
print("the arena read", input("next? "))
"""
BOT = r"""
import contextlib, os
print("you said", input("\x1b[31m(Pdb) "))
for target in (0, 1, 2, "/dev/tty", "/dev/console", "/proc/self/fd/0", "/dev/stderr"):
    with contextlib.suppress(OSError):
        if target != "/dev/console" or os.getcwd() == "/bot":
            descriptor = os.open(target, os.O_WRONLY) if isinstance(target, str) else target
            os.write(descriptor, b"\x1b]52;c;aGk=\x07")
"""


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("\x1b[1;38:5:9mré\x1b[m\r\n", "\x1b[1;38:5:9mré\x1b[m\n\x1b[0m"),
        ("\x1b]52;c;aGk=\x07", r"\x1b]52;c;aGk=\x07"),
        ("\x1b[2J\x1b[>4;2m\x9b31m\rover", r"\x1b[2J\x1b[>4;2m\x9b31m\rover"),
        ("\x1b\x1b[0m[2J", "\\x1b\x1b[0m[2J\x1b[0m"),
        ("cut \x1b[3", r"cut \x1b[3"),
    ],
)
def test_only_colour_gets_through_however_it_is_split(written, shown):
    data = written.encode()
    for size in range(1, len(data) + 1):
        feed = ColourFilter().feed
        pieces = [data[start : start + size] for start in range(0, len(data), size)]
        assert "".join(map(feed, [*pieces, b""])) == shown


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_prompt_shows_at_once_and_the_bot_cannot_reach_the_terminal(sandbox):
    screen, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    command = [sys.executable, "-c", RUN_IN_FOREGROUND, sandbox, BOT]
    process = subprocess.Popen(command, start_new_session=True, **streams)
    seen = b""
    try:
        for prompt, typed in ((b"(Pdb) ", b"one\n"), (b"next? ", b"two\n"), (b"read two", b"")):
            while prompt not in seen:
                assert select.select([screen], [], [], 60)[0], seen
                seen += os.read(screen, 4096)
            os.write(screen, typed)
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(terminal)
    assert b"\x1b[31m(Pdb) " in seen and b"you said one" in seen
    assert b"\x1b]" not in seen and rb"\x1b]52" in seen
