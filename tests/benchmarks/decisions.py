"""Decisions a second at one table, against a bare pyzmq and msgpack loop on the same core."""

import statistics
import subprocess
import sys
import time

import msgpack
import zmq

from arena.pools.cores import claim_cores, pin
from arena.referee.game import play_game
from arena.referee.refereed import RefereedPlayer
from arena.sandbox import janitor
from protocol.codec import decode, encode
from tests.benchmarks.tables import decision_rate, show_ratios, trivial_table

BOARDS = 50
REPEATS = 11
ECHO = """
import sys, msgpack, zmq
socket = zmq.Context().socket(zmq.DEALER)
socket.connect(sys.argv[1])
socket.send(b"hello")
while True:
    message = msgpack.unpackb(socket.recv())
    answer = {"type": "action", "id": message["id"], "action": message["legal"][0]}
    socket.send(msgpack.packb(answer))
"""


def record_messages(spec):
    """Every `act` of the spec's boards, when all players take the default action."""
    messages = []

    class Recorder:
        move_ms, bank_ms = 100, 1000

        def ask(self, message):
            if message["type"] == "act":
                messages.append(decode(encode(message)))
                return {"action": message["legal"][0]}
            return {}

    players = [RefereedPlayer(Recorder(), print) for _ in range(5)]
    for board in spec.boards:
        play_game(spec.game.load(), board.chance, players)
    return messages


def bare_rate(messages):
    """Messages a second to five echoing processes, with no referee, clock or sandbox."""
    with zmq.Context() as context:
        endpoints = [f"ipc://{janitor.folder()}/bare{seat}" for seat in range(5)]
        sockets = [context.socket(zmq.ROUTER) for _ in endpoints]
        for socket, endpoint in zip(sockets, endpoints, strict=True):
            socket.bind(endpoint)
        bots = [subprocess.Popen([sys.executable, "-c", ECHO, endpoint]) for endpoint in endpoints]
        identities = [socket.recv_multipart()[0] for socket in sockets]
        began = time.perf_counter()
        for message in messages:
            seat = message["view"]["seat"]
            sockets[seat].send_multipart([identities[seat], msgpack.packb(message)])
            msgpack.unpackb(sockets[seat].recv_multipart()[1])
        rate = len(messages) / (time.perf_counter() - began)
        for bot, socket in zip(bots, sockets, strict=True):
            bot.kill()
            bot.wait()
            socket.close(0)
    return rate


if __name__ == "__main__":
    claims = claim_cores(1)
    pin(claims)
    single, batched = (trivial_table(BOARDS, legs=1, batch=batch) for batch in (False, True))
    messages = record_messages(single[0])
    runs = [
        (decision_rate(*single), bare_rate(messages), decision_rate(*batched))
        for _ in range(REPEATS)
    ]
    unbatched_rates, bare_rates, batched_rates = zip(*runs, strict=True)
    print(f"bare {statistics.median(bare_rates):,.0f}/s")
    for label, rates in (("unbatched", unbatched_rates), ("batched", batched_rates)):
        print(f"{label} {statistics.median(rates):,.0f}/s, {show_ratios(rates, bare_rates)}")
