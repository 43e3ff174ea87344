import os
import random

import msgpack
import zmq

socket = zmq.Context().socket(zmq.DEALER)
socket.connect(os.environ["ARENA_ENDPOINT"])
socket.send(msgpack.packb({"type": "hello", "protocol": 1}))
rng = random.Random(1)
while True:
    socket.send(rng.randbytes(rng.randrange(1, 5000)))
