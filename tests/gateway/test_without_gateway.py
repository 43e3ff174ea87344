"""A bot that wants the network is told that the sandbox has none."""

import pytest

from tests.matches import kinds, play
from tests.scripts import sdk_bot

CONNECT = 'socket.create_connection(("127.0.0.1", 18434))'  # The sandbox's own loopback.
ADVICE = "The sandbox has no network, and passes on no keys"


@pytest.mark.parametrize(
    ("bot", "kind"),
    [
        (sdk_bot(CONNECT, "import socket"), "error"),
        (sdk_bot("pass", f"import socket; {CONNECT}"), "crash"),
        (sdk_bot("pass", "import os; os.environ['OPENAI_API_KEY']"), "crash"),
    ],
    ids=["at a move", "at its start", "for a key"],
)
def test_its_fault_says_so_and_where_to_read_on(tmp_path, sandboxed, bot, kind):
    result = play(tmp_path, bot, moves=1)
    assert kinds(result) == [kind]
    assert ADVICE in result.faults[0].detail
    assert "docs/models.md" in result.faults[0].detail


def test_its_trial_says_so_even_if_it_plays_on(arena, sandboxed):
    arena.for_two(1)
    act = f"try:\n    {CONNECT}\nexcept OSError as error:\n    print(error)"
    checkup = arena.league.check(arena.write("quiet.py", sdk_bot(act, "import socket")))
    assert checkup.passed
    assert ADVICE in checkup.warnings[0]
