"""The stdio bridge's wire format: the same messages, one JSON object a line."""

import json

from protocol.codec import (
    MAX_ANSWER_BYTES,
    Message,
    UnreadableError,
    check_shape,
    check_size,
    decode,
    encode,
)


def encode_line(message: Message) -> bytes:
    # By way of msgpack, so that both transports accept the same values.
    return json.dumps(decode(encode(message)), separators=(",", ":")).encode() + b"\n"


def decode_line(line: bytes, limit: int = MAX_ANSWER_BYTES) -> Message:
    check_size(len(line), limit)
    text = line.decode("utf-8-sig", "replace").strip()
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise UnreadableError(
            f"the line {text[:80]!r}, which is not a JSON object. A stdio bot's standard output"
            " is for its answers alone: print anything else to standard error"
        )
    return check_shape(value)
