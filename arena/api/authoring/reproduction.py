"""Reproduces a recorded fault, with the bot in the foreground and no clock."""

import json
import logging
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from arena.api.reading.entrant import find_entrant
from arena.api.reading.fault_file import FaultFile
from arena.api.resolve import BotRef, ResolvedBot
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import Action
from arena.model.faults import FaultError, FaultRecord
from arena.model.limits import Caps, Limits
from arena.model.rows import Fault
from arena.players.answers import check_answer
from arena.players.channel import Received
from arena.players.running import RunningBot
from arena.referee.transcript import Question, without_batches
from arena.store.tournament import StoredTournament
from arena.text import count

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reproduction:
    """What the bot did this time, when it was sent the message that it had failed on."""

    fault: Fault
    kind: str | None
    """The kind of fault that it made. None if its answer was sound."""
    detail: str
    action: Action
    seconds: float
    too_slow: bool
    """Whether a recorded timeout took longer than was allowed this time too."""
    checked: bool = True
    """False for an open action, which only the game could judge, and a fault file has no game."""


def debug_stored(
    setup: Setup, stored: StoredTournament, which: str | None, fixed: BotRef | None, breaking: bool
) -> Reproduction:
    fault, record = _find_fault(setup, stored, which)
    [line] = stored.scorelines(fault.match - 1, 1)
    own = ResolvedBot(fault.bot, stored.plan.entrant(line.table[record.position]).digest)
    bot = own if fixed is None else setup.find(fixed)
    return reproduce(setup, FaultFile.of(stored, fault, record), bot, breaking)


def reproduce(setup: Setup, file: FaultFile, bot: ResolvedBot, breaking: bool) -> Reproduction:
    fault, script = file.fault, file.script
    program = setup.host([bot], must_build=True).program(bot.digest)
    _log.info(
        "Sending %s the %s that led to fault %s (%s), with no clock. Ctrl-C stops it.",
        *(bot.name, count(len(script), "message"), fault.id, fault.kind),
    )
    variables = {"ARENA_BREAK_AT": str(file.failed_on)} if breaking else {}
    caps = Caps(file.limits.memory)
    running = RunningBot(program, setup.sandbox, caps, True, variables, file.answer_bytes)
    began, kind, detail, action, checked = time.monotonic(), None, "", None, True
    try:
        running.accept_hello(_receive(running))
        if not running.takes_batches:
            script = without_batches(script, file.failed_on)
        for question in script[:-1]:
            _lead_up(running, question)
        for question in script[-1:]:
            parts = question.parts or [question]
            place = next((n for n, it in enumerate(parts) if it.message["id"] == file.failed_on), 0)
            _log.info("The message in question: %s", json.dumps(parts[place].message, default=repr))
            if len(parts) > 1:
                _log.info("It comes in a batch of %d, one for each game.", len(parts))
            began = time.monotonic()
            action, checked = _judge(parts[place], _ask(running, question)[place])
    except FaultError as error:
        kind, detail = error.kind.value, error.detail
    except KeyboardInterrupt:
        running.process.interrupt()
        raise
    finally:
        seconds = time.monotonic() - began
        running.stop()
    too_slow = fault.wall_ms is not None and seconds > _allowance(script, file.limits)
    return Reproduction(fault, kind, detail, action, seconds, too_slow, checked)


def _find_fault(
    setup: Setup, stored: StoredTournament, which: str | None
) -> tuple[Fault, FaultRecord]:
    """By its id, or a bot's first, or the first of all."""
    faults = stored.faults.read(stored.plan)
    if not faults:
        raise InputError(f"Tournament {stored.number} has no faults to reproduce.")
    for fault, record in faults:
        if which in (None, fault.id):
            return fault, record
    if re.fullmatch(r"[\d.]+", str(which)):
        raise InputError(f"There is no fault {which!r}. `arena faults` lists them.")
    for found in stored.faults.read(stored.plan, find_entrant(setup.folder, stored, str(which))):
        return found
    raise InputError(f"{which} has no faults in tournament {stored.number}.")


def _allowance(script: Sequence[Question], limits: Limits) -> float:
    """The seconds that the bot had for its last answer."""
    last = [it.message for question in script[-1:] for it in question.parts or [question]]
    if not (last and "bank_ms" in last[0]):
        return limits.start_time
    return float(sum(message["move_ms"] for message in last) + last[0]["bank_ms"]) / 1000


def _lead_up(bot: RunningBot, question: Question) -> None:
    """The recorded game goes on whatever the bot answers, unless it is gone."""
    answers = []
    with _passing_over_strikes(question):
        answers = _ask(bot, question)
    for part, answer in zip(question.parts or [question], answers, strict=False):
        with _passing_over_strikes(part):
            _judge(part, answer)


@contextmanager
def _passing_over_strikes(question: Question) -> Iterator[None]:
    try:
        yield
    except FaultError as error:
        if not error.kind.is_strike:
            raise
        _log.info(
            "On the way, message %d also drew a fault (%s).", question.message["id"], error.kind
        )


def _ask(bot: RunningBot, question: Question) -> list[object]:
    """The answer to each message of a batch, or to the only one."""
    bot.channel.send(question.message)
    answer = bot.accept(_receive(bot), question.message)
    return list(answer["answers"]) if question.parts else [answer]


def _judge(question: Question, received: object) -> tuple[Action, bool]:
    """The bot's action, and whether that is surely legal."""
    answer = check_answer(received, question.message)
    return answer.get("action"), question.judge(answer)


def _receive(bot: RunningBot) -> Received:
    while (received := bot.receive(100)) is None:
        if fault := bot.excess(bot.meter.usage()):
            raise fault
    return received
