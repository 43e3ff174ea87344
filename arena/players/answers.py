"""Checks that a bot's message is the answer that was due."""

from reprlib import repr as brief

from arena.model.faults import FaultError, FaultKind
from arena.players.channel import Received
from protocol.codec import BATCH, VERSION, Message, UnreadableError

_MAX_ERROR_TEXT = 10_000
_DUE = {"act": "action", BATCH: BATCH}
"""The type of answer that each type of message calls for. The others call for "ready"."""


def check_hello(received: Received) -> None:
    """Raise FaultError unless this is a hello, for the protocol that the arena speaks."""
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


def offers_batches(hello: Received) -> bool:
    features = hello.get("features") if isinstance(hello, dict) else None
    return isinstance(features, list) and BATCH in features


def check_answer(received: object, question: Message) -> Message:
    """Return the answer if it has the id, type and keys that are due. Raises FaultError if not.

    Of a batch it checks only the whole. The caller then checks each answer in it.
    """
    if not isinstance(received, dict):
        unreadable = isinstance(received, UnreadableError)
        what = received if unreadable else f"{brief(received)} where a map was due"
        raise FaultError(FaultKind.PROTOCOL, f"It sent {what}.")
    number = received.get("id")
    kind = received.get("type")
    if type(number) is not int or number != question["id"]:
        raise FaultError(
            FaultKind.PROTOCOL,
            f"It sent the id {brief(number)} when the answer to {question['id']} was due."
            " Answer each message once, and echo its id.",
        )
    due = _DUE.get(question["type"], "ready")
    if kind == due == "action" and "action" in received:
        return received
    if kind == "error":
        raise FaultError(FaultKind.ERROR, _reported(received))
    if kind != due:
        raise FaultError(
            FaultKind.PROTOCOL,
            f"It answered {question['type']!r} with the type {brief(kind)}; {due!r} was due.",
        )
    if due == "action":
        raise FaultError(FaultKind.PROTOCOL, "Its answer has no key 'action'.")
    if due == BATCH:
        answers = received.get("answers")
        count = len(question["messages"])
        if not isinstance(answers, list) or len(answers) != count:
            raise FaultError(
                FaultKind.PROTOCOL,
                f"Its 'answers' must be a list of {count}, one for each message of the batch,"
                f" not {brief(answers)}.",
            )
    return received


def _reported(error: Message) -> str:
    """The text of an `error` message that the bot sent."""
    return str(error.get("message") or "It reported an error.")[:_MAX_ERROR_TEXT]
