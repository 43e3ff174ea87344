"""Offers a bot both transports, and keeps the one on which it says hello."""

import os
import threading
from contextlib import suppress

import zmq

from arena.players.channel import Channel, Received, SocketChannel, StdioChannel
from protocol.codec import Message, UnreadableError
from protocol.stdio import decode_line

_CHUNK = 64 * 1024


class EitherChannel:
    """The channel of a bot whose transport is not known beforehand.

    A thread reads its standard output. Any line of that goes to the bot's log, unless it is a hello
    and the socket has not had one: from then on the standard streams carry the messages.
    """

    def __init__(self, socket: SocketChannel, stdio: StdioChannel, log: int) -> None:
        """`log` is a descriptor that writes to the bot's log. This closes it."""
        self._socket = socket
        self._stdio = stdio
        self._chosen: Channel | None = None
        self.variables = socket.variables
        self.pipes = stdio.pipes
        self.silence = (
            "It was idle. A bot speaks first: it sends its hello by ZeroMQ, or prints it as a line"
            " and flushes standard output."
        )
        self._heard_hello, self._say_heard_hello = os.pipe()
        """A pipe by which the thread says that the hello came on standard output."""
        self._poller = zmq.Poller()
        self._poller.register(socket.socket, zmq.POLLIN)
        self._poller.register(self._heard_hello, zmq.POLLIN)
        descriptors = os.dup(stdio.source), log, self._say_heard_hello
        self._thread = threading.Thread(target=self._read_output, args=descriptors, daemon=True)
        self._thread.start()
        self.io_threads = [*socket.io_threads, self._thread.native_id or 0]

    def _read_output(self, output: int, log: int, say_heard_hello: int) -> None:
        """Copy the bot's standard output to its log, until the end or until a hello."""
        with (
            open(output, "rb", buffering=0) as source,
            open(log, "wb") as sink,
            open(say_heard_hello, "wb", buffering=0) as signal,
            suppress(BrokenPipeError),
        ):
            unread = b""
            while chunk := source.read(_CHUNK):
                unread += chunk
                while self._chosen is None and b"\n" in unread:
                    line, _, rest = unread.partition(b"\n")
                    if _is_hello(line):
                        self._stdio.put_back(unread)
                        signal.write(b".")
                        return
                    sink.write(line + b"\n")
                    unread = rest
                if self._chosen is not None or len(unread) > _CHUNK:
                    sink.write(unread)
                    unread = b""
                sink.flush()
            sink.write(unread)

    def _choose(self, milliseconds: int) -> Channel | None:
        """The transport that the bot has spoken on. If it has not yet, wait that long for it."""
        if self._chosen is None:
            ready = dict(self._poller.poll(milliseconds))
            if self._socket.socket in ready:
                self._chosen = self._socket
                self._stdio.close_input()
            elif self._heard_hello in ready:
                if os.read(self._heard_hello, 1):
                    self._chosen = self._stdio
                else:  # Its standard output has ended, so only the socket is left.
                    self._poller.unregister(self._heard_hello)
            if self._chosen:
                self.silence = self._chosen.silence
        return self._chosen

    def opened(self) -> None:
        self._stdio.opened()

    def send(self, message: Message) -> None:
        if self._chosen:
            self._chosen.send(message)

    def receive(self, milliseconds: int) -> Received | None:
        chosen = self._choose(milliseconds)
        return chosen.receive(milliseconds) if chosen else None

    def is_ready(self, milliseconds: int = 0) -> bool:
        if self._chosen:
            return self._chosen.is_ready(milliseconds)
        return bool(self._poller.poll(milliseconds))

    def breakage(self) -> str | None:
        return self._chosen.breakage() if self._chosen else None

    def is_flooded(self) -> bool:
        return self._socket.is_flooded()

    def close(self) -> None:
        self._socket.close()
        self._stdio.close()
        os.close(self._heard_hello)


def _is_hello(line: bytes) -> bool:
    try:
        return b"hello" in line and decode_line(line).get("type") == "hello"
    except UnreadableError:
        return False
