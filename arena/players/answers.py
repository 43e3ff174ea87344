"""Checks that a bot's message is the answer that was due."""

from reprlib import repr as brief

from arena.model.faults import FaultError, FaultKind
from arena.players.channel import Received
from protocol.codec import VERSION, Message

_MAX_ERROR_TEXT = 10_000


def check_hello(received: Received) -> None:
    due = f'{{"type": "hello", "protocol": {VERSION}}}'
    if not isinstance(received, dict):
        raise FaultError(FaultKind.START, f"In place of {due} it sent {received}.")
    if received.get("type") == "error":
        raise FaultError(FaultKind.START, _reported(received))
    if received.get("type") != "hello":
        raise FaultError(
            FaultKind.START, f"Its first message must be {due}, not {brief(received)}."
        )
    version = received.get("protocol")
    if type(version) is not int or version != VERSION:
        raise FaultError(
            FaultKind.START,
            f"It asked for protocol {brief(version)}. The supported protocols are: {VERSION}.",
        )


def check_answer(received: Received, question: Message) -> Message:
    if not isinstance(received, dict):
        raise FaultError(FaultKind.PROTOCOL, f"It sent {received}.")
    number, kind = received.get("id"), received.get("type")
    if type(number) is not int or number != question["id"]:
        raise FaultError(
            FaultKind.PROTOCOL,
            f"It sent the id {brief(number)} when the answer to {question['id']} was due."
            " Answer each message once, and echo its id.",
        )
    due = "action" if question["type"] == "act" else "ready"
    if kind == "error":
        raise FaultError(FaultKind.ERROR, _reported(received))
    if kind != due:
        raise FaultError(
            FaultKind.PROTOCOL,
            f"It answered {question['type']!r} with the type {brief(kind)}; {due!r} was due.",
        )
    if due == "action" and "action" not in received:
        raise FaultError(FaultKind.PROTOCOL, "Its answer has no key 'action'.")
    return received


def _reported(error: Message) -> str:
    return str(error.get("message") or "It reported an error.")[:_MAX_ERROR_TEXT]
