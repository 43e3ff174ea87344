"""Runs the application on Waitress, so that neither a crowd nor a stranger can use the server up.

Waitress keeps each connection for as long as it is used, and stores a request's whole body before
the application sees it. The subclasses here put bounds on both.
"""

import logging
import socket
import time
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from arena.errors import ArenaError
from arena.server.uploads import too_large
from arena.units import KB, MB
from arena.web import identity
from arena.web.app import BODY_DROPPED, FORM_ALLOWANCE, HTTPS_ONLY

_THREADS = 8
_MOST_KEPT_OPEN = 20
"""With more connections than this, each is closed once it has had its answer."""
_MOST_CONNECTIONS = 600
"""More wait in the system's queue. It is well within the usual limit of 1,024 open files."""
_QUEUE = 4096
_CROWDED = 500
_PATIENCE_IF_CROWDED = 1.0
"""With over _CROWDED connections, the seconds that one has to finish asking, unless it uploads."""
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
            self.headers = {**self.headers, BODY_DROPPED.upper().replace("-", "_"): "yes"}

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
        is_readable = super().readable()
        if is_readable and len(self._all) > _CROWDED:
            is_uploading = getattr(self.request, "uploader", None) is not None
            if not is_uploading and time.monotonic() - self._free_since > _PATIENCE_IF_CROWDED:
                self.will_close = True
                return False
        return is_readable


def run_waitress(app: Flask, listener: socket.socket, url: str | None, upload_size: int) -> None:
    """Answer requests on `listener` until KeyboardInterrupt."""
    # Any burst of readers has Waitress warn that requests, or connections, are queued.
    for name in ("waitress", "waitress.queue"):
        logging.getLogger(name).setLevel(logging.ERROR)
    proxy_headers = {"x-forwarded-proto"}
    if url:  # Without --url there is no proxy, so a client could claim to be at any address.
        proxy_headers.add("x-forwarded-for")
    connections: dict[int, Any] = {}
    server: Any = create_server(
        app,
        connections,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_MOST_CONNECTIONS,
        backlog=_QUEUE,
        channel_timeout=30,
        cleanup_interval=5,
        asyncore_use_poll=True,
        ident="arena",
        max_request_header_size=64 * KB,
        # Waitress cuts off a larger body unread. A smaller one gets a proper page from Flask.
        max_request_body_size=2 * upload_size + MB,
        url_prefix=urlsplit(url or "").path,
        # Only a proxy on this machine is believed.
        trusted_proxy="::1" if listener.family == socket.AF_INET6 else "127.0.0.1",
        trusted_proxy_headers=proxy_headers,
    )
    server.channel_class = partial(_Connection, _Door(app, url, upload_size))
    try:
        server.run()  # It returns at KeyboardInterrupt.
    finally:
        wasyncore.close_all(connections)
