"""The gateway against a stand-in provider that takes a second for each call.

Run: python -m tests.benchmarks.gateway [rate | official | overhead | failures | kills]
"""

import http.client
import json
import random
import statistics
import sys
import tempfile
import time
import zlib
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.conftest import make_arena
from tests.gateway.provider import BREAK, HANG, KEY, Provider, Refusal, prompt_of
from tests.gateway.tables import caller, said, use_gateway
from tests.processes import wait_for, workers_of

OFFICIAL_CLIENT = """
import openai
from protocol import Bot, run

client = openai.OpenAI()

class Official(Bot):
    def act(self, turn):
        messages = [{"role": "user", "content": str(turn.view)}]
        reply = client.chat.completions.create(model="small", messages=messages)
        return int(reply.choices[0].message.content)

run(Official)
"""
PROMPT = "word " * 400
TIMED_CALLS = 24
FAILURES = (Refusal(429, headers={"Retry-After": "1"}), Refusal(500), Refusal(503), BREAK, HANG)
KILLS = 15


def answer(request):
    """An action that follows from the prompt alone."""
    return str(zlib.crc32(prompt_of(request).encode()) % 2)


@contextmanager
def league_of(bot, provider, moves, **settings):
    """A league of two copies of the bot, in which a match makes `4 * moves` calls."""
    with tempfile.TemporaryDirectory() as folder, contextmanager(make_arena)(Path(folder)) as arena:
        use_gateway(arena, provider, moves, retry_time="2m", **settings)
        arena.enter(arena.write("ada.py", bot), arena.write("bob.py", f"{bot}\n"))
        yield arena


def rate(bot=None):
    """Calls a second, over the whole of `arena run`."""
    with Provider(answer, delay=1) as provider, league_of(bot or caller(), provider, 15) as arena:
        began = time.perf_counter()
        arena("run", "--matches", 16, "--sandbox", "required")
        seconds = time.perf_counter() - began
        assert arena.json("faults") == []
    print(
        f"{provider.answered} calls in {seconds:.1f} s: {provider.answered / seconds:.1f} a second,"
    )
    print(f"with at most {provider.most_open} at once")


def official():
    """The same with the official Python client, which each of the 64 bot processes imports."""
    rate(OFFICIAL_CLIENT)


def call_directly(provider):
    began = time.perf_counter()
    with closing(http.client.HTTPConnection(provider.url.split("/")[2])) as connection:
        body = json.dumps({"model": "small", "messages": said(PROMPT)}).encode()
        connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {KEY}"})
        json.loads(connection.getresponse().read())
    return time.perf_counter() - began


def overhead():
    """A call's time as a sandboxed bot sees it, against one made straight to the provider."""
    bot = caller(f"""
        began = time.perf_counter()
        ask({PROMPT!r})
        print(time.perf_counter() - began)
        return 1
    """)
    with Provider(delay=1) as provider, league_of(bot, provider, TIMED_CALLS // 4) as arena:
        arena("run", "--matches", 1, "--sandbox", "required")
        direct = statistics.median(call_directly(provider) for _ in range(TIMED_CALLS))
        logs = [log for name in ("ada", "bob") for log in arena.league.results().logs(name)]
    extra = [1000 * (float(line) - direct) for log in logs for line in log.output.split()]
    print(f"direct: {1000 * direct:.1f} ms. Through the gateway: {statistics.median(extra):.1f} ms")
    print(f"more at the median, and {max(extra):.1f} ms more at most")


def failures():
    """A run in which a fifth of the attempts fail, against one in which none does."""
    exports = []
    for share in (0, 0.2):
        chance = random.Random(1)

        def fail(request, chance=chance, share=share):
            return chance.choice(FAILURES) if chance.random() < share else None

        with (
            Provider(answer, delay=1, fail=fail) as provider,
            league_of(caller(), provider, 5, call_time="3s") as arena,
        ):
            arena("run", "--matches", 16, "--seed", 1)
            exports.append(arena.read("export"))
            print(
                f"{len(provider.requests) - provider.answered} of {len(provider.requests)} attempts"
                f" failed: {len(arena.json('faults'))} faults,"
                f" {arena.json('status')['matches_void']} void matches,"
                f" {arena.league.tokens_used():,} tokens counted against {provider.tokens:,}"
            )
    print("the same export" if exports[0] == exports[1] else "THE EXPORTS DIFFER")


def kills():
    """The league's count against the provider's, as workers and the runner get `kill -9`."""
    chance = random.Random(1)
    surpluses = []
    with Provider(answer, delay=1) as provider, league_of(caller(), provider, 1) as arena:
        arena("run", "--matches", 1)
        for _ in range(KILLS):
            run = arena.start("resume", "--for", "1h")
            wait_for(lambda: provider.open)
            time.sleep(chance.uniform(0, 3))
            with suppress(psutil.Error, IndexError):
                chance.choice(workers_of(run)).kill()
            time.sleep(chance.uniform(0, 1.5))
            run.kill()
            run.communicate()
            arena.leaves_nothing()
            surpluses.append(arena.league.tokens_used() - provider.tokens)
    gains = [after - before for before, after in zip([0, *surpluses], surpluses, strict=False)]
    print(f"{len(provider.requests)} calls, and {KILLS} kills each of a worker and of the runner")
    print(
        f"counted less the provider's count, in each run: {min(gains):,} to {max(gains):,} tokens"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, official, overhead, failures, kills)}
    for name in sys.argv[1:] or parts:
        print(f"--- {name}")
        parts[name]()
