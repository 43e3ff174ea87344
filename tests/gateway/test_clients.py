"""The official clients, unchanged, as sandboxed bots."""

import shutil
from pathlib import Path

import pytest

from arena.gateway.reading import prompt_text, reply_text
from tests.conftest import need
from tests.gateway.provider import KEY, prompt_of
from tests.gateway.tables import caller, calls_of, gateway_to, play
from tests.matches import kinds, output

NODE_CLIENT = Path(__file__).parent / "node_client"
PYTHON_CLIENT = """
import json, openai
from protocol import Bot, run

client = openai.OpenAI()
TOOLS = [{"type": "function", "function": {"name": "play", "parameters": {"type": "object"}}}]

def create(*messages, **options):
    return client.chat.completions.create(model="small", messages=messages, **options)

def user(text):
    return {"role": "user", "content": text}

def plain():
    assert [model.id for model in client.models.list()] == ["small", "large"]
    try:
        create(user("stored"), store=True)
    except openai.BadRequestError as error:
        print(error.message)
    return create(user("plain")).choices[0].message.content

def streamed():
    return "".join(c.choices[0].delta.content or "" for c in create(user("stream"), stream=True))

def with_usage():
    *chunks, last = create(user("usage"), stream=True, stream_options={"include_usage": True})
    print("usage", last.usage.total_tokens)
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

def with_a_tool():
    message = create(user("tool"), tools=TOOLS).choices[0].message
    [call] = message.tool_calls
    result = {"role": "tool", "tool_call_id": call.id, "content": call.function.arguments}
    return create(user("tool"), message, result, tools=TOOLS).choices[0].message.content

WAYS = [plain, streamed, with_usage, with_a_tool]

class Official(Bot):
    def act(self, turn):
        return int(WAYS.pop(0)())

run(Official)
"""


def answer_or_use_tool(request):
    if prompt_of(request) != "tool":
        return "1"
    function = {"name": "play", "arguments": '{"action": 1}'}
    return {"tool_calls": [{"id": "call_1", "type": "function", "function": function}]}


def test_the_python_client_works_with_streams_and_tools(tmp_path, provider, sandboxed):
    pytest.importorskip("openai")
    provider.answer = answer_or_use_tool
    gateway = gateway_to(provider, tmp_path)
    result = play(tmp_path, gateway, PYTHON_CLIENT, moves=4)
    assert [fault.detail for fault in result.faults] == []
    assert result.games[0].payoffs[0] == 4
    calls = calls_of(result)
    assert [call.move for call in calls] == [0, 2, 4, 6, 6]
    assert sum(call.input_tokens for call in calls) == provider.input_tokens
    assert gateway.ledger.used() == provider.tokens
    assert f"usage {calls[2].input_tokens + calls[2].output_tokens}" in output(result)
    assert "does not pass on 'store'" in output(result)
    tool_call = '\n[calls play] {"action": 1}'
    assert [reply_text(call.reply) for call in calls] == ["1", "1", "1", tool_call, "1"]
    assert f"[assistant]\n{tool_call}\n\n[tool]" in prompt_text(calls[-1].request)
    assert provider.requests[-1]["messages"][1]["tool_calls"][0]["id"] == "call_1"


def test_the_node_client_works_with_streams_and_tools(tmp_path, provider, sandboxed):
    need("node")
    if not (NODE_CLIENT / "node_modules").is_dir():
        pytest.skip(f"not installed: run `npm install` in {NODE_CLIENT}")
    bot = tmp_path / "node"
    unused = shutil.ignore_patterns("*.map", "*.ts", "*.mts", "*.js", "*.md", "src", ".bin")
    shutil.copytree(NODE_CLIENT, bot, ignore=unused)
    (bot / "bot.toml").write_text('run = "node bot.mjs"\ntransport = "stdio"')
    provider.answer = answer_or_use_tool
    gateway = gateway_to(provider, tmp_path)
    result = play(tmp_path, gateway, bot, moves=3)
    assert [fault.detail for fault in result.faults] == []
    assert result.games[0].payoffs[0] == 3
    assert len(calls_of(result)) == 3
    assert gateway.ledger.used() == provider.tokens


def test_a_bot_has_neither_the_key_nor_a_way_round_its_door(tmp_path, provider, sandboxed):
    port = provider.url.split(":")[2].removesuffix("/v1")
    bot = caller(f"""
        import glob, socket
        for file in glob.glob("/proc/[0-9]*/environ"):
            try:
                print(open(file).read())
            except OSError:
                pass
        print("direct:", socket.socket().connect_ex(("127.0.0.1", {port})) == 0)
        response = send("Hello").getresponse()
        print(response.getheaders(), response.read())
        return 1
    """)
    result = play(tmp_path, gateway_to(provider, tmp_path), bot, moves=1)
    assert kinds(result) == []
    assert "OPENAI_BASE_URL" in output(result)
    assert "direct: False" in output(result)
    assert KEY not in repr(result)
    assert "cache" not in calls_of(result)[0].reply


def test_without_a_sandbox_the_door_opens_only_to_its_own_bot(tmp_path, provider):
    bot = caller("""
        action = int(ask("Mine"))
        os.environ["OPENAI_API_KEY"] = "another"
        print(call("Not mine")[0])
        return action
    """)
    result = play(tmp_path, gateway_to(provider, tmp_path), bot, moves=1, sandbox="off")
    assert kinds(result) == []
    assert output(result) == "401\n"
    assert [prompt_of(request) for request in provider.requests] == ["Mine"]
