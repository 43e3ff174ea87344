import os

import msgpack
import zmq

socket = zmq.Context().socket(zmq.REQ)
socket.connect(os.environ["ARENA_ENDPOINT"])
socket.send(msgpack.packb({"type": "hello", "protocol": 1, "unknown": "is ignored"}))
while (message := msgpack.unpackb(socket.recv()))["type"] != "quit":
    answer = {"type": "ready", "id": message["id"]}
    if message["type"] == "act":
        answer.update(type="action", action=message["legal"][0])
    socket.send(msgpack.packb(answer))
