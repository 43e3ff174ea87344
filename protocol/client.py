"""Connects a Bot class to the arena over ZeroMQ."""

import gc
import os
import sys
from collections.abc import Callable, Iterable

from protocol.codec import BATCH, VERSION, Message, decode, encode, encode_answers
from protocol.sdk import Bot, Responder

_MAX_TRACEBACK = 8000

take_over: Callable[[type[Bot], bool], None] | None = None
"""Set by the arena while it loads a bot into its own process. `run` then calls it instead."""


def run(bot_class: type[Bot], batch: bool = False) -> None:
    """Play with `bot_class` until the arena says `quit`.

    With `batch`, several games may be in play at once, each with its own instance. That is much
    faster, and is safe unless the bot keeps a game's state outside `self`.
    """
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError("run() takes a class that extends Bot: write run(MyBot), not run(MyBot())")
    if take_over:
        return take_over(bot_class, batch)
    endpoint = os.environ.get("ARENA_ENDPOINT")
    if not endpoint:
        sys.exit(f"This is a bot: the arena starts it. Try it with: arena check {sys.argv[0]}")

    # Collecting garbage among modules, now and at exit, would be a sixth of a bot's start.
    collecting = gc.isenabled()
    gc.disable()
    import zmq  # Here, because playing in-process needs no sockets.

    gc.freeze()
    if collecting:
        gc.enable()
    responder = Responder(bot_class, break_at=int(os.environ.get("ARENA_BREAK_AT", 0)))
    hello = {"type": "hello", "protocol": VERSION} | ({"features": [BATCH]} if batch else {})
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(endpoint)
        socket.send(encode(hello))
        # Without pyzmq's wrapper of `send` and its way of finding attributes, which are slow.
        send, recv = super(zmq.Socket, socket).send, socket.recv
        while (message := decode(recv()))["type"] != "quit":
            send(reply(responder, message))
    return None


def reply(responder: Responder, message: Message) -> bytes:
    """The encoded answer. What the bot raises becomes an `error`, in that game alone."""
    if message["type"] != BATCH:
        return encode_answer(_answer(responder, message))
    answers = answer_batch(responder, message["messages"])
    return encode_answers(message["id"], list(map(encode_answer, answers)))


def answer_batch(responder: Responder, messages: list[Message]) -> Iterable[Message]:
    """Encode each answer before taking the next: a bot may change a list that it has returned."""
    if not responder.acts_together(messages):
        return (_answer(responder, each) for each in messages)
    try:
        return responder.act_together(messages)
    except Exception as error:
        text = _report(error)
        return [_error(each, text) for each in messages]


def encode_answer(answer: Message) -> bytes:
    try:
        return encode(answer)
    except (TypeError, ValueError, OverflowError) as error:
        return encode(_error(answer, f"act() must return a legal action, but {error}"))
    except Exception as error:  # Raised by the action's own `tolist`.
        return encode(_error(answer, _report(error)))


def _answer(responder: Responder, message: Message) -> Message:
    try:
        return responder.answer(message)
    except Exception as error:
        return _error(message, _report(error))


def _error(message: Message, text: str) -> Message:
    return {"type": "error", "id": message["id"], "message": text}


def _report(error: Exception) -> str:
    if isinstance(error, MemoryError):
        raise error  # The process ends, and the arena records a `memory` fault.
    text = describe(error)
    print(text, file=sys.stderr)
    return text


def describe(error: BaseException, *callers: str | None) -> str:
    """The traceback from the author's first frame on: after this package's, and `callers`'."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") in (__package__, *callers):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if len(text) > _MAX_TRACEBACK:
        text = f"{text[: _MAX_TRACEBACK // 2]}\n...\n{text[-_MAX_TRACEBACK // 2 :]}"
    return text.encode(errors="replace").decode()
