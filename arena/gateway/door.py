"""The HTTP server at which one bot process calls its models, in a thread of its own."""

import asyncio
import json
import logging
import secrets
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from aiohttp import web

from arena.gateway.replies import OK, Reply, error_reply
from arena.gateway.requests import RefusedError, Request, read_request
from arena.gateway.tab import Question, Tab
from arena.sandbox.loopback import Loopback

_MOST_CONNECTIONS = 32
"""Further ones wait to be accepted, so that no bot can use up the worker's descriptors."""
_LOOK_FOR_ROOM_EVERY = 0.01
_SILENT = logging.Logger("door", logging.CRITICAL + 1)
"""For aiohttp, which would otherwise print a traceback for each malformed request of a bot's."""


class Source(Protocol):
    """Where a door gets its replies: from the provider, or from a recording."""

    models: Sequence[str]

    async def reply(self, request: Request, question: Question, tab: Tab) -> Reply:
        """Answer one call. Raises RefusedError for the bot, and any other error for the arena."""

    async def close(self) -> None: ...


class Door:
    """One bot process's way to the gateway. Its calls are answered one at a time, in order."""

    def __init__(self, source: Source, board: int, description: str = "") -> None:
        """`board` is the first game that the bot will play, and `description` is the game's."""
        self._description = description
        self.tab = Tab(board)
        self.thread_id = 0
        self._source = source
        self._key = f"arena-{secrets.token_hex(16)}"
        self._checks_key = True
        self._failure: Exception | None = None
        self._thread: threading.Thread | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing = asyncio.Event()
        self._turn = asyncio.Lock()

    def open(self, loopback: Loopback) -> dict[str, str]:
        """Begin to serve, and return the variables by which the bot's client finds the door."""
        # Outside a sandbox, other programs can reach the port too.
        self._checks_key = not loopback.is_private
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, args=(self._loop, loopback), daemon=True)
        self._thread.start()
        self.thread_id = self._thread.native_id or 0
        return {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{loopback.port}/v1",
            "OPENAI_API_KEY": self._key,
        }

    def check(self) -> None:
        """Raise the error that has ended a call, if it was not the bot's. The match must end."""
        if self._failure:
            raise self._failure

    def close(self) -> None:
        """Take no more calls. One that the provider has already is seen to its end."""
        if self._loop:
            with suppress(RuntimeError):  # The loop has ended already.
                self._loop.call_soon_threadsafe(self._closing.set)

    def finish(self) -> None:
        """Close, wait until the tab is complete, and then `check`."""
        self.close()
        if self._thread:
            self._thread.join()
        self.check()

    def _run(self, loop: asyncio.AbstractEventLoop, loopback: Loopback) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                if listener := loopback.listener():
                    with listener:
                        runner.run(self._serve(listener))
        except Exception as error:
            self._failure = error

    async def _serve(self, listener: socket.socket) -> None:
        server = web.Server(
            self._handle,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            logger=_SILENT,
        )
        accepting = asyncio.create_task(self._accept(listener, server))
        await self._closing.wait()
        accepting.cancel()
        for connection in server.connections:
            connection.force_close()
        async with self._turn:
            await self._source.close()

    async def _accept(self, listener: socket.socket, server: web.Server) -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while True:
            while len(server.connections) >= _MOST_CONNECTIONS:
                await asyncio.sleep(_LOOK_FOR_ROOM_EVERY)
            with suppress(ConnectionError):
                connection, _ = await loop.sock_accept(listener)
                await loop.connect_accepted_socket(server, connection)

    async def _handle(self, http: web.BaseRequest) -> web.Response:
        try:
            reply = await self._route(http)
        except RefusedError as refusal:
            reply = error_reply(refusal.status, str(refusal), refusal.code)
        is_stream = reply.text.startswith("data:")
        response = web.Response(
            status=reply.status,
            text=reply.text,
            content_type="text/event-stream" if is_stream else "application/json",
        )
        response.force_close()  # An idle connection would keep its place from one that waits.
        return response

    async def _route(self, http: web.BaseRequest) -> Reply:
        if self._checks_key and http.headers.get("Authorization") != f"Bearer {self._key}":
            raise RefusedError("Use the key in OPENAI_API_KEY.", 401, "invalid_api_key")
        if (http.method, http.path) == ("GET", "/v1/models"):
            models = [
                {"id": name, "object": "model", "created": 0, "owned_by": "arena"}
                for name in self._source.models
            ]
            return Reply(OK, json.dumps({"object": "list", "data": models}))
        if (http.method, http.path) == ("GET", "/v1/game"):
            return Reply(OK, json.dumps({"description": self._description}))
        if (http.method, http.path) != ("POST", "/v1/chat/completions"):
            raise RefusedError(
                "The gateway passes on only chat completions: POST $OPENAI_BASE_URL"
                "/chat/completions, which is client.chat.completions.create(...).",
                status=404,
            )
        try:
            body = await http.read()
        except web.HTTPRequestEntityTooLarge:
            raise RefusedError("A request may have 1 MB at most.", status=413) from None
        return await self._call(read_request(body, self._source.models))

    async def _call(self, request: Request) -> Reply:
        """Wait for the call's turn and its reply. This is cancelled if the bot hangs up."""
        began = time.monotonic()
        with self.tab.waiting() as question:
            await self._turn.acquire()
            # Hanging up does not end a call that has begun, since its tokens must be counted.
            answer = await asyncio.shield(self._answer_in_turn(request, question, began))
            if isinstance(answer, RefusedError):
                raise answer
            if answer is None:
                # The bot is told nothing, since what it did next might be taken for its fault.
                await self._closing.wait()
                raise asyncio.CancelledError
            return answer

    async def _answer_in_turn(
        self, request: Request, question: Question, began: float
    ) -> Reply | RefusedError | None:
        """Answer a call and record it, then give up the turn. None if the gateway has failed."""
        try:
            if self._failure or self._closing.is_set():
                return None
            reply = await self._source.reply(request, question, self.tab)
            self.tab.record(question, request, reply, time.monotonic() - began)
            return reply
        except RefusedError as refusal:
            return refusal
        except Exception as error:
            self._failure = error
            return None
        finally:
            self._turn.release()
