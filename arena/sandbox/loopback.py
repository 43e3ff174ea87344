"""A port on a bot's loopback at which the arena listens, although the sandbox has no network.

A sandbox has a loopback of its own. Its first program makes a listening socket there, hands it out
to the arena, and then becomes the bot. So nothing of the arena's runs beside the bot.
"""

import socket
import sys

_PORT_IN_A_SANDBOX = 18434
_BACKLOG = 1024
# It imports only modules that are written in C, since its time is the bot's start time. Python
# ignores two signals as it starts, and the bot must not inherit that.
_HAND_OUT = f"""
import _signal, _socket, posix, sys
listener = _socket.socket()
listener.bind(("127.0.0.1", {_PORT_IN_A_SANDBOX}))
listener.listen({_BACKLOG})
number = listener.fileno().to_bytes(4, sys.byteorder)
arena = _socket.socket(fileno=int(sys.argv[1]))
arena.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, number)])
arena.close()
_signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
_signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
posix.execv(sys.argv[2], sys.argv[2:])
"""


class Loopback:
    """One such port. Whoever uses it must call `listener`, once."""

    def __init__(self, in_sandbox: bool) -> None:
        self.is_private = in_sandbox
        """Whether only the bot can reach it."""
        self.inner_end: socket.socket | None = None
        """The socket that the sandbox must inherit. Close it once the sandbox has been started."""
        if in_sandbox:
            self._socket, self.inner_end = socket.socketpair()
            self.port = _PORT_IN_A_SANDBOX
        else:
            self._socket = socket.create_server(("127.0.0.1", 0), backlog=_BACKLOG)
            self.port = self._socket.getsockname()[1]

    def prefix(self) -> list[str]:
        """The arguments to put before the bot's command, inside the sandbox."""
        assert self.inner_end
        return [sys.executable, "-I", "-S", "-c", _HAND_OUT, str(self.inner_end.fileno())]

    def listener(self) -> socket.socket | None:
        """Wait for the listening socket. None if the sandbox has ended without making it."""
        if not self.is_private:
            return self._socket
        with self._socket:
            _, descriptors, _, _ = socket.recv_fds(self._socket, bufsize=1, maxfds=1)
        if not descriptors:
            return None
        listener = socket.socket(fileno=descriptors[0])
        listener.set_inheritable(False)
        return listener
