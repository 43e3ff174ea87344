"""Checks a bot's request, and builds the one that is passed on from the parts that are allowed.

Whatever is not listed here never reaches the provider. So a feature that stores state there or
reaches the web stays out, even if it is newer than this code.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

_NUMBER = (int, float)
_PLAIN_FIELDS: dict[str, type | tuple[type, ...]] = {
    "frequency_penalty": _NUMBER,
    "logprobs": bool,
    "min_p": _NUMBER,
    "parallel_tool_calls": bool,
    "presence_penalty": _NUMBER,
    "reasoning_effort": str,
    "repetition_penalty": _NUMBER,
    "seed": int,
    "stream": bool,
    "temperature": _NUMBER,
    "top_k": int,
    "top_logprobs": int,
    "top_p": _NUMBER,
    "verbosity": str,
}
"""The fields that are passed on as they are, and the type of each."""
_LABELS = ("metadata", "prompt_cache_key", "safety_identifier", "user")
"""These only label a call, and libraries add them unasked. They are dropped without a word."""
_USUAL_VALUES = {"n": 1, "modalities": ["text"]}
"""These are allowed only with the value that they have anyway."""
_LIMITS = ("max_tokens", "max_completion_tokens")
_MESSAGE_TEXTS = ("role", "name", "tool_call_id", "refusal", "reasoning_content")
_BYTES_OF_A_LONG_TOKEN = 8
_DEEPEST_SCHEMA = 100
"""Far below Python's own limit. A request just under that could be read here and then fail to be
written elsewhere, which would void its match."""


class RefusedError(Exception):
    """A request is not passed on. The text is for the bot's author."""

    def __init__(self, text: str, status: int = 400, code: str = "not_allowed") -> None:
        super().__init__(text)
        self.status = status
        self.code = code


@dataclass(frozen=True)
class Request:
    """A request that may be passed on, once a limit on its reply has been added."""

    fields: Mapping[str, Any]
    text: str
    """The fields as JSON."""
    most_tokens: int | None = None
    """The limit that the bot itself has put on the reply."""
    wants_usage: bool = False
    """Whether the bot has asked for a stream to end with the counts of tokens."""

    @property
    def model(self) -> str:
        return str(self.fields["model"])

    @property
    def is_streamed(self) -> bool:
        return bool(self.fields.get("stream"))

    @property
    def size(self) -> int:
        """Its bytes. No tokeniser makes more tokens of a text than it has bytes."""
        return len(self.text.encode())

    @property
    def fewest_tokens(self) -> int:
        """A low estimate of its tokens."""
        return self.size // _BYTES_OF_A_LONG_TOKEN

    @property
    def words(self) -> int:
        """The words of its messages."""
        contents = [message.get("content") or "" for message in self.fields["messages"]]
        return len(json.dumps(contents, ensure_ascii=False, separators=(",", ":")).split())


def plain_request(model: str) -> Request:
    """A request that any working provider answers."""
    fields = {"model": model, "messages": [{"role": "user", "content": "Say OK."}]}
    return Request(fields, json.dumps(fields))


def read_request(body: bytes, models: Collection[str]) -> Request:
    """The request to pass on. Raises RefusedError if the bot's is not allowed."""
    try:
        given = _without_nulls(json.loads(body), "The request")
        fields = _allowed_fields(given, models)
        text = json.dumps(fields, ensure_ascii=False, allow_nan=False)
        text.encode()  # Half of a surrogate pair is refused here.
    except (ValueError, RecursionError):
        raise RefusedError("The request is not valid JSON.") from None
    limits = [_typed(given[name], int, name) for name in _LIMITS if name in given]
    if any(limit < 1 for limit in limits):
        raise RefusedError("A limit on the reply's tokens must be 1 or more.")
    options = _without_nulls(given.get("stream_options", {}), "stream_options")
    return Request(
        fields=fields,
        text=text,
        most_tokens=min(limits, default=None),
        wants_usage=bool(options.get("include_usage")),
    )


def _allowed_fields(given: Mapping[str, Any], models: Collection[str]) -> dict[str, Any]:
    if given.get("model") not in list(models):
        raise RefusedError(
            f"The gateway has no model {str(given.get('model'))[:100]!r}."
            f" It has: {', '.join(models)}.",
            status=404,
            code="model_not_found",
        )
    messages = [_message(item) for item in _typed(given.get("messages"), list, "messages")]
    if not messages:
        raise RefusedError("messages must not be empty.")
    fields = {"model": given["model"], "messages": messages}
    for name, value in sorted(given.items()):
        is_usual = name in _USUAL_VALUES and value == _USUAL_VALUES[name]
        if is_usual or name in (*_LABELS, *_LIMITS, "model", "messages", "stream_options"):
            continue
        fields[name] = _field(name, value)
    return fields


def _field(name: str, value: Any) -> Any:
    if name in _PLAIN_FIELDS:
        return _typed(value, _PLAIN_FIELDS[name], name)
    match name:
        case "store" if value is False:  # Left out, it may be true by the account's own default.
            return value
        case "stop" | "tool_choice" if isinstance(value, str):
            return value
        case "stop":
            return [_typed(text, str, name) for text in _typed(value, list, name)]
        case "tool_choice":
            return {"type": "function", "function": _texts(_function_in(value), ["name"])}
        case "tools":
            return [_tool(tool) for tool in _typed(value, list, name)]
        case "response_format":
            return _response_format(value)
        case "logit_bias" | "chat_template_kwargs":
            kind = _NUMBER if name == "logit_bias" else bool
            entries = _without_nulls(value, name).items()
            return {key: _typed(entry, kind, f"A value in {name}") for key, entry in entries}
    raise RefusedError(
        f"The gateway does not pass on {name[:100]!r} like this. It allows only one reply, in text,"
        " and nothing that is stored at the provider or reaches the web. See docs/models.md."
    )


def _message(given: object) -> dict[str, Any]:
    """A message without its other keys. A bot may send a reply back with all that came in it."""
    parts = _without_nulls(given, "A message")
    message: dict[str, Any] = _texts(parts, _MESSAGE_TEXTS)
    if isinstance(content := parts.get("content"), list):
        message["content"] = [_content_part(part) for part in content]
    else:
        message["content"] = None if content is None else _typed(content, str, "content")
    if tool_calls := _typed(parts.get("tool_calls", []), list, "tool_calls"):
        message["tool_calls"] = [_tool_call(call) for call in tool_calls]
    return message


def _content_part(given: object) -> dict[str, str]:
    part = _without_nulls(given, "A part of a message")
    if part.get("type") not in ("text", "refusal"):
        raise RefusedError("The gateway passes on only text: no image, sound or file.")
    return _texts(part, ["type", part["type"]])


def _tool_call(given: Any) -> dict[str, Any]:
    function = _texts(_function_in(given), ["name", "arguments"])
    return {**_texts(given, ["id"]), "type": "function", "function": function}


def _tool(given: object) -> dict[str, Any]:
    return {"type": "function", "function": _described(_function_in(given), "parameters")}


def _function_in(given: object) -> dict[str, Any]:
    """The function of a tool, of a call to one, or of a choice of one."""
    tool = _without_nulls(given, "A tool")
    if tool.get("type", "function") != "function":
        raise RefusedError('The gateway passes on only tools of the type "function".')
    return _without_nulls(tool.get("function"), "A tool's function")


def _response_format(given: object) -> dict[str, Any]:
    wanted = _without_nulls(given, "response_format")
    if wanted.get("type") in ("text", "json_object"):
        return {"type": wanted["type"]}
    if wanted.get("type") != "json_schema":
        raise RefusedError("response_format has the type text, json_object or json_schema.")
    described = _described(_without_nulls(wanted.get("json_schema"), "json_schema"), "schema")
    return {"type": "json_schema", "json_schema": described}


def _described(given: Mapping[str, Any], schema: str) -> dict[str, Any]:
    """A function or a format: its name, its description, and its JSON schema under that key."""
    described: dict[str, Any] = _texts(given, ["name", "description"])
    if "strict" in given:
        described["strict"] = _typed(given["strict"], bool, "strict")
    if schema in given:
        described[schema] = _typed(given[schema], dict, schema)
        _check_schema(given[schema])
    return described


def _check_schema(schema: object, depth: int = 0) -> None:
    """Refuse a schema that is too deep, or that names an address, which a provider might fetch."""
    if depth > _DEEPEST_SCHEMA:
        raise RefusedError(f"A schema may be nested {_DEEPEST_SCHEMA} deep at most.")
    if isinstance(schema, dict):
        for key in ("$ref", "$dynamicRef", "$recursiveRef"):
            if isinstance(target := schema.get(key), str) and not target.startswith("#"):
                raise RefusedError(f"A schema's {key} must begin with #.")
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            _check_schema(inner, depth + 1)


def _texts(given: Mapping[str, Any], keys: Collection[str]) -> dict[str, str]:
    return {key: _typed(given[key], str, key) for key in keys if given.get(key) is not None}


def _without_nulls(given: object, what: str) -> dict[str, Any]:
    return {key: value for key, value in _typed(given, dict, what).items() if value is not None}


def _typed(value: Any, kind: type | tuple[type, ...], what: str) -> Any:
    # To Python, true is a number. As max_tokens, it would be passed on in place of the limit.
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        names = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
        wanted = names.get(kind, "a whole number") if isinstance(kind, type) else "a number"
        raise RefusedError(f"{what} must be {wanted}.")
    return value
