"""Carries messages to and from one bot, over ZeroMQ or its standard streams."""

import os
import select
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import zmq

from arena.sandbox.meter import FAULTS, PAGE, RESIDENT, list_numbered, read_stat
from arena.units import MB
from protocol import stdio
from protocol.codec import MAX_ANSWER_BYTES, Message, UnreadableError, decode_answer, encode

Received = Message | UnreadableError

_MAX_FRAME = MB
_MAX_BACKLOG = 48 * MB
# Plain integers: pyzmq's enums are slow enough to show at every move.
_MORE, _HAS_MORE = int(zmq.SNDMORE), int(zmq.RCVMORE)


class Channel(Protocol):
    variables: dict[str, str]
    pipes: tuple[int, int] | None
    io_threads: list[int]
    """The arena's threads that work for this channel."""
    silence: str
    """What to tell the author of a bot that sits idle with its answer still due."""

    def opened(self) -> None:
        """The bot has been started."""

    def send(self, message: Message) -> None: ...

    def receive(self, milliseconds: int) -> Received | None: ...

    def is_flooded(self) -> bool: ...

    def close(self) -> None: ...


class SocketChannel:
    """A ROUTER socket of the bot's own: an identity proves nothing, since the peer chooses it."""

    pipes: tuple[int, int] | None = None
    silence = "It was idle: asleep, blocked, or its answer was never sent or was over 1 MB."

    def __init__(self, folder: Path, folder_inside: Path) -> None:
        # A context of its own too. Closing is then complete when it returns, and the memory that
        # an endless multipart message takes shows against this bot's own I/O thread.
        threads = list_numbered("/proc/self/task")
        self._context = zmq.Context()
        self._socket = socket = self._context.socket(zmq.ROUTER)
        self.io_threads = sorted(list_numbered("/proc/self/task") - threads)
        self._resident = _resident()
        socket.linger, socket.maxmsgsize, socket.rcvhwm = 0, _MAX_FRAME, 8
        self._path = folder / "socket"
        socket.bind(f"ipc://{self._path}")
        self._path.chmod(0o777)
        self.variables = {"ARENA_ENDPOINT": f"ipc://{folder_inside / 'socket'}"}
        self._envelope: list[bytes] = []
        self._timeout = -1

    def opened(self) -> None:
        pass

    def send(self, message: Message) -> None:
        data, send = encode(message), self._socket.send
        if self._envelope:
            for frame in self._envelope:
                send(frame, _MORE)
            send(data)

    def receive(self, milliseconds: int) -> Received | None:
        socket = self._socket
        if milliseconds != self._timeout:
            socket.rcvtimeo = self._timeout = milliseconds
        try:
            identity = socket.recv()
        except zmq.Again:
            return None
        data = socket.recv()
        delimited = not data and socket.get(_HAS_MORE)
        if delimited:
            data = socket.recv()
        if not self._envelope:
            self._envelope = [identity, b""] if delimited else [identity]
            self._path.unlink(missing_ok=True)
        if socket.get(_HAS_MORE):
            while socket.get(_HAS_MORE):
                socket.recv()
            return UnreadableError("a message of several frames, where one was due")
        try:
            return decode_answer(data)
        except UnreadableError as error:
            return error

    def is_flooded(self) -> bool:
        if _resident() - self._resident < _MAX_BACKLOG:
            return False
        stats = [read_stat(f"/proc/self/task/{thread}") for thread in self.io_threads]
        return sum(int(stat[FAULTS]) for stat in stats if stat) * PAGE > _MAX_BACKLOG / 2

    def close(self) -> None:
        self._context.destroy()


def _resident() -> int:
    stat = read_stat("/proc/self")
    return int(stat[RESIDENT]) * PAGE if stat else 0


class StdioChannel:
    """The stdio bridge: JSON lines on the bot's standard input and output."""

    silence = (
        "It was idle, so its answer may be stuck in a buffer:"
        " end each answer with a newline, then flush standard output."
    )

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.io_threads: list[int] = []
        its_input, self._sink = os.pipe()
        self._source, its_output = os.pipe()
        self.pipes: tuple[int, int] | None = (its_input, its_output)
        os.set_blocking(self._sink, False)
        self._unsent = self._unread = b""
        self._skipping = False
        self._poller = select.poll()
        self._poller.register(self._source, select.POLLIN)

    def opened(self) -> None:
        for descriptor in self.pipes or ():
            os.close(descriptor)
        self.pipes = None

    def send(self, message: Message) -> None:
        self._unsent += stdio.encode_line(message)
        self._poller.register(self._sink, select.POLLOUT)
        self._write()

    def _write(self) -> None:
        try:
            with suppress(BlockingIOError):
                self._unsent = self._unsent[os.write(self._sink, self._unsent) :]
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._poller.unregister(self._sink)

    def receive(self, milliseconds: int) -> Received | None:
        deadline = time.monotonic() + milliseconds / 1000
        while (line := self._take_line()) is None:
            left = deadline - time.monotonic()
            if left < 0:
                return None
            for descriptor, _ in self._poller.poll(left * 1000):
                if descriptor == self._sink:
                    self._write()
                elif chunk := os.read(self._source, MAX_ANSWER_BYTES):
                    self._unread += chunk
                else:
                    self._poller.unregister(self._source)
        try:
            return stdio.decode_line(line)
        except UnreadableError as error:
            return error

    def _take_line(self) -> bytes | None:
        if self._skipping:  # The rest of a line that was too long.
            _, newline, self._unread = self._unread.partition(b"\n")
            self._skipping = not newline
        line, newline, rest = self._unread.lstrip().partition(b"\n")
        if not newline and len(line) <= MAX_ANSWER_BYTES:
            self._unread = line
            return None
        self._unread, self._skipping = rest, not newline
        return line

    def is_flooded(self) -> bool:
        return False

    def close(self) -> None:
        self.opened()
        os.close(self._sink)
        os.close(self._source)
