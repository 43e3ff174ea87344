"""What the gateway passes on, and what it refuses."""

import json

import pytest

from tests.gateway.provider import KEY, Provider, Refusal, prompt_of
from tests.gateway.tables import said

IMAGE = {"type": "image_url", "image_url": {"url": "http://example.invalid/deal.png"}}
OUTSIDE_SCHEMA = {"name": "move", "schema": {"items": [{"$ref": "http://example.invalid/x"}]}}
DEEP_TOOL = {"function": {"parameters": json.loads('{"items":' * 101 + "1" + "}" * 101)}}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"store": True}, "'store'"),
        ({"web_search_options": {}}, "'web_search_options'"),
        ({"plugins": [{"id": "web"}]}, "'plugins'"),
        ({"previous_response_id": "resp_1"}, "'previous_response_id'"),
        ({"id_slot": 0}, "'id_slot'"),
        ({"n": 8}, "'n'"),
        ({"service_tier": "priority"}, "'service_tier'"),
        ({"tools": [{"type": "web_search"}]}, 'type "function"'),
        ({"messages": [{"role": "user", "content": [IMAGE]}]}, "only text"),
        ({"response_format": {"type": "json_schema", "json_schema": OUTSIDE_SCHEMA}}, "$ref"),
        ({"model": "small:online"}, "It has: small, large"),
        ({"model": ["small"]}, "has no model"),
        ({"messages": []}, "must not be empty"),
        ({"messages": "Hello"}, "must be a list"),
        ({"temperature": "warm"}, "must be a number"),
        ({"temperature": float("nan")}, "not valid JSON"),
        ({"max_tokens": 0}, "1 or more"),
        ({"max_tokens": True}, "a whole number"),
        ({"tools": [DEEP_TOOL]}, "100 deep"),
        ({"messages": said("\ud800")}, "not valid JSON"),
        ({"messages": said("long " * 250_000)}, "1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_request_that_is_not_allowed_is_refused_with_the_reason(provider, connect, fields, words):
    status, text = connect().call(**fields)
    assert status in (400, 404, 413)
    assert words in json.loads(text)["error"]["message"]
    assert provider.paths == []


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 100_000], ids=range(4))
def test_a_body_that_is_no_request_is_refused(connect, body):
    client = connect()
    assert client.read(client.send(body))[0] == 400
    assert client.call()[0] == 200


def test_no_depth_of_a_schema_voids_the_match(connect):
    client = connect()
    start = json.dumps({"model": "small", "messages": said("Hello")}).removesuffix("}")
    for depth in range(950, 1000):  # Near Python's limit on recursion.
        schema = '{"items":' * depth + "1" + "}" * depth
        body = start + ', "tools": [{"function": {"parameters": ' + schema + "}}]}"
        assert client.read(client.send(body.encode()))[0] == 400
    client.door.finish()


def test_only_chat_completions_are_passed_on(provider, connect):
    client = connect()
    for path in ("/v1/responses", "/v1/files", "/v1/embeddings", "/v1/chat/completions/../files"):
        assert client.read(client.send({"model": "small"}, path))[0] == 404
    assert client.read(client.send(b"", "/v1/chat/completions", "GET"))[0] == 404
    assert provider.paths == []


def test_labels_are_dropped_and_the_reply_is_capped(provider, connect):
    client = connect(tokens_per_reply=50)
    message = {"role": "user", "content": "Hello", "cache_control": {"type": "ephemeral"}}
    labels = {"user": "a deal", "metadata": {"deal": "AS"}, "prompt_cache_key": "AS"}
    client.call(messages=[message], temperature=0.5, max_completion_tokens=900, **labels)
    client.call(max_tokens=7, store=False)
    assert provider.requests == [
        {"model": "small", "messages": said("Hello"), "temperature": 0.5, "max_tokens": 50},
        {"model": "small", "messages": said("Hello"), "store": False, "max_tokens": 7},
    ]


def test_a_model_that_refuses_max_tokens_is_capped_by_the_newer_name(provider, connect):
    refusal = Refusal(400, "Use 'max_completion_tokens'.", "unsupported_parameter")
    provider.fail = lambda request: refusal if "max_tokens" in request else None
    client = connect()
    assert [client.call()[0], client.call()[0]] == [200, 200]
    assert [request.get("max_completion_tokens") for request in provider.requests] == [
        None,
        4096,
        4096,
    ]


def test_a_redirect_is_not_followed(provider, connect):
    with Provider() as elsewhere:
        location = {"Location": f"{elsewhere.url}/chat/completions"}
        provider.fail = lambda request: Refusal(307, headers=location)
        assert "a redirect" in str(connect().failure())
    assert elsewhere.paths == []


def test_a_key_that_the_provider_echoes_never_reaches_the_bot(provider, connect):
    client = connect()
    provider.answer = lambda request: f"The key is {KEY}."
    answered = client.call()
    refusal = Refusal(400, f"Too long for {KEY}.", code=KEY)
    provider.fail = lambda request: refusal if prompt_of(request) == "Hello" else None
    rejected = client.call()
    assert (answered[0], rejected[0]) == (200, 400)
    assert KEY not in answered[1] + rejected[1] + repr(client.door.tab.calls)
