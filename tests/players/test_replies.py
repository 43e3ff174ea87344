"""A bad reply costs its sender a strike or a forfeit, and nobody else anything."""

import shutil

import pytest

from arena.model.faults import FaultError
from arena.players.leg import LegPlayers
from arena.units import MB
from tests.matches import kinds, play, set_up, take_turns
from tests.scripts import BOTS, raw_bot


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("socket.send(b'\\xc1garbage')", "not one msgpack map"),
        ("socket.send(b'')", "not one msgpack map"),
        ('socket.send(b\'{"type": "action"}\')', "JSON, but"),
        ("send([1, 2])", "where a map was due"),
        ("send({**good, 'type': 7})", "'action' was due"),
        ("send({'type': 'action', 'id': good['id']})", "no key 'action'"),
        ("send({**good, 'id': str(good['id'])})", "echo its id"),
        ("send({**good, 'more': 'x' * 500_000})", "more than 65,536 bytes"),
        ("socket.send(bytes(5_000_000))", "an answer of 5,000,000 bytes"),
        ("socket.send(b'\\x81\\xa1a' + b'\\x91' * 1000 + b'\\x00')", "nested"),
        ("socket.send_multipart([msgpack.packb(good), b'more'])", "several frames"),
        ("send(good); send(good)", "Answer each message once"),
        ("socket.send(b'oops'); send(good)", "not one msgpack map"),
    ],
)
def test_one_bad_reply_is_one_strike(tmp_path, slip, words):
    result = play(tmp_path, raw_bot(slip))
    assert (kinds(result), result.forfeited()) == (["protocol"], (False, False))
    assert words in result.faults[0].detail


def test_a_flood_strikes_out(tmp_path):
    result = play(tmp_path, BOTS / "sends_garbage.py")
    assert (kinds(result), result.forfeited()) == (["protocol"] * 3, (True, False))


def test_a_frame_too_large_to_read_forfeits_at_once(tmp_path):
    result = play(tmp_path, raw_bot("socket.send(bytes(20_000_000))"), move_time=600)
    assert kinds(result) == ["crash"]
    assert "a frame of more than 16 MB" in result.faults[0].detail


def test_a_message_that_never_ends_forfeits(tmp_path):
    result = play(tmp_path, BOTS / "never_ends_a_message.py")
    assert kinds(result) == ["memory"]
    assert "never ends" in result.faults[0].detail


def stdio_bot(folder, old, new):
    copy = shutil.copytree(BOTS / "raw_stdio", folder / "stdio")
    (copy / "bot.py").write_text((copy / "bot.py").read_text().replace(old, new))
    return copy


@pytest.mark.parametrize(
    ("stray", "words"), [("'thinking...'", "to standard error"), ("'x' * 500_000", "65,536 bytes")]
)
def test_a_stray_print_on_stdio_is_named(tmp_path, stray, words):
    line = f"    if message['id'] == 2: print({stray})\n    answer = "
    result = play(tmp_path, stdio_bot(tmp_path, "    answer = ", line))
    assert kinds(result) == ["protocol"]
    assert words in result.faults[0].detail


@pytest.mark.parametrize("transport", ["socket", "stdio"])
def test_a_game_may_raise_the_limit_on_an_answer(tmp_path, transport):
    large = "'x' * message['legal'][0]"
    if transport == "socket":
        bot = raw_bot(f"first = True; send({{**good, 'action': {large}}})")
    else:
        bot = stdio_bot(tmp_path, 'message["legal"][0]', large)
    spec, host = set_up(tmp_path, bot, take_turns(1))
    with LegPlayers(spec.limits, host, answer_bytes=16 * MB) as leg:
        player = leg.launch(host.program(spec.bots[0]))
        player.greet()

        def ask(number, size):
            act = {"type": "act", "id": number, "legal": [size], "bank_ms": 0}
            return len(player.ask(act)["action"])

        assert [ask(number, 15 * MB) for number in range(5)] == [15 * MB] * 5
        with pytest.raises(FaultError, match="more than 16,777,216 bytes"):
            ask(5, 17 * MB)
        assert ask(6, 3) == 3


def test_an_unflushed_answer_on_stdio_is_named(tmp_path):
    buffered = "json.dumps(answer), file=(out := open(1, 'w', closefd=False))"
    result = play(
        tmp_path, stdio_bot(tmp_path, "json.dumps(answer), flush=True", buffered), start_time=1.5
    )
    assert kinds(result) == ["start"]
    assert "flush standard output" in result.faults[0].detail
