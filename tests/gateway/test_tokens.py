"""Tokens are counted, never too low, and calls stop at the limits."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.errors import GatewayError, OutOfTokensError
from arena.gateway.ledger import LeagueLedger
from arena.model.gateway import CallTotals
from tests.gateway.tables import said
from tests.processes import wait_for

PROMPT = "Which card do you play, and why? " * 20
RESERVE_AND_DIE = """
import os, pathlib, sys
from arena.gateway.ledger import LeagueLedger
LeagueLedger(pathlib.Path(sys.argv[1]), 1000, 1).reserve(300)
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "usage",
    [
        None,
        {},
        {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        {"prompt_tokens": 1, "completion_tokens": 1},
        {"prompt_tokens": -500, "completion_tokens": 200},
        {"prompt_tokens": "200", "completion_tokens": None},
        {"prompt_tokens": 10**30, "completion_tokens": 200},
    ],
    ids=repr,
)
def test_usage_that_is_missing_or_wrong_is_estimated_from_above(provider, connect, usage, stream):
    provider.answer = lambda request: PROMPT
    provider.usage = lambda true_usage: usage
    client = connect()
    assert client.call(PROMPT, stream=stream)[0] == 200
    assert provider.tokens <= client.door.tab.tokens_used(board=0) <= 5 * provider.tokens
    assert provider.tokens <= client.ledger.used() < 10_000


def test_a_bot_that_hangs_up_still_pays(provider, connect):
    provider.delay = 0.1
    client = connect()
    connection = client.send({"model": "small", "messages": said(PROMPT), "stream": True})
    wait_for(lambda: provider.requests)
    connection.close()
    client.door.finish()
    assert client.door.tab.tokens_used(board=0) == client.ledger.used() == provider.tokens


def test_past_tokens_per_game_calls_are_refused_until_the_next_game(provider, connect):
    provider.answer = lambda request: "word " * 1000
    client = connect(tokens_per_game=300)
    request = {"model": "small", "messages": said("Hello")}
    at_once = [client.send(request) for _ in range(6)]
    answers = sorted(map(client.read, at_once))
    assert [status for status, _ in answers] == [200, 403, 403, 403, 403, 403]
    assert "tokens_per_game is 300" in answers[-1][1]
    assert provider.tokens < 320
    client.door.tab.note_question(message=9, board=1)
    assert client.call()[0] == 200
    assert [call.status for call in client.door.tab.calls] == [200, 403, 200]
    assert CallTotals.of(client.door.tab.calls).calls == 2


def test_past_calls_per_game_calls_are_refused_until_the_next_game(provider, connect):
    client = connect(calls_per_game=2)
    answers = [client.call() for _ in range(4)]
    assert [status for status, _ in answers] == [200, 200, 403, 403]
    assert "2 calls in this game" in answers[-1][1]
    client.door.tab.note_question(message=9, board=1)
    assert client.call()[0] == 200
    assert provider.answered == 3


def test_calls_at_once_holds_across_doors(provider, connect):
    provider.delay = 0.1
    clients = [connect(calls_at_once=2) for _ in range(5)]
    with ThreadPoolExecutor(5) as threads:
        assert set(threads.map(lambda client: client.call()[0], clients)) == {200}
    assert provider.most_open <= 2


def test_tokens_in_all_is_passed_by_one_call_at_most(provider, connect):
    client = connect(tokens_in_all=1000)
    while provider.tokens < 1000:
        assert client.call(PROMPT)[0] == 200
    calls = len(provider.requests)
    assert isinstance(client.failure(), OutOfTokensError)
    assert (len(provider.requests), client.ledger.used()) == (calls, provider.tokens)


def test_a_killed_process_leaves_its_tokens_counted_and_its_slot_free(tmp_path):
    killed = subprocess.run([sys.executable, "-c", RESERVE_AND_DIE, tmp_path], check=False)
    assert killed.returncode == -9
    ledger = LeagueLedger(tmp_path, tokens_in_all=1000, calls_at_once=1)
    ledger.settle(ledger.reserve(500), used=20)
    assert ledger.used() == 320


def test_a_damaged_count_allows_no_call(tmp_path):
    (tmp_path / "tokens").write_text("many")
    with pytest.raises(GatewayError, match="is damaged"):
        LeagueLedger(tmp_path, tokens_in_all=1000, calls_at_once=1).reserve(1)
