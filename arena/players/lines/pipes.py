"""The standard input and output of a process that talks in lines. Nothing here ever blocks."""

import fcntl
import os
import select
import sys
import termios
from collections import deque
from contextlib import suppress

_CHUNK = 64 * 1024


class LinePipes:
    """The arena's ends of the two pipes.

    Output is read only when `move` is called, so a process that prints for ever just fills its
    pipe, and then waits.
    """

    def __init__(self) -> None:
        self._its_input, self._sink = os.pipe()
        self._source, its_output = os.pipe()
        self.its_ends: tuple[int, int] | None = (self._its_input, its_output)
        """What the process gets as its standard input and output. None once it has them."""
        self.lines: deque[bytes] = deque()
        """The whole lines that have been read, without their newlines. The caller takes them."""
        self.unfinished_line = bytearray()
        self.bytes_read = 0
        self.bytes_written = 0
        """All that `write` was given, whether or not the pipe has had room for it yet."""
        self.has_ended = False
        """Whether its output has been closed, and read to the end."""
        self._unsent = bytearray()
        self._is_waiting_for_room = False
        os.set_blocking(self._sink, False)
        self._poller = select.poll()
        self._poller.register(self._source, select.POLLIN)
        self._input_writes: select.epoll | None = None
        """Has an event for each write to the process's input, whoever made it."""

    def opened(self) -> None:
        """Call this once the process has been started.

        The arena keeps the reading end of its input open, to see how much is left in that pipe.
        """
        if self.its_ends:
            os.close(self.its_ends[1])
            self.its_ends = None

    def write(self, data: bytes, watch: bool = False) -> None:
        """Send `data`. What the pipe has no room for is sent by later calls of `move`.

        With `watch`, `has_put_input_back` can be asked afterwards.
        """
        self.bytes_written += len(data)
        self._unsent += data
        if watch and self._input_writes is None and hasattr(select, "epoll"):
            self._input_writes = select.epoll()
            self._input_writes.register(self._its_input, select.EPOLLIN | select.EPOLLET)
        self._send_some()
        if watch:
            self.has_put_input_back()  # Takes the event of this write.

    def _send_some(self) -> None:
        with suppress(BlockingIOError):
            del self._unsent[: os.write(self._sink, self._unsent)]
        if self._unsent and not self._is_waiting_for_room:
            self._poller.register(self._sink, select.POLLOUT)
        elif self._is_waiting_for_room and not self._unsent:
            self._poller.unregister(self._sink)
        self._is_waiting_for_room = bool(self._unsent)

    def bytes_taken(self) -> int:
        """How much of its input the process has read."""
        in_pipe = fcntl.ioctl(self._its_input, termios.FIONREAD, bytes(4))
        return self.bytes_written - len(self._unsent) - int.from_bytes(in_pipe, sys.byteorder)

    def has_put_input_back(self) -> bool:
        """Whether anything has been written to its input since this was last asked.

        Through /proc, a process can write back what it has read, and so seem to have read nothing.
        """
        return bool(self._input_writes and self._input_writes.poll(0))

    def can_move(self, milliseconds: float = 0) -> bool:
        """Whether `move` has something to do, or comes to have within that time."""
        return bool(self._poller.poll(milliseconds))

    def move(self, milliseconds: float) -> None:
        """Wait up to that long for either pipe, and then read one chunk or write one."""
        for descriptor, _ in self._poller.poll(milliseconds):
            if descriptor == self._sink:
                self._send_some()
            elif chunk := os.read(self._source, _CHUNK):
                self._add(chunk)
            else:
                self.has_ended = True
                self._poller.unregister(self._source)

    def _add(self, chunk: bytes) -> None:
        self.bytes_read += len(chunk)
        *whole, rest = chunk.split(b"\n")
        if whole and self.unfinished_line:
            whole[0] = bytes(self.unfinished_line) + whole[0]
            self.unfinished_line.clear()
        self.lines.extend(whole)
        self.unfinished_line += rest

    def close(self) -> None:
        self.opened()  # In case the process was never started.
        if self._input_writes:
            self._input_writes.close()
        for descriptor in (self._its_input, self._sink, self._source):
            os.close(descriptor)
