"""Messages to bytes and back, with the limits that make a stranger's bytes safe to read."""

import threading
from typing import Any

import msgpack

Message = dict[str, Any]

VERSION = 1
BATCH = "batch"
"""The feature that a `hello` may offer, and the type of the messages that it allows."""
MAX_ANSWER_BYTES = 64 * 1024
MAX_ITEMS = 1024
MAX_DEPTH = 16

_CONTAINERS = (dict, list)


class UnreadableError(ValueError):
    """An answer that breaks the wire format. Its text completes "It sent ..."."""


def _plain(value: object) -> object:
    # NumPy's numbers and arrays, recognised without importing NumPy.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a value of type {type(value).__name__} cannot be sent")


class _Local(threading.local):
    def __init__(self) -> None:
        self.packer = msgpack.Packer(default=_plain)  # Making one costs more than using it.


_local = _Local()


def encode(message: Message) -> bytes:
    data: bytes = _local.packer.pack(message)
    return data


def encode_answers(message_id: int, answers: list[bytes]) -> bytes:
    """The answer to a batch, from answers that are encoded already."""
    all_but_the_list = encode({"type": BATCH, "id": message_id, "answers": []})[:-1]
    return b"".join([all_but_the_list, _local.packer.pack_array_header(len(answers)), *answers])


def decode(data: bytes) -> Message:
    """Read a message from the arena, which is trusted."""
    message: Message = msgpack.unpackb(data, strict_map_key=False)
    return message


def as_sent(value: object) -> Any:
    """A copy of `value` as a bot gets it, where a tuple is a list and NumPy's 1 is Python's."""
    return decode(encode({"value": value}))["value"]


def decode_answer(data: bytes, limit: int = MAX_ANSWER_BYTES) -> Message:
    """Read a message from a bot, which is not. The cap on a list's items grows with `limit`."""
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
    return decode_answer(envelope, limit) | {"answers": [_attempt(it, limit) for it in answers]}


def _split_answers(data: bytes, count: int) -> tuple[bytes, list[bytes]]:
    """The bytes of the map with its `answers` left empty, and of each answer. It builds nothing."""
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


def _attempt(data: bytes, limit: int) -> Message | UnreadableError:
    try:
        return decode_answer(data, limit)
    except UnreadableError as error:
        return error


def check_size(size: int, limit: int = MAX_ANSWER_BYTES) -> None:
    if size > limit:
        raise UnreadableError(f"an answer of more than {limit:,} bytes")


def check_shape(value: object) -> Message:
    if not isinstance(value, dict):
        raise UnreadableError(f"a value of type {type(value).__name__} where a map was due")
    for item in value.values():
        if isinstance(item, _CONTAINERS):
            _check_depth(item, MAX_DEPTH - 1)
    return value


def _check_depth(value: dict[Any, Any] | list[Any], room: int) -> None:
    if room == 0:
        raise UnreadableError(f"an answer nested more than {MAX_DEPTH} deep")
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, _CONTAINERS):
            _check_depth(item, room - 1)
