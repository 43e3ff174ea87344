"""Stands between the user's terminal and a bot in the foreground, which never holds it."""

import codecs
import os
import re
import select
import sys
import threading
from contextlib import suppress

from arena.text import printable

_COLOUR = re.compile(r"(\x1b\[[0-9;:]{0,64}m)")
_UNFINISHED = re.compile(r"(\x1b(\[[0-9;:]{0,64})?|\r)\Z")
"""What may yet turn out to be a colour or a line's end, and so is held back."""
_PLAIN = "\x1b[0m"
_CHUNK = 65536


class ColourFilter:
    """Lets text and colour (SGR) through, and spells out all else that could steer a terminal."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self._coloured = False

    def feed(self, data: bytes) -> str:
        """The text to show now. No bytes mean the end, at which the colours are reset."""
        text = self._held + self._decoder.decode(data, final=not data)
        unfinished = _UNFINISHED.search(text) if data else None
        self._held = unfinished[0] if unfinished else ""
        parts = _COLOUR.split(text.removesuffix(self._held))
        # The parts are text and colour by turns.
        parts[::2] = map(printable, parts[::2])
        self._coloured |= len(parts) > 1
        return "".join(parts) + (_PLAIN if self._coloured and not data else "")


class Terminal:
    """Pipes to give a bot as its standard streams, joined to this process's own by threads.

    Its input is a pipe too, because a terminal's input can be written to.
    """

    def __init__(self) -> None:
        its_input, self._typed = os.pipe()
        output, its_output = os.pipe()
        errors, its_errors = os.pipe()
        self.streams = (its_input, its_output, its_errors)
        """The caller closes these once the bot has them."""
        self._closing, self._close = os.pipe()
        """A pipe that wakes the thread that waits for the keyboard: closing `_close` does it."""
        self._threads = [
            threading.Thread(target=_show, args=({output: 1, errors: 2},), daemon=True),
            threading.Thread(target=self._pass_input, daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def _pass_input(self) -> None:
        """Copy what is typed to the bot, until `close` is called or the input ends."""
        with suppress(OSError):
            while self._closing not in select.select([0, self._closing], [], [])[0]:
                if _is_background_job():  # Reading the terminal would stop the arena.
                    select.select([self._closing], [], [], 0.1)
                elif data := os.read(0, select.PIPE_BUF):
                    os.write(self._typed, data)
                else:
                    break
        os.close(self._typed)
        os.close(self._closing)

    def close(self) -> None:
        """Once the bot has ended: show the rest of its output, and stop reading the keyboard."""
        os.close(self._close)
        for thread in self._threads:
            thread.join(5)


def _is_background_job() -> bool:
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return False


def _show(destinations: dict[int, int]) -> None:
    """Copy from each pipe to its destination, until all the pipes have closed."""
    filters = {source: ColourFilter() for source in destinations}
    while filters:
        for source in select.select(list(filters), [], [])[0]:
            data = os.read(source, _CHUNK)
            text = filters[source].feed(data)
            shown = text.encode(sys.getfilesystemencoding(), "backslashreplace")
            with suppress(OSError):  # If nobody reads it, the bot must still not block.
                while shown:
                    shown = shown[os.write(destinations[source], shown) :]
            if not data:
                del filters[source]
                os.close(source)
