"""Connects a Bot class to the arena over ZeroMQ."""

import gc
import os
import sys
from collections.abc import Callable, Iterable

from protocol.codec import BATCH, VERSION, Message, decode, encode, encode_answers
from protocol.sdk import Bot, Responder

_MAX_TRACEBACK = 8000

take_over: Callable[[type[Bot], bool], None] | None = None
"""While this is set, `run` passes its arguments here and does not connect.

The arena sets it while it loads a bot's script into its own process.
"""


def run(bot_class: type[Bot], batch: bool = False) -> None:
    """Connect to the arena, and play until it says `quit`. A bot's script ends with this call.

    Args:
        bot_class: A class that extends Bot. Each game gets a new instance of it.
        batch: Whether several games may be in play at once. That is much faster, and is safe
            unless the bot keeps a game's state outside `self`.
    """
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError("run() takes a class that extends Bot: write run(MyBot), not run(MyBot())")
    if take_over:
        return take_over(bot_class, batch)
    endpoint = os.environ.get("ARENA_ENDPOINT")
    if not endpoint:
        sys.exit(f"This is a bot: the arena starts it. Try it with: arena check {sys.argv[0]}")

    # Modules hold no garbage, yet searching them for it, now and at exit, slows a bot's start.
    # So the collector is paused for the import, and told to skip all that is loaded by then.
    collecting = gc.isenabled()
    gc.disable()
    import zmq  # Here, because playing in-process needs no sockets.

    gc.freeze()
    if collecting:
        gc.enable()
    responder = Responder(bot_class, break_at=int(os.environ.get("ARENA_BREAK_AT", 0)))
    hello: Message = {"type": "hello", "protocol": VERSION}
    if batch:
        hello["features"] = [BATCH]
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(endpoint)
        socket.send(encode(hello))
        # pyzmq is slow to look up a socket's attributes, so do that once. Its Python wrapper of
        # `send` is slow too, so take the method from the class beneath.
        send = super(zmq.Socket, socket).send
        recv = socket.recv
        while (message := decode(recv()))["type"] != "quit":
            send(reply(responder, message))
    return None


def reply(responder: Responder, message: Message) -> bytes:
    """Return the encoded answer to `message`. An exception in the bot is that game's `error`."""
    if message["type"] != BATCH:
        return encode_answer(_answer(responder, message))
    answers = answer_batch(responder, message["messages"])
    return encode_answers(message["id"], list(map(encode_answer, answers)))


def answer_batch(responder: Responder, messages: list[Message]) -> Iterable[Message]:
    """Return the answers to a batch's messages, in order.

    They may be worked out one at a time. Encode each before taking the next, because a bot may
    change a list that it has already returned.
    """
    if not responder.acts_together(messages):
        return (_answer(responder, message) for message in messages)
    try:
        return responder.act_together(messages)
    except Exception as error:
        text = _report(error)
        return [_error(message, text) for message in messages]


def encode_answer(answer: Message) -> bytes:
    """Encode `answer`, or an `error` with its id if the bot's action cannot be encoded."""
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
    """Print the bot's exception to its log, and return the same text for an `error` message."""
    if isinstance(error, MemoryError):
        raise error  # The process ends, and the arena records a `memory` fault.
    text = describe(error)
    print(text, file=sys.stderr)
    return text


def describe(error: BaseException, *callers: str | None) -> str:
    """Return the traceback of `error` as text, starting at the bot's own code.

    It leaves out the first frames that belong to this package or to the packages named in
    `callers`, and the middle of a very long text.
    """
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") in (__package__, *callers):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    if len(text) > _MAX_TRACEBACK:
        text = f"{text[: _MAX_TRACEBACK // 2]}\n...\n{text[-_MAX_TRACEBACK // 2 :]}"
    return text.encode(errors="replace").decode()
