"""The provider's failures are retried, and are never the bot's. Nor can the bot cause an outage."""

import socket
import time
from email.utils import formatdate

import pytest

from arena.errors import OutageError
from arena.gateway.provider import read_retry_after
from tests.gateway.provider import BREAK, HANG, KEY, KEY_ENV, Refusal, prompt_of


def in_turn(*failures):
    """A provider's `fail` that gives these failures, and then none."""
    left = list(failures)
    return lambda request: left.pop(0) if left else None


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("failure", [Refusal(429), Refusal(500), Refusal(503), BREAK], ids=repr)
def test_a_failure_is_retried_unseen(provider, connect, failure, stream):
    provider.fail = in_turn(*[failure] * 4)
    client = connect()
    assert client.call(stream=stream)[0] == 200
    [call] = client.door.tab.calls
    assert call.output_tokens == 1  # The bot pays for the attempt that worked, and no other.
    assert client.ledger.used() >= provider.tokens


def test_timeouts_are_retried_and_stay_counted(provider, connect):
    provider.fail = in_turn(HANG, None, HANG, None, HANG)
    client = connect(call_time="0.2s")
    assert client.call()[0] == 200
    assert client.ledger.used() >= provider.tokens


def test_retry_after_is_honoured(provider, connect):
    provider.fail = in_turn(Refusal(429, headers={"Retry-After": "0.3"}))
    assert connect().call()[0] == 200
    assert provider.arrivals[1] - provider.arrivals[0] >= 0.3


def test_retry_after_is_read_in_both_its_forms():
    assert 90 < read_retry_after(formatdate(time.time() + 100, usegmt=True)) <= 100
    assert [read_retry_after(text) for text in ("7", "", "soon", "-1", "inf")] == [7, 0, 0, 0, 0]


def test_a_failure_that_lasts_is_an_outage(provider, connect):
    provider.fail = lambda request: Refusal(503, "Overloaded.")
    client = connect(retry_time="0.1s")
    error = client.failure()
    assert isinstance(error, OutageError)
    assert "503 (Overloaded.)" in str(error)
    assert (client.door.tab.calls, client.ledger.used()) == ([], 0)


def test_a_provider_that_is_not_listening_is_an_outage(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        error = connect(url=url, retry_time="0.1s").failure()
    assert isinstance(error, OutageError)
    assert "cannot be reached" in str(error)


@pytest.mark.parametrize(
    "failure",
    [
        Refusal(400),
        Refusal(401),
        Refusal(403),
        Refusal(429),
        Refusal(429, headers={"Retry-After": "86400"}),
        Refusal(429, code="insufficient_quota"),
        Refusal(500),
        BREAK,
        HANG,
    ],
    ids=repr,
)
def test_a_request_that_breaks_the_provider_voids_nothing_and_is_paid_for(
    provider, connect, failure
):
    provider.fail = lambda request: failure if prompt_of(request) == "Poison" else None
    client = connect(retry_time="0.3s", call_time="0.15s" if failure == HANG else "60s")
    status, text = client.call("Poison")
    assert status == 400
    assert "The provider works, but not for this request" in text
    assert client.door.tab.tokens_used(board=0) >= max(1, client.ledger.used())
    assert client.call()[0] == 200
    client.door.finish()


def test_a_huge_request_that_breaks_the_provider_is_sent_only_twice(provider, connect):
    poison = "Poison" * 100_000
    provider.fail = lambda request: Refusal(500) if prompt_of(request) == poison else None
    client = connect(retry_time="0.3s")
    assert client.call(poison)[0] == 400
    assert list(map(prompt_of, provider.requests)).count(poison) == 2
    assert client.call()[0] == 403


def test_an_ordinary_request_outlasts_billed_failures_however_few_tokens_a_game_has(
    provider, connect
):
    prompt = "Sound " * 800
    failures = in_turn(*[Refusal(500)] * 5)
    provider.fail = lambda request: failures(request) if prompt_of(request) == prompt else None
    assert connect(retry_time="0.3s", tokens_per_game=8000).call(prompt)[0] == 200


def test_a_huge_request_outlasts_failures_that_cost_nothing(provider, connect):
    provider.fail = in_turn(*[Refusal(503)] * 3)
    assert connect(retry_time="0.3s").call("Sound " * 100_000)[0] == 200


@pytest.mark.parametrize("status", [400, 401, 404])
def test_a_passing_rejection_is_no_fault_of_the_bot(provider, connect, status):
    provider.fail = in_turn(Refusal(status))
    assert connect().call()[0] == 200


def test_an_account_that_runs_dry_with_a_400_stops_the_run(provider, connect):
    client = connect()
    assert client.call()[0] == 200
    provider.fail = lambda request: Refusal(400, "There is no credit left.")
    error = client.failure()
    assert not isinstance(error, OutageError)
    assert "no credit left" in str(error)


def test_a_model_that_needs_room_to_reason_lets_no_bot_stop_the_run(provider, connect):
    provider.fail = lambda request: Refusal(400) if request["max_tokens"] < 100 else None
    client = connect()
    assert client.call(max_tokens=1)[0] == 400
    client.door.finish()


def test_a_refused_key_is_named_but_not_quoted(provider, connect):
    provider.key = "another"
    error = connect().failure()
    assert not isinstance(error, OutageError)
    assert f"refuses the key in {KEY_ENV}" in str(error)
    assert KEY not in str(error)
    assert len(provider.paths) == 2


def test_a_model_that_the_provider_lacks_is_no_fault_of_the_bot(provider, connect):
    provider.fail = lambda request: Refusal(404, "The model `small` does not exist.")
    assert "Check url and models" in str(connect().failure())
