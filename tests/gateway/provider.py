"""A stand-in provider of chat completions on loopback, which can be slow, fail and miscount."""

import asyncio
import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

KEY_ENV = "ARENA_TEST_KEY"
KEY = "sk-stand-in-7f3a9c41d2e85b60"
HANG = "hang"
"""A failure in which the provider never answers."""
BREAK = "break"
"""One in which it counts the call, sends the start of its reply, and drops the connection."""


@dataclass
class Refusal:
    """A failure with an HTTP status."""

    status: int
    message: str = "The stand-in has failed."
    code: str | None = None
    headers: dict = field(default_factory=dict)


def prompt_of(request):
    """The text of a request's last message."""
    return str(request["messages"][-1]["content"])


def tokens_in(text):
    return len(text) // 4 + 1


class Provider:
    """Serves inside `with`. Its arguments are attributes, which a test may change at any time.

    `answer(request)` gives the reply's text, or its whole message as a dict.
    `fail(request)` gives None, a Refusal, HANG or BREAK.
    `usage(true_usage)` gives the usage to report, or None to omit it.
    """

    def __init__(
        self,
        answer=lambda request: "1",
        delay=0.0,
        fail=lambda request: None,
        usage=lambda usage: usage,
        key=KEY,
    ):
        self.answer = answer
        self.delay = delay
        self.fail = fail
        self.usage = usage
        self.key = key
        self.requests = []
        """The body of every request that had the right key."""
        self.arrivals = []
        self.headers = []
        self.paths = []
        """Of every request at all."""
        self.input_tokens = self.output_tokens = 0
        """Its own count. A call is counted as it arrives, whether or not its reply is read."""
        self.answered = self.open = self.most_open = 0
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/v1"

    @property
    def tokens(self):
        return self.input_tokens + self.output_tokens

    def settings(self, **changes):
        """The table [gateway] for this provider, as the API takes it."""
        usual = {"url": self.url, "key_env": KEY_ENV, "models": ["small", "large"]}
        return usual | {"retry_time": "2s"} | changes

    def toml(self, **changes):
        """The same, as text for the end of an arena.toml."""
        lines = [f"{key} = {json.dumps(value)}" for key, value in self.settings(**changes).items()]
        return "\n".join(["", "[gateway]", *lines, ""])

    def answer_now(self):
        """End the `delay` of every call, present and future."""
        self._loop.call_soon_threadsafe(self._hurried.set)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._ending = asyncio.Event()
        self._hurried = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._ending.set)
        self._thread.join()

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self):
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        await self._ending.wait()
        await runner.cleanup()

    async def _handle(self, http):
        self.paths.append(http.path)
        given = http.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return _refuse(Refusal(401, f"Incorrect API key provided: {given}", "invalid_api_key"))
        if (http.method, http.path) != ("POST", "/v1/chat/completions"):
            return _refuse(Refusal(404, "There is no such path."))
        request = json.loads(await http.content.read())
        self.requests.append(request)
        self.arrivals.append(time.monotonic())
        self.headers.append(http.headers)
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        try:
            failure = self.fail(request)
            if isinstance(failure, Refusal):
                return _refuse(failure)
            completion = self._complete(request)
            if failure == HANG:
                await asyncio.sleep(3600)
            if self.delay:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._hurried.wait(), self.delay)
        finally:
            self.open -= 1
        if request.get("stream"):
            events = [*map(json.dumps, _chunks(completion, request)), "[DONE]"]
            pieces = [f"data: {event}\n\n".encode() for event in events]
        else:
            text = json.dumps(completion).encode()
            pieces = [text[:20], text[20:]]
        kind = "text/event-stream" if request.get("stream") else "application/json"
        response = web.StreamResponse(headers={"Content-Type": kind, "X-Key": given})
        await response.prepare(http)
        for piece in pieces:
            await response.write(piece)
            if failure == BREAK:
                http.transport.close()
                return response
        self.answered += 1
        return response

    def _complete(self, request):
        message = self.answer(request)
        most = request.get("max_tokens") or request.get("max_completion_tokens") or 10**6
        if isinstance(message, str):
            message = {"content": message[: 4 * most - 1]}
        prompt_tokens = tokens_in(json.dumps(request["messages"]))
        completion_tokens = min(most, tokens_in(message.get("content") or json.dumps(message)))
        self.input_tokens += prompt_tokens
        self.output_tokens += completion_tokens
        usage = {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
            "prompt_tokens_details": {"cached_tokens": 3},
        }
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": None, **message},
            "finish_reason": "tool_calls" if "tool_calls" in message else "stop",
        }
        completion = {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request["model"],
            "choices": [choice],
            "timings": {"cache_n": 3},
        }
        if (reported := self.usage(usage)) is not None:
            completion["usage"] = reported
        return completion


def _refuse(refusal):
    error = {"message": refusal.message, "type": "error", "param": None, "code": refusal.code}
    return web.json_response({"error": error}, status=refusal.status, headers=refusal.headers)


def _chunks(completion, request):
    """The completion as a stream, which has the usage only if that was asked for."""
    [choice] = completion["choices"]
    message = choice["message"]
    text = message["content"] or ""
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": text[start : start + 8]} for start in range(0, len(text), 8)]
    for index, call in enumerate(message.get("tool_calls", [])):
        deltas.append({"tool_calls": [{"index": index, **call}]})
    head = {key: completion[key] for key in ("id", "created", "model")}
    head["object"] = "chat.completion.chunk"
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    last = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    yield {**head, "choices": [last]}
    if request.get("stream_options", {}).get("include_usage") and "usage" in completion:
        yield {**head, "choices": [], "usage": completion["usage"]}
