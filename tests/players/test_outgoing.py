"""The arena's quick encoder must be one that no bot can tell from msgpack."""

from collections import Counter, OrderedDict, namedtuple
from dataclasses import make_dataclass
from datetime import date
from enum import Enum, IntEnum, StrEnum
from uuid import uuid4

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.players.outgoing import as_received, encode_outgoing
from protocol.codec import decode, encode

plain_data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53), 2**53)
    | st.floats(allow_nan=False)
    | st.text(max_size=300),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
)


class Card(str):
    pass


def reordered():
    ordered = OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    return ordered


def assert_as_by_msgpack(value):
    message = {"view": value}
    assert encode_outgoing(message) == encode(message)
    assert repr(as_received(message)) == repr(decode(encode(message)))


@given(plain_data)
def test_plain_data_is_sent_as_by_msgpack(value):
    assert_as_by_msgpack(value)


@pytest.mark.parametrize(
    "value",
    [
        Card("TH"),
        {Card("TH"): 1},
        Counter("aab"),
        reordered(),
        namedtuple("At", "x y")(1, 2),
        IntEnum("Rank", "ace").ace,
        StrEnum("Suit", "clubs").clubs,
        {1: 2},
        b"bytes",
        np.float64(0.1),
        np.float32(0.1),
        np.int8(3),
        np.bool_(True),
        np.str_("a"),
        np.eye(2),
    ],
    ids=repr,
)
def test_a_games_own_types_are_sent_as_by_msgpack(value):
    assert_as_by_msgpack(value)


@pytest.mark.parametrize(
    "value",
    [object(), {1}, make_dataclass("Deck", [])(), Enum("Suit", "clubs").clubs, date.min, uuid4()],
    ids=lambda value: type(value).__name__,
)
def test_what_msgpack_refuses_is_refused(value):
    for send in (encode_outgoing, as_received):
        with pytest.raises(TypeError, match=f"type {type(value).__name__} cannot be sent"):
            send({"view": value})
