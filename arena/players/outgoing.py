"""Encodes the arena's messages with ormsgpack: the same bytes as msgpack's, but sooner.

Without it, batched decisions take 8% longer.

It is trusted only with Python's plain types. msgpack does the rest, and reads the bots' answers,
since it can limit their sizes.
"""

import ormsgpack

from protocol.codec import Message, decode, encode

_PLAIN_TYPES_ONLY = (
    ormsgpack.OPT_PASSTHROUGH_DATACLASS
    | ormsgpack.OPT_PASSTHROUGH_DATETIME
    | ormsgpack.OPT_PASSTHROUGH_ENUM
    | ormsgpack.OPT_PASSTHROUGH_SUBCLASS
    | ormsgpack.OPT_PASSTHROUGH_UUID
)


def encode_outgoing(message: Message) -> bytes:
    try:
        return ormsgpack.packb(message, option=_PLAIN_TYPES_ONLY)
    except ormsgpack.MsgpackEncodeError:
        return encode(message)


def as_received(message: Message) -> Message:
    """A copy of the message, as a bot would read it from its socket."""
    try:
        copy: Message = ormsgpack.unpackb(ormsgpack.packb(message, option=_PLAIN_TYPES_ONLY))
    except ormsgpack.MsgpackEncodeError:
        copy = decode(encode(message))
    return copy
