"""Reads a provider's reply, and builds the one that the bot is given.

The bot gets the choices and the counts of tokens, and no more. Other fields tell whether the
provider had the prompt in its cache, by which a bot could pass a note to its next leg.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from arena.gateway.requests import Request

OK = 200
_KEPT = ("id", "object", "created", "model", "choices", "system_fingerprint")
_END_OF_STREAM = b"[DONE]"
_MOST_TOKENS_BELIEVED = 10**8
_MOST_WORDS_IN_A_TOKEN = 4
"""A real token is seldom more than one word, so a count that needs more than this is wrong."""


class BrokenReplyError(Exception):
    """A provider said that all was well, but what it sent is not a whole reply."""


@dataclass(frozen=True)
class Reply:
    """What a bot is given, and the tokens that it is charged."""

    status: int
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    is_estimate: bool = False
    """True if the provider gave no counts that can be believed. Each byte then counts as one."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def error_reply(status: int, message: str, code: str | None, input_tokens: int = 0) -> Reply:
    """An error in the form that the official clients show."""
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Reply(status, json.dumps({"error": error}), input_tokens)


def read_reply(body: bytes, request: Request) -> Reply:
    """The reply for the bot. Raises BrokenReplyError unless the provider's is whole."""
    parts = chunks_of(body) if request.is_streamed else [_completion(body)]
    choices = [choice for part in parts for choice in part["choices"]]
    usages = [part["usage"] for part in parts if isinstance(part.get("usage"), dict)]
    said = "".join(_texts(choice.get("message") or choice.get("delta") for choice in choices))
    counts = _believed(usages[-1], request, said) if usages else None
    input_tokens, output_tokens = counts or (request.size, len(said.encode(errors="replace")))
    usage = {
        "prompt_tokens": input_tokens,
        "completion_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
    }
    kept = [{key: part[key] for key in _KEPT if key in part} for part in parts if part["choices"]]
    if request.is_streamed:
        if request.wants_usage:
            kept.append({**kept[-1], "choices": [], "usage": usage})
        text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in kept) + "data: [DONE]\n\n"
    else:
        text = json.dumps({**kept[0], "usage": usage})
    return Reply(OK, text, input_tokens, output_tokens, is_estimate=counts is None)


def _completion(body: bytes) -> dict[str, Any]:
    completion = _part(body)
    if not completion["choices"]:
        raise BrokenReplyError("its reply had no choices")
    return completion


def chunks_of(body: bytes) -> list[dict[str, Any]]:
    """The chunks of a stream of server-sent events."""
    events = [line[len(b"data:") :].strip() for line in body.splitlines() if line[:5] == b"data:"]
    chunks = [_part(event) for event in events if event and event != _END_OF_STREAM]
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    has_ended = _END_OF_STREAM in events or any(choice.get("finish_reason") for choice in choices)
    if not (choices and has_ended):
        raise BrokenReplyError("its stream broke off")
    return chunks


def _part(text: bytes) -> dict[str, Any]:
    """A completion or a chunk, with a list of choices even if it came without one."""
    try:
        part = json.loads(text)
    except (ValueError, RecursionError):
        raise BrokenReplyError("its reply was not JSON") from None
    if not isinstance(part, dict) or part.get("error"):
        raise BrokenReplyError("its reply held an error")
    choices = part.get("choices") or []
    if not isinstance(choices, list) or not all(isinstance(choice, dict) for choice in choices):
        raise BrokenReplyError("its reply was not a chat completion")
    return {**part, "choices": choices}


def _texts(values: Iterable[object]) -> Iterator[str]:
    """All the text that a model wrote in these parts of its messages."""
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from _texts(value)
        elif isinstance(value, dict):
            yield from _texts(value[key] for key in value if key not in ("role", "id", "type"))


def _believed(usage: dict[str, Any], request: Request, said: str) -> tuple[int, int] | None:
    """The provider's counts of input and output tokens, unless they cannot be right."""
    prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if type(prompt) is not int or type(completion) is not int:
        return None
    if type(total := usage.get("total_tokens")) is int and completion >= 0:
        completion = max(completion, total - prompt)  # Some count reasoning only in the total.
    for tokens, words in ((prompt, request.words), (completion, len(said.split()))):
        if not words / _MOST_WORDS_IN_A_TOKEN <= tokens <= _MOST_TOKENS_BELIEVED:
            return None
    return prompt, completion
