"""Bots that call models, and the ways in which the tests play them."""

import http.client
import json
import textwrap
from contextlib import closing, suppress
from dataclasses import replace

from arena.errors import GatewayError
from arena.gateway.gateway import Gateway
from arena.gateway.ledger import LeagueLedger
from arena.referee.match import play_match
from arena.sandbox.loopback import Loopback
from arena.settings.gateway import read_gateway
from tests.conftest import QUICK
from tests.gateway.provider import KEY, KEY_ENV
from tests.matches import set_up, take_turns
from tests.processes import wait_for

CALLING = '''
import http.client, json, os, time

def send(prompt, timeout=None, **fields):
    """Send a request, and return its connection."""
    address = os.environ["OPENAI_BASE_URL"].split("/")[2]
    connection = http.client.HTTPConnection(address, timeout=timeout)
    request = {"model": "small", "messages": [{"role": "user", "content": prompt}], **fields}
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    connection.request("POST", "/v1/chat/completions", json.dumps(request).encode(), headers)
    return connection

def call(prompt, **options):
    response = send(prompt, **options).getresponse()
    return response.status, json.loads(response.read())

def ask(prompt, **options):
    status, reply = call(prompt, **options)
    if status != 200:
        raise RuntimeError(reply["error"]["message"])
    return reply["choices"][0]["message"]["content"]
'''
"""The start of a bot's text, with functions that call the model."""
_CALLER = """
from protocol import Bot, run

class Caller(Bot):
    def start(self, start):
        self.seed = start.seed

    def act(self, turn):
ACT

if __name__ == "__main__":
    run(Caller, batch=True)
"""


def caller(act='return int(ask(f"{self.seed} {turn.view}"))'):
    """The text of a bot with that body of `act`. It starts much sooner than the official client."""
    return CALLING + _CALLER.replace("ACT", textwrap.indent(textwrap.dedent(act).strip(), " " * 8))


def gateway_to(provider, folder, **changes):
    """A gateway to the provider. The key must be in this process's environment."""
    settings = read_gateway(provider.settings(**changes))
    ledger = LeagueLedger(folder / "gateway", settings.tokens_in_all, settings.calls_at_once)
    return Gateway(settings, ledger)


def said(prompt):
    return [{"role": "user", "content": prompt}]


class Client:
    """Calls at a door from this process, as a bot would. Use it inside `with`."""

    def __init__(self, door):
        self.door = door
        self._variables = door.open(Loopback(in_sandbox=False))

    def send(self, body, path="/v1/chat/completions", method="POST"):
        """Send a request, and return its connection."""
        address = self._variables["OPENAI_BASE_URL"].split("/")[2]
        connection = http.client.HTTPConnection(address, timeout=60)
        headers = {"Authorization": f"Bearer {self._variables['OPENAI_API_KEY']}"}
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        connection.request(method, path, data, headers)
        return connection

    def call(self, prompt="Hello", **fields):
        """The status and the text of the answer to a chat completion."""
        return self.read(self.send({"model": "small", "messages": said(prompt), **fields}))

    def read(self, connection):
        with closing(connection):
            response = connection.getresponse()
            return response.status, response.read().decode()

    def failure(self):
        """Make a call that is never answered, and return the error that the referee gets."""
        with closing(self.send({"model": "small", "messages": said("Hello")})):
            return wait_for(self._error)

    def _error(self):
        try:
            return self.door.check()
        except GatewayError as error:
            return error

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(GatewayError):
            self.door.finish()


def play(folder, gateway, bot, moves=2, **options):
    """Play a match of `take_turns` in this process. `options` are those of `set_up`."""
    spec, host = set_up(folder, bot, take_turns(moves), **options)
    return play_match(spec, replace(host, gateway=gateway))


def calls_of(result):
    return [call for process in result.calls for call in process.calls]


def use_gateway(arena, provider, moves=2, more="", **changes):
    """Have the league play `take_turns` with that provider. `more` is for its arena.toml."""
    arena.environment[KEY_ENV] = KEY
    arena.write("game.py", take_turns(moves))
    arena.write("arena.toml", f'{QUICK}game = "game.py"\n{more}{provider.toml(**changes)}')
