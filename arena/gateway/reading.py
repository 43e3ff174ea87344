"""Puts a recorded call into words, for the author of its bot."""

import json
from collections.abc import Mapping
from typing import Any

from arena.gateway.replies import chunks_of


def prompt_text(request: str) -> str:
    """A request's messages, each under its role."""
    messages = json.loads(request)["messages"]
    return "\n\n".join(f"[{one.get('role', '')}]\n{_text_of(one)}" for one in messages)


def reply_text(reply: str) -> str:
    """What the model wrote in a reply that a bot was given, or the message of its error."""
    if reply.startswith("data:"):
        chunks = chunks_of(reply.encode())
        parts = [choice.get("delta") for chunk in chunks for choice in chunk["choices"]]
    elif "error" in (whole := json.loads(reply)):
        return str(whole["error"]["message"])
    else:
        parts = [choice.get("message") for choice in whole["choices"]]
    return "".join(_text_of(part) for part in parts if isinstance(part, dict))


def _text_of(message: Mapping[str, Any]) -> str:
    """The text of a message or of a piece of one, followed by its calls of tools."""
    content = message.get("content") or message.get("refusal") or ""
    parts = content if isinstance(content, list) else [content]
    text = "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in parts)
    calls = message.get("tool_calls")
    for call in calls if isinstance(calls, list) else ():
        if isinstance(call, dict) and isinstance(function := call.get("function"), dict):
            if name := function.get("name"):
                text += f"\n[calls {name}] "
            text += str(function.get("arguments") or "")
    return text
