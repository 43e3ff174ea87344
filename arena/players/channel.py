"""Carries messages to and from one bot, over ZeroMQ or its standard streams."""

import math
import os
import select
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import zmq

from arena.players.outgoing import encode_outgoing
from arena.sandbox.meter import PAGE, PAGE_FAULTS, list_numbered, read_stat, resident_pages
from arena.units import MB, show_size
from protocol import stdio
from protocol.codec import BATCH, Message, UnreadableError, decode_answer, decode_answers

Received = Message | UnreadableError
"""What came from a bot: a message, or why it could not be read."""

_MAX_FRAME = 16 * MB
"""A frame up to this size is read, so that it costs a strike and not the connection."""
_MOST_MESSAGES_QUEUED = 8
_CHUNK = 64 * 1024
# Plain integers: pyzmq's enums are slow enough to show at every move.
_MORE = int(zmq.SNDMORE)
_HAS_MORE = int(zmq.RCVMORE)
_RECEIVE_TIMEOUT = int(zmq.RCVTIMEO)


def largest_batch(answer_bytes: int) -> int:
    """How many answers of the greatest size one frame holds, with room to spare."""
    return max(1, _MAX_FRAME // (2 * answer_bytes))


def batch_size(message: Message) -> int:
    """How many messages a batch holds, or 0 for a message that is not a batch."""
    return len(message["messages"]) if message["type"] == BATCH else 0


def read_answer(data: bytes, size: int, answer_bytes: int) -> Received:
    """Decode the msgpack answer to a message whose `batch_size` is `size`."""
    try:
        if size:
            return decode_answers(data, size, answer_bytes)
        if len(data) <= answer_bytes:
            return decode_answer(data, answer_bytes)
    except UnreadableError as error:
        return error
    return UnreadableError(
        f"an answer of {len(data):,} bytes ({show_size(len(data))}),"
        f" which is more than {answer_bytes:,} bytes"
    )


class Channel(Protocol):
    """The arena's end of the connection to one bot."""

    variables: dict[str, str]
    """The environment variables that tell the bot how to connect."""
    pipes: tuple[int, int] | None
    """The bot's standard input and output, if those carry the messages."""
    io_threads: list[int]
    """The arena's threads that work for this channel."""
    silence: str
    """What to tell the author of a bot that sits idle with its answer still due."""

    def opened(self) -> None:
        """Call this once the bot has been started, and so has its own `pipes`."""

    def send(self, message: Message) -> None: ...

    def receive(self, milliseconds: int) -> Received | None:
        """The bot's next message, or None if none comes in that time."""

    def is_ready(self, milliseconds: int = 0) -> bool:
        """Whether bytes are waiting for the arena to move them, or come within that time."""

    def breakage(self) -> str | None:
        """What to tell the author, if the connection has been lost."""

    def is_flooded(self) -> bool:
        """Whether the bot is filling the arena's memory with a message that never ends."""

    def close(self) -> None: ...


class SocketChannel:
    """A ZeroMQ ROUTER socket for one bot alone.

    Bots cannot share one and be told apart by their identities, since a peer chooses its own.
    """

    pipes: tuple[int, int] | None = None
    silence = "It was idle: asleep, blocked, or its answer was never sent."

    def __init__(self, folder: Path, folder_inside: Path, answer_bytes: int) -> None:
        """Bind a socket in `folder`, which the bot knows as `folder_inside`."""
        self._answer_bytes = answer_bytes
        self._max_frame = max(_MAX_FRAME, 2 * answer_bytes)
        self._bytes_received = 0
        self._batch_size = 0
        """That of the last message sent."""
        self._connection: tuple[int, int | None] | None = None
        """The descriptor that ZeroMQ reads the bot from, and its inode."""
        # The socket has a context to itself. So closing is complete when it returns, and the memory
        # that an endless multipart message takes shows against this bot's own I/O thread.
        threads = list_numbered("/proc/self/task")
        self._context = zmq.Context()
        self.socket = socket = self._context.socket(zmq.ROUTER)
        self.io_threads = sorted(list_numbered("/proc/self/task") - threads)
        self._resident_at_start = _resident()
        socket.linger = 0
        socket.maxmsgsize = self._max_frame
        socket.rcvhwm = _MOST_MESSAGES_QUEUED
        self._path = folder / "socket"
        socket.bind(f"ipc://{self._path}")
        self._path.chmod(0o777)
        self.variables = {"ARENA_ENDPOINT": f"ipc://{folder_inside / 'socket'}"}
        self._envelope: list[bytes] = []
        """The frames that address a message to the bot. Empty until it has sent one."""
        self._timeout = -1
        # These bypass pyzmq's wrapper of `send` and its way of finding attributes, which are slow.
        self._send = super(zmq.Socket, socket).send
        self._recv = socket.recv
        self._get = socket.get

    def opened(self) -> None:
        pass

    def send(self, message: Message) -> None:
        data = encode_outgoing(message)
        send = self._send
        self._batch_size = batch_size(message)
        if self._envelope:
            for frame in self._envelope:
                send(frame, _MORE)
            send(data)

    def receive(self, milliseconds: int) -> Received | None:
        recv, get = self._recv, self._get
        if milliseconds != self._timeout:
            self.socket.set(_RECEIVE_TIMEOUT, milliseconds)
            self._timeout = milliseconds
        try:
            identity = recv()
        except zmq.Again:
            return None
        data = recv() if self._envelope else self._first_frame()
        # A REQ socket puts an empty frame before each message, and expects one in return.
        delimited = not data and get(_HAS_MORE)
        if delimited:
            data = recv()
        if not self._envelope:
            self._envelope = [identity, b""] if delimited else [identity]
            self._path.unlink(missing_ok=True)  # So that nobody else can connect.
        self._bytes_received += len(data)
        if get(_HAS_MORE):
            while get(_HAS_MORE):
                recv()
            return UnreadableError("a message of several frames, where one was due")
        return read_answer(data, self._batch_size, self._answer_bytes)

    def _first_frame(self) -> bytes:
        """Receive the bot's first frame, and note the descriptor that it came by.

        ZeroMQ drops a peer without a word, but it then closes that descriptor, as `breakage` sees.
        """
        frame = self.socket.recv(copy=False)
        with suppress(zmq.ZMQError):
            descriptor = int(frame.get(zmq.SRCFD))
            self._connection = descriptor, _inode(descriptor)
        return frame.bytes

    def is_ready(self, milliseconds: int = 0) -> bool:
        return bool(self.socket.poll(milliseconds))

    def breakage(self) -> str | None:
        if self._connection is None:
            return None
        descriptor, inode = self._connection
        if inode is not None and inode == _inode(descriptor):
            return None
        return (
            f"It closed its socket, or was cut off for a frame of more than"
            f" {show_size(self._max_frame)}. An answer may have {self._answer_bytes:,} bytes."
        )

    def is_flooded(self) -> bool:
        # First the quick test: whether this whole process has grown by more than a few frames.
        backlog = 3 * self._max_frame
        if _resident() - self._resident_at_start < backlog:
            return False
        # Then whether it was this bot's I/O thread that took the memory, and delivered none of it.
        stats = [read_stat(f"/proc/self/task/{thread}") for thread in self.io_threads]
        taken = sum(int(stat[PAGE_FAULTS]) for stat in stats if stat) * PAGE
        return taken - self._bytes_received > backlog / 2

    def close(self) -> None:
        self._context.destroy()


def _inode(descriptor: int) -> int | None:
    try:
        return os.fstat(descriptor).st_ino
    except OSError:
        return None


def _resident() -> int:
    """The bytes of memory that this process holds."""
    return resident_pages("/proc/self") * PAGE


class StdioChannel:
    """The stdio bridge: JSON lines on the bot's standard input and output."""

    silence = (
        "It was idle, so its answer may be stuck in a buffer:"
        " end each answer with a newline, then flush standard output."
    )

    def __init__(self, answer_bytes: int) -> None:
        self._answer_bytes = answer_bytes
        self._batch_size = 0
        self.variables: dict[str, str] = {}
        self.io_threads: list[int] = []
        its_input, self._sink = os.pipe()
        self.source, its_output = os.pipe()
        self.pipes: tuple[int, int] | None = (its_input, its_output)
        os.set_blocking(self._sink, False)
        self._is_input_open = True
        self._unsent = b""
        self._unread = bytearray()
        self._searched = 0
        """How much of what is unread is known to hold no newline."""
        self._skipping = False
        """Whether what comes next is the rest of a line that was too long."""
        self._poller = select.poll()
        self._poller.register(self.source, select.POLLIN)

    def opened(self) -> None:
        for descriptor in self.pipes or ():
            os.close(descriptor)
        self.pipes = None

    def put_back(self, data: bytes) -> None:
        """Take back what was read from `source` elsewhere, before this has read anything."""
        self._unread += data

    def close_input(self) -> None:
        """End the bot's standard input."""
        if self._is_input_open:
            self._is_input_open = False
            os.close(self._sink)

    def send(self, message: Message) -> None:
        self._unsent += stdio.encode_line(message)
        self._batch_size = batch_size(message)
        self._poller.register(self._sink, select.POLLOUT)
        self._write()

    def _write(self) -> None:
        """Write as much of what is unsent as the pipe takes without blocking."""
        try:
            with suppress(BlockingIOError):
                self._unsent = self._unsent[os.write(self._sink, self._unsent) :]
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._poller.unregister(self._sink)

    def receive(self, milliseconds: int) -> Received | None:
        deadline = time.monotonic() + milliseconds / 1000
        left = math.inf
        while (line := self._take_line()) is None:
            if left == 0:
                return None
            left = max(0.0, deadline - time.monotonic())
            for descriptor, _ in self._poller.poll(left * 1000):
                if descriptor == self._sink:
                    self._write()
                elif chunk := os.read(self.source, _CHUNK):
                    self._unread += chunk
                else:
                    self._poller.unregister(self.source)
        try:
            if self._batch_size:
                return stdio.decode_batch_line(line, self._batch_size, self._answer_bytes)
            return stdio.decode_line(line, self._answer_bytes)
        except UnreadableError as error:
            return error

    def _take_line(self) -> bytes | None:
        """The next line that is not blank, or the start of one that is too long."""
        unread = self._unread
        if self._skipping:
            end = unread.find(b"\n")
            self._skipping = end < 0
            del unread[: len(unread) if self._skipping else end]
        if unread[:1].isspace():
            unread[:] = unread.lstrip()
        end = unread.find(b"\n", self._searched)
        if end < 0 and len(unread) <= stdio.longest_line(self._batch_size, self._answer_bytes):
            self._searched = len(unread)
            return None
        self._searched = 0
        self._skipping = end < 0
        line = bytes(unread if self._skipping else unread[:end])
        del unread[: len(line) + 1]
        return line

    def is_ready(self, milliseconds: int = 0) -> bool:
        return bool(self._poller.poll(milliseconds))

    def breakage(self) -> str | None:
        return None

    def is_flooded(self) -> bool:
        return False

    def close(self) -> None:
        self.opened()  # Closes the bot's ends of the pipes, in case it was never started.
        self.close_input()
        os.close(self.source)
