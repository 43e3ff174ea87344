"""The wire format for standard input and output: the same messages, one JSON object a line."""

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
    """Return `message` as one line of JSON, with its newline."""
    # By way of msgpack, so that both transports accept the same values.
    return json.dumps(decode(encode(message)), separators=(",", ":")).encode() + b"\n"


def decode_line(line: bytes, limit: int = MAX_ANSWER_BYTES) -> Message:
    """Read a bot's answer of at most `limit` bytes, or raise UnreadableError."""
    return check_shape(_parse(line, limit))


def longest_line(count: int, limit: int) -> int:
    """Return the bytes allowed for the answer to a batch of `count`, or to one message if it is 0.

    Each answer in a batch may take `limit` bytes, and so may the map around them.
    """
    return (count + 1) * limit


def decode_batch_line(line: bytes, count: int, limit: int = MAX_ANSWER_BYTES) -> Message:
    """Read a bot's answer to a batch of `count` messages. The limits are for each answer in it.

    One that cannot be read is replaced by its UnreadableError, and does not spoil the others.
    """
    batch = _parse(line, longest_line(count, limit))
    answers = batch.get("answers")
    if not (isinstance(answers, list) and len(answers) == count):
        return check_shape(batch)
    # If the whole line is within the limit for one answer, no answer in it needs measuring.
    limit_to_check = limit if len(line) > limit else None
    checked = [_answer_or_error(answer, limit_to_check) for answer in answers]
    return check_shape(batch | {"answers": []}) | {"answers": checked}


def _answer_or_error(answer: object, limit: int | None) -> Message | UnreadableError:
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
