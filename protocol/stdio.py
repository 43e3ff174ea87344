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
    return check_shape(_parse(line, limit))


def longest_line(count: int, limit: int) -> int:
    """The bytes allowed for the answer to a batch of `count`, or to a single message if it is 0."""
    return (count + 1) * limit


def decode_batch_line(line: bytes, count: int, limit: int = MAX_ANSWER_BYTES) -> Message:
    """As codec.decode_answers."""
    batch = _parse(line, longest_line(count, limit))
    answers = batch.get("answers")
    if not (isinstance(answers, list) and len(answers) == count):
        return check_shape(batch)
    checked = [_attempt(answer, limit if len(line) > limit else None) for answer in answers]
    return check_shape(batch | {"answers": []}) | {"answers": checked}


def _attempt(answer: object, limit: int | None) -> Message | UnreadableError:
    try:
        checked = check_shape(answer)
        if limit is not None:
            text = json.dumps(checked, separators=(",", ":"), ensure_ascii=False)
            check_size(len(text.encode(errors="replace")), limit)
    except UnreadableError as error:
        return error
    return checked


def _parse(line: bytes, limit: int) -> Message:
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
    return value
