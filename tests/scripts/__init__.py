"""Small real bots for the tests, each named for what it does."""

from pathlib import Path

BOTS = Path(__file__).parent
IMPATIENT = """
if "pools.worker" in str(sys.orig_argv):
    sys.modules["arena.pools.watchdog"].PATIENCE = 1
"""
"""Added to a game's text, it makes a worker wait a second for the game, not half a minute."""


def sdk_bot(body, before=""):
    """The text of a bot whose `act` runs `body` and then plays the default action."""
    lines = "".join(f"        {line}\n" for line in body.strip("\n").splitlines())
    return (
        f"from protocol import Bot, run\n{before}\n"
        f"class Mine(Bot):\n    def act(self, turn):\n{lines}        return turn.legal[0]\n\n"
        "run(Mine)\n"
    )


def batch_bot(body, before=""):
    """As `sdk_bot`, but it takes batches."""
    return sdk_bot(body, before).replace("run(Mine)", "run(Mine, batch=True)")


def raw_bot(on_act, hello='{"type": "hello", "protocol": 1}'):
    """The text of a DEALER bot that runs `on_act` at its first `act`, and is sound otherwise."""
    lines = "".join(f"        {line}\n" for line in on_act.strip("\n").splitlines())
    return f"""import os, msgpack, zmq
socket = zmq.Context().socket(zmq.DEALER)
socket.connect(os.environ["ARENA_ENDPOINT"])
def send(value):
    socket.send(msgpack.packb(value))
send({hello})
first = True
while (message := msgpack.unpackb(socket.recv()))["type"] != "quit":
    good = {{"type": "ready", "id": message["id"]}}
    if message["type"] == "act":
        good.update(type="action", action=message["legal"][0])
    if message["type"] == "act" and first:
        first = False
{lines}    else:
        send(good)
"""
