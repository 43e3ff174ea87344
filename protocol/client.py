"""Connects a Bot class to the arena over ZeroMQ."""

import os
import sys

from protocol.codec import VERSION, Message, decode, encode
from protocol.sdk import Bot, Responder

_MAX_TRACEBACK = 8000


def run(bot_class: type[Bot]) -> None:
    """Play with `bot_class` until the arena says `quit`."""
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError("run() takes a class that extends Bot: write run(MyBot), not run(MyBot())")
    endpoint = os.environ.get("ARENA_ENDPOINT")
    if not endpoint:
        sys.exit(f"This is a bot: the arena starts it. Try it with: arena check {sys.argv[0]}")

    import zmq  # Here, because playing in-process needs no sockets.

    responder = Responder(bot_class, break_at=int(os.environ.get("ARENA_BREAK_AT", 0)))
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(endpoint)
        socket.send(encode({"type": "hello", "protocol": VERSION}))
        while (message := decode(socket.recv()))["type"] != "quit":
            socket.send(_answer(responder, message))


def _answer(responder: Responder, message: Message) -> bytes:
    try:
        answer = responder.answer(message)
    except MemoryError:
        raise  # The process ends, and the arena records a `memory` fault.
    except Exception as error:
        text = _describe(error)
        print(text, file=sys.stderr)
    else:
        try:
            return encode(answer)
        except (TypeError, ValueError, OverflowError) as error:
            text = f"act() must return a legal action, but {error}"
    return encode({"type": "error", "id": message["id"], "message": text})


def _describe(error: Exception) -> str:
    """The traceback, from the author's first frame on."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if len(text) > _MAX_TRACEBACK:
        text = f"{text[: _MAX_TRACEBACK // 2]}\n...\n{text[-_MAX_TRACEBACK // 2 :]}"
    return text.encode(errors="replace").decode()
