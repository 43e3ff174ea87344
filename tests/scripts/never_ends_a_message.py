"""Speaks ZeroMQ's wire format by hand, since the library would hold the frames back."""

import os
import socket

import msgpack

peer = socket.socket(socket.AF_UNIX)
peer.connect(os.environ["ARENA_ENDPOINT"].removeprefix("ipc://"))
peer.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0"))
peer.recv(64, socket.MSG_WAITALL)
ready = b"\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER"
peer.sendall(bytes([4, len(ready)]) + ready)
peer.recv(1)
hello = msgpack.packb({"type": "hello", "protocol": 1})
peer.sendall(bytes([0, len(hello)]) + hello)
while True:
    peer.sendall(b"\x01\x00" * 30_000)
