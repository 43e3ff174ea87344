"""Whatever bytes a bot sends are read safely, and what a bot imports is light."""

import json
import subprocess
import sys

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games import Chance
from arena.games.racehorse import Racehorse
from arena.model.faults import FaultError
from arena.players.answers import check_answer, check_hello
from arena.referee.judging import judge
from protocol.codec import UnreadableError, decode_answer
from protocol.stdio import decode_line, encode_line

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text()
    | st.binary()
    | st.builds(msgpack.ExtType, st.integers(0, 127), st.binary()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(0, 9), inner),
    max_leaves=8,
)
answers = st.fixed_dictionaries(
    {"type": st.sampled_from(["action", "error", "hello"]) | values, "id": st.just(2) | values},
    optional={"action": st.just("pass") | values, "message": values, "protocol": values},
)
packed = answers.map(msgpack.packb)
damaged = st.builds(
    lambda data, at, patch: data[: at % len(data)] + patch + data[at % len(data) + 1 :],
    packed,
    st.integers(0),
    st.binary(max_size=5),
)


@settings(max_examples=400)
@given(st.binary() | packed | damaged, st.sampled_from([decode_answer, decode_line]))
def test_any_bytes_end_as_a_legal_move_or_a_fault(data, decoder):
    try:
        received = decoder(data)
    except UnreadableError as error:
        received = error
    state = Racehorse().new_state(Chance(1))
    legal = state.legal_actions()
    try:
        check_hello(received)
        assert (received["type"], received["protocol"]) == ("hello", 1)
    except FaultError as fault:
        assert fault.kind == "start"
    try:
        answer = check_answer(received, {"type": "act", "id": 2})
        assert legal[judge(answer["action"], legal, {}, state)] == answer["action"]
    except FaultError as fault:
        assert fault.kind.is_strike
        assert len(json.dumps(fault.detail)) < 100_000


@pytest.mark.parametrize(
    "data",
    [
        b"\xdd\xff\xff\xff\xff",
        b"\xdc\xff\xff" * 20_000,
        b"\x81\xa1a" * 5000,
        b"\x80\x80",
        b"\x81\x90\x00",
    ],
    ids=["huge array", "nested headers", "deep", "two values", "list as key"],
)
def test_costly_shapes_are_refused(data):
    with pytest.raises(UnreadableError):
        decode_answer(data)


@pytest.mark.parametrize("line", [b"[" * 60_000, b'{"a":' * 50 + b"1" + b"}" * 50, b"9" * 9000])
def test_costly_lines_are_refused(line):
    with pytest.raises(UnreadableError):
        decode_line(line)


def test_a_line_may_end_in_crlf():
    assert decode_line(b'{"type": "ready"}\r') == {"type": "ready"}


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("protocol", {"arena"}), ("arena.games.racehorse", {"zmq", "sqlite3", "dataclasses"})],
)
def test_what_bots_import_is_light(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert module in loaded.split()
    assert not {"numpy", "scipy", "typer", "rich", *unwanted}.intersection(loaded.split())


@pytest.mark.parametrize(
    ("write", "read"), [(msgpack.packb, decode_answer), (encode_line, decode_line)]
)
def test_a_raised_limit_admits_a_larger_answer(write, read):
    answer = {"action": [2**40] * 10_000}
    with pytest.raises(UnreadableError, match="more than 65,536 bytes"):
        read(write(answer))
    assert read(write(answer), 1 << 20) == answer
