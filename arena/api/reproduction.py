"""Reproduces a recorded fault, with the bot in the foreground and no clock."""

import json
import logging
import time
from dataclasses import dataclass

from arena.api.replays import load_game
from arena.api.resolve import BotRef, ResolvedBot, find_name
from arena.api.results import fault_row
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import Action
from arena.model.faults import FaultError
from arena.model.limits import Caps
from arena.model.rows import Fault
from arena.players.channel import Received
from arena.players.running import RunningBot
from arena.referee.seat import find_action
from arena.referee.transcript import Question, questions
from arena.store.faults import StoredFault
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


def debug(
    setup: Setup, stored: StoredTournament, which: str | None, fixed: BotRef | None, breaking: bool
) -> Reproduction:
    found = _find_fault(setup, stored, which)
    fault, incident, it = fault_row(found), found.incident, stored.tournament
    leg = [
        (it.chance(found.match, played.board), played)
        for played in stored.games(found.match)
        if played.leg == incident.leg
    ]
    script = questions(load_game(stored), leg, it.limits, incident)
    digest = it.digests(stored.scorelines(found.match, 1)[0].table)[incident.position]
    bot = (
        ResolvedBot(fault.bot, digest, "", setup.folder.copies)
        if fixed is None
        else setup.find(fixed)
    )
    program = setup.host([bot], must_build=True).program(bot.digest)
    _log.info(
        "Sending %s the %s that led to fault %s (%s), with no clock. Ctrl-C stops it.",
        *(bot.name, count(len(script), "message"), fault.id, fault.kind),
    )
    variables = {"ARENA_BREAK_AT": str(incident.message)} if breaking else {}
    running = RunningBot(program, setup.sandbox, Caps(it.limits.memory), True, variables)
    began, kind, detail, action = time.monotonic(), None, "", None
    try:
        running.accept_hello(_receive(running))
        for question in script[:-1]:
            _lead_up(running, question)
        for question in script[-1:]:
            _log.info("The message in question: %s", json.dumps(question.message, default=repr))
            began = time.monotonic()
            action = _ask(running, question)
    except FaultError as error:
        kind, detail = error.kind.value, error.detail
    except KeyboardInterrupt:
        running.process.interrupt()
        raise
    finally:
        seconds = time.monotonic() - began
        running.stop()
    last = script[-1].message if script else {}
    allowed = (
        (last["move_ms"] + last["bank_ms"]) / 1000 if "bank_ms" in last else it.limits.start_time
    )
    too_slow = incident.timing is not None and seconds > allowed
    return Reproduction(fault, kind, detail, action, seconds, too_slow)


def _find_fault(setup: Setup, stored: StoredTournament, which: str | None) -> StoredFault:
    """By its id, or a bot's first, or the first of all."""
    faults = stored.faults.read()
    if not faults:
        raise InputError(f"Tournament {stored.number} has no faults to reproduce.")
    for fault in faults:
        if which in (None, fault_row(fault).id):
            return fault
    try:
        name = find_name(setup.folder, str(which), {fault.bot for fault in faults})
    except InputError:
        raise InputError(f"There is no fault {which!r}. `arena faults` lists them.") from None
    return next(fault for fault in faults if fault.bot == name)


def _lead_up(bot: RunningBot, question: Question) -> None:
    """The recorded game goes on whatever the bot answers, unless it is gone."""
    try:
        _ask(bot, question)
    except FaultError as error:
        if not error.kind.is_strike:
            raise
        _log.info(
            "On the way, message %d also drew a fault (%s).", question.message["id"], error.kind
        )


def _ask(bot: RunningBot, question: Question) -> Action:
    bot.channel.send(question.message)
    answer = bot.accept(_receive(bot), question.message)
    if question.state:
        find_action(answer["action"], question.message["legal"], question.state)
    return answer.get("action")


def _receive(bot: RunningBot) -> Received:
    while (received := bot.receive(100)) is None:
        if fault := bot.excess(bot.meter.usage()):
            raise fault
    return received
