"""Runs the application on Waitress, so that neither a crowd nor a stranger can use the server up.

Waitress keeps each connection for as long as it is used, answers in order of arrival, and stores a
request's whole body before the application sees it. The classes here change all three.
"""

import logging
import re
import resource
import socket
import time
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher
from waitress.utilities import RequestEntityTooLarge

from arena.errors import ArenaError
from arena.server.uploads import too_large
from arena.units import KB, MB
from arena.web import identity
from arena.web.app import BODY_DROPPED, FORM_ALLOWANCE, HTTPS_ONLY

_THREADS = 6
"""For each of the two queues of requests."""
_GOES_AHEAD = re.compile(r"/(me|join|sign-|static/|assets/|api/(?!leaderboard))")
"""The paths that a member needs in order to upload. They do not queue behind readers' pages."""
_MOST_KEPT_OPEN = 20
"""With more connections than this, each is closed once it has had its answer."""
_OPEN_FILES = 4096
_SHARE_FOR_CONNECTIONS = 0.75
"""Of the files that the process may have open. Further connections wait in the system's queue."""
_ACCEPTED_AT_A_TURN = 100
_NEARLY_FULL = 0.8
_PATIENCE_IF_NEARLY_FULL = 1.0
"""The seconds that a connection then has to finish asking, unless it carries a member's file."""
_FILES_AT_ONCE = 4
"""The large bodies that one author may be sending."""


@dataclass(frozen=True)
class _Door:
    """What the connections need to know of the site."""

    app: Flask
    url: str | None
    upload_size: int

    def author_of(self, headers: dict[str, str]) -> int | None:
        """The author whose member has sent those headers, which are named as Waitress has them."""
        scheme = "https" if headers.get("X_FORWARDED_PROTO") == "https" else "http"
        credentials = {f"HTTP_{key}": headers.get(key, "") for key in ("COOKIE", "AUTHORIZATION")}
        base_url = f"{scheme}://localhost{urlsplit(self.url or '').path}"
        with self.app.test_request_context(base_url=base_url, environ_overrides=credentials):
            try:
                return identity.asking_author()
            except ArenaError:
                return None  # The application will meet the same error, and explain it.


class _Nowhere:
    """Stands in for the buffer of a body that is not kept."""

    def append(self, data: bytes) -> None:
        pass

    def getfile(self) -> None:
        return None

    def close(self) -> None:
        pass


class _Request(HTTPRequestParser):
    """A request whose body, if it is larger than a form, is kept only for a member."""

    def __init__(self, adjustments: Any, connection: "_Connection") -> None:
        super().__init__(adjustments)
        self._connection = connection
        self.uploader: int | None = None
        """The author for whom a large body is being kept."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if not self.chunked and self.content_length <= FORM_ALLOWANCE:
            return
        author = self._connection.door.author_of(dict(self.headers))
        if author is not None and self._connection.files_coming_from(author) < _FILES_AT_ONCE:
            self.uploader = author
        elif not self.chunked:
            # It is read to its end all the same, or a browser would not show the answer.
            receiver: Any = self.body_rcv
            receiver.buf = _Nowhere()
            self.headers = {**self.headers, _as_key(BODY_DROPPED): "yes"}

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.chunked and self.uploader is None and self.body_bytes_received > FORM_ALLOWANCE:
            self.error = RequestEntityTooLarge("")
            self.completed = True
        return consumed


class _ExplainedError(ErrorTask):
    """Gives the arena's own words and headers when Waitress itself refuses a request."""

    def execute(self) -> None:
        connection: Any = self.channel
        if isinstance(error := getattr(self.request, "error", None), RequestEntityTooLarge):
            error.body = str(too_large(connection.door.upload_size))
        if (connection.door.url or "").startswith("https:"):
            self.response_headers = [*self.response_headers, HTTPS_ONLY]
        super().execute()


class _Connection(HTTPChannel):
    """A connection that makes way for others when there are many."""

    error_task_class = _ExplainedError

    def __init__(self, door: _Door, server: Any, *arguments: Any, **options: Any) -> None:
        self.door = door
        self._all: dict[int, Any] = server.active_channels
        self._free_since = time.monotonic()
        self.parser_class: Any = partial(_Request, connection=self)
        super().__init__(server, *arguments, **options)

    def files_coming_from(self, author: int) -> int:
        """How many large bodies the whole server holds for that author."""
        requests = [one for other in self._all.values() for one in (other.request, *other.requests)]
        return sum(request is not None and request.uploader == author for request in requests)

    def service(self) -> None:
        if len(self._all) > _MOST_KEPT_OPEN:
            request: Any = self.requests[0]
            request.headers["CONNECTION"] = "close"  # As if the client had asked for that.
        self._free_since = float("inf")
        super().service()
        self._free_since = time.monotonic()

    def handle_close(self) -> None:
        super().handle_close()
        if self.request is not None:
            self.request.close()  # Half a body would keep its room on disk until it is collected.

    def readable(self) -> bool:
        """Whether to read from it. Waitress asks at each turn of its loop."""
        if self.requests:  # It awaits its answer. The loop must pass thousands of these quickly.
            return False
        is_readable = super().readable()
        if is_readable and len(self._all) > _NEARLY_FULL * self.adj.connection_limit:
            is_uploading = getattr(self.request, "uploader", None) is not None
            if not is_uploading and time.monotonic() - self._free_since > _PATIENCE_IF_NEARLY_FULL:
                self.will_close = True
                return False
        return is_readable


class _Queues:
    """Stands in for Waitress's one queue of requests, with one for readers and one for the rest."""

    def __init__(self, sub_path: str) -> None:
        self._sub_path = sub_path
        self._readers = ThreadedTaskDispatcher()
        self._others = ThreadedTaskDispatcher()
        for queue in (self._readers, self._others):
            queue.set_thread_count(_THREADS)

    def add_task(self, connection: Any) -> None:
        request = connection.requests[0]
        path = "" if request.error else request.path
        # A proxy may have stripped the sub-path.
        is_needed = _GOES_AHEAD.match(path) or _GOES_AHEAD.match(path.removeprefix(self._sub_path))
        goes_ahead = is_needed and _as_key(identity.REFRESH) not in request.headers
        (self._others if goes_ahead else self._readers).add_task(connection)

    def shutdown(self) -> None:
        for queue in (self._readers, self._others):
            queue.shutdown()


def _as_key(header: str) -> str:
    """A header's name as Waitress keeps it."""
    return header.upper().replace("-", "_")


def _accept_many(accept_one: Callable[[], None], connections: Sized, most: int) -> None:
    """Take in the connections that wait. One at each turn would keep uploads behind a crowd."""
    for _ in range(min(_ACCEPTED_AT_A_TURN, most - len(connections))):
        before = len(connections)
        accept_one()
        if len(connections) == before:
            return


def _make_room_for_connections() -> int:
    """Raise the limit on open files if it is low, and return how many connections to hold."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    open_files = min(_OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, open_files), hard))
    return int(_SHARE_FOR_CONNECTIONS * open_files)


def run_waitress(app: Flask, listener: socket.socket, url: str | None, upload_size: int) -> None:
    """Answer requests on `listener` until KeyboardInterrupt."""
    # Any burst of readers has Waitress warn that requests, or connections, are queued.
    for name in ("waitress", "waitress.queue"):
        logging.getLogger(name).setLevel(logging.ERROR)
    proxy_headers = {"x-forwarded-proto"}
    if url:  # Without --url there is no proxy, so a client could claim to be at any address.
        proxy_headers.add("x-forwarded-for")
    sub_path = urlsplit(url or "").path
    most_connections = _make_room_for_connections()
    queues: Any = _Queues(sub_path)
    connections: dict[int, Any] = {}
    server: Any = create_server(
        app,
        connections,
        sockets=[listener],
        _dispatcher=queues,
        connection_limit=most_connections,
        backlog=_OPEN_FILES,
        channel_timeout=30,
        cleanup_interval=5,
        asyncore_use_poll=True,
        ident="arena",
        max_request_header_size=64 * KB,
        # Waitress cuts off a larger body unread. A smaller one gets a proper page from Flask.
        max_request_body_size=2 * upload_size + MB,
        url_prefix=sub_path,
        # Only a proxy on this machine is believed.
        trusted_proxy="::1" if listener.family == socket.AF_INET6 else "127.0.0.1",
        trusted_proxy_headers=proxy_headers,
    )
    server.channel_class = partial(_Connection, _Door(app, url, upload_size))
    server.handle_accept = partial(
        _accept_many, server.handle_accept, connections, most_connections
    )
    try:
        server.run()  # It returns at KeyboardInterrupt.
    finally:
        wasyncore.close_all(connections)
