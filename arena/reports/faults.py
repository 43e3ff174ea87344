"""Tells a bot's fault in words."""

from arena.model.faults import FaultKind
from arena.model.rows import Fault
from arena.text import printable

_DEEDS = {
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.INVALID: "made an invalid move",
    FaultKind.ERROR: "raised an error",
    FaultKind.PROTOCOL: "sent a reply that breaks the protocol",
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.CRASH: "crashed",
    FaultKind.MEMORY: "used too much memory",
    FaultKind.START: "did not start",
    FaultKind.EJECTED: "was thrown out by the game",
}


def deed(kind: str) -> str:
    """What a bot with that kind of fault did, such as "ran out of time"."""
    return _DEEDS[FaultKind(kind)]


def describe_fault(bot: str, kind: str, where: str, detail: str) -> str:
    """A sentence that says what the bot did, with `detail` indented below it.

    `where` ends that sentence, and so begins with a space unless it is empty.
    """
    indented = printable(detail).replace("\n", "\n  ")
    return f"{bot} {deed(kind)}{where}.\n  {indented}"


def describe_stored_fault(fault: Fault) -> str:
    """As `describe_fault`, with the fault's kind, the bot's version, and the game it was in."""
    where = f" in match {fault.match}, leg {fault.leg}, board {fault.board}"
    if fault.place:
        where += f" ({fault.place})"
    if fault.partner:
        where += f", as partner {fault.partner}"
    if fault.forfeit:
        where += ", and forfeited"
    bot = fault.bot
    if fault.version > 1 and "@" not in bot:
        bot += f"@{fault.version}"
    return f"[{fault.kind}] {describe_fault(bot, fault.kind, where, fault.detail)}"
