"""Turns messages into bytes and back, within limits that make a bot's bytes safe to read."""

import threading
from typing import Any

import msgpack

Message = dict[str, Any]

VERSION = 1
BATCH = "batch"
"""The feature that a `hello` may offer, and the type of the messages that it allows."""
MAX_ANSWER_BYTES = 64 * 1024
"""The limit on one answer, unless the game raises it."""
MAX_ITEMS = 1024
"""The limit on each list or map in an answer, for each MAX_ANSWER_BYTES allowed."""
MAX_DEPTH = 16
"""The limit on an answer's nesting, its own map included."""

_CONTAINERS = (dict, list)


class UnreadableError(ValueError):
    """An answer that breaks the wire format. Its text completes "It sent ..."."""


def _from_numpy(value: object) -> object:
    """Convert one of NumPy's numbers or arrays, without importing NumPy. Refuse anything else."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a value of type {type(value).__name__} cannot be sent")


class _PerThread(threading.local):
    """Keeps a packer for each thread, since making one costs more than using it."""

    def __init__(self) -> None:
        self.packer = msgpack.Packer(default=_from_numpy)


_local = _PerThread()


def encode(message: Message) -> bytes:
    data: bytes = _local.packer.pack(message)
    return data


def encode_answers(message_id: int, answers: list[bytes]) -> bytes:
    """Return the encoded answer to a batch, given answers that are encoded already."""
    # The empty list is the last byte. Cut it off, and put the real list there.
    all_but_the_list = encode({"type": BATCH, "id": message_id, "answers": []})[:-1]
    return b"".join([all_but_the_list, _local.packer.pack_array_header(len(answers)), *answers])


def decode(data: bytes) -> Message:
    """Read a message from the arena. The arena is trusted, so no limits apply."""
    message: Message = msgpack.unpackb(data, strict_map_key=False)
    return message


def as_sent(value: object) -> Any:
    """Return a copy of `value` as a bot gets it: tuples are lists, NumPy's numbers are Python's."""
    return decode(encode({"value": value}))["value"]


def decode_answer(data: bytes, limit: int = MAX_ANSWER_BYTES) -> Message:
    """Read a message from a bot, or raise UnreadableError.

    `limit` is the most bytes allowed. The limit on a list's or a map's items grows with it.
    """
    check_size(len(data), limit)
    items = MAX_ITEMS * limit // MAX_ANSWER_BYTES
    try:
        value = msgpack.unpackb(data, max_array_len=items, max_map_len=items)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        if data.startswith(b'{"'):
            raise UnreadableError("JSON, but this socket carries msgpack") from None
        reason = str(error) or type(error).__name__
        raise UnreadableError(f"bytes that are not one msgpack map ({reason})") from None
    return check_shape(value)


def decode_answers(data: bytes, count: int, limit: int = MAX_ANSWER_BYTES) -> Message:
    """Read a bot's answer to a batch of `count` messages. The limits are for each answer in it.

    One that cannot be read is replaced by its UnreadableError, and does not spoil the others.
    """
    try:
        return decode_answer(data, limit)  # Nearly always, all of them fit the limits of one.
    except UnreadableError as error:
        try:
            envelope, answers = _split_answers(data, count)
        except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
            raise error from None
    batch = decode_answer(envelope, limit)
    batch["answers"] = [_answer_or_error(answer, limit) for answer in answers]
    return batch


def _split_answers(data: bytes, count: int) -> tuple[bytes, list[bytes]]:
    """Cut a batch's answer into the bytes of its map, with `answers` empty, and of each answer.

    It only skips over values and decodes none, so it is safe before their limits are checked.
    """
    reader = msgpack.Unpacker()
    reader.feed(data)

    def next_value() -> bytes:
        start = reader.tell()
        reader.skip()
        return data[start : reader.tell()]

    for _ in range(min(reader.read_map_header(), MAX_ITEMS)):
        if next_value() == msgpack.packb("answers"):
            start = reader.tell()
            if reader.read_array_header() == count:
                answers = [next_value() for _ in range(count)]
                return data[:start] + msgpack.packb([]) + data[reader.tell() :], answers
            break
        reader.skip()
    raise ValueError("it does not have one answer for each message")


def _answer_or_error(data: bytes, limit: int) -> Message | UnreadableError:
    try:
        return decode_answer(data, limit)
    except UnreadableError as error:
        return error


def check_size(size: int, limit: int = MAX_ANSWER_BYTES) -> None:
    """Raise UnreadableError if an answer of `size` bytes is over `limit`."""
    if size > limit:
        raise UnreadableError(f"an answer of more than {limit:,} bytes")


def check_shape(value: object) -> Message:
    """Return `value` if it is a map that is not nested too deep, or raise UnreadableError."""
    if not isinstance(value, dict):
        raise UnreadableError(f"a value of type {type(value).__name__} where a map was due")
    for item in value.values():
        if isinstance(item, _CONTAINERS):
            _check_depth(item, MAX_DEPTH - 1)
    return value


def _check_depth(value: dict[Any, Any] | list[Any], levels_left: int) -> None:
    if levels_left == 0:
        raise UnreadableError(f"an answer nested more than {MAX_DEPTH} deep")
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, _CONTAINERS):
            _check_depth(item, levels_left - 1)
