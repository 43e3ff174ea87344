"""Reproduces a recorded fault or move, with the bot in the foreground and no clock."""

import json
import logging
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from arena.api.names import split_version
from arena.api.reading.entrant import find_entrant
from arena.api.reading.fault_file import FaultFile
from arena.api.reading.move_file import file_up_to, seat_of_move
from arena.api.reading.replay_interface import Replay
from arena.api.resolve import BotRef, ResolvedBot
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import Action
from arena.gateway.gateway import recorded_door
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.limits import Caps, Limits
from arena.model.rows import Decision, Fault
from arena.players.answers import check_answer
from arena.players.channel import Received
from arena.players.lines.channel import LINES
from arena.players.lines.environment import parameter_variables
from arena.players.running import RunningBot
from arena.referee.questions import Question, without_batches
from arena.store.tournament import StoredTournament
from arena.text import count, printable
from protocol.codec import Message, UnreadableError

_log = logging.getLogger(__name__)
_CHECK_MEMORY_EVERY_MS = 100


@dataclass(frozen=True)
class Reproduction:
    """What the bot did this time, when it was sent the message of the fault or the move."""

    fault: Fault | None
    """None if a move was asked for."""
    kind: str | None
    """The kind of fault that it made. None if its answer was sound."""
    detail: str
    action: Action
    seconds: float
    too_slow: bool
    """Whether a recorded timeout took longer than was allowed this time too."""
    checked: bool = True
    """False if only the game could judge the action, as with an open one or a line bot's."""
    decision: Decision | None = None
    """The move as it was played in the tournament. None if a fault was asked for."""
    failed_earlier: str = ""
    """Where it failed, such as "at move 4", if it never got to the message in question."""
    is_line_bot: bool = False
    """If so, an action is a list of lines."""


def debug_stored(
    setup: Setup, stored: StoredTournament, which: str | None, fixed: BotRef | None, breaking: bool
) -> Reproduction:
    """Reproduce a fault of a stored tournament, with the bot that made it or with `fixed`."""
    fault, record = _find_fault(setup, stored, which)
    [line] = stored.scorelines(fault.match - 1, 1)
    own = ResolvedBot(fault.bot, stored.plan.entrant(line.table[record.position]).digest)
    bot = own if fixed is None else setup.find(fixed)
    return reproduce(setup, FaultFile.of(stored, fault, record), bot, breaking)


def debug_move(
    setup: Setup,
    replay: Replay,
    move: int,
    seat: int | None,
    given: BotRef | None,
    breaking: bool,
) -> Reproduction:
    """Ask the bot that made a stored move, or the `given` one, for that move again."""
    plan, table = replay.stored.plan, replay.line.table
    entrants = [plan.entrant(table[position]) for position in replay.played.positions]
    name, version = split_version(str(given))
    any_version = [number for number, entrant in enumerate(entrants) if entrant.name == name]
    own_seats = [number for number, shown in enumerate(replay.names) if shown == str(given)]
    own_seats = own_seats or [
        number for number in any_version if version in (None, entrants[number].version)
    ]
    seat = seat_of_move(replay, move, own_seats or any_version) if seat is None else seat
    if not 0 <= seat < len(replay.names):
        raise InputError(f"The game has seats 0 to {len(replay.names) - 1}, not {seat}.")
    # The name of the bot in that seat means the version that sat there, and not the newest.
    if given is None or seat in own_seats:
        bot = ResolvedBot(replay.names[seat], entrants[seat].digest)
    else:
        bot = setup.find(given)
    return reproduce(setup, file_up_to(replay, seat, move), bot, breaking)


def reproduce(setup: Setup, file: FaultFile, bot: ResolvedBot, breaking: bool) -> Reproduction:
    """Send `bot` the file's messages, and report what it does with the last.

    With `breaking`, a Python bot stops in the debugger at that message.
    """
    fault = file.fault
    script = file.script
    is_line_bot = file.line_bot_params is not None
    if is_line_bot and breaking:
        raise InputError(
            "--break cannot apply to a game program's bot: Python's debugger needs the standard"
            " input, which carries the game's lines. Print to standard error instead."
        )
    program = setup.host([bot], must_build=True).program(bot.digest)
    _log.info(
        "Sending %s the %s that led to %s, with no clock. Ctrl-C stops it.",
        bot.name,
        count(len(script), "message"),
        _subject(file),
    )
    variables = {"ARENA_BREAK_AT": str(file.failed_on)} if breaking else {}
    if file.line_bot_params is not None:
        program = program.as_line_bot()
        variables = parameter_variables(file.line_bot_params)
    running = RunningBot(
        program,
        setup.sandbox,
        Caps(file.limits.memory),
        foreground=True,
        variables=variables,
        answer_bytes=file.answer_bytes,
        door=recorded_door(file.models, file.calls, file.description) if file.models else None,
    )
    began = time.monotonic()
    kind = None
    detail = ""
    action = None
    checked = True
    on_the_way = "as it started" if script else ""
    try:
        if not is_line_bot:
            running.accept_hello(_receive(running))
            if not running.takes_batches:
                script = without_batches(script, file.failed_on)
        for question in script[:-1]:
            on_the_way = _place(file, question)
            _lead_up(running, question)
        on_the_way = ""
        if script:  # It is empty if the bot failed before its first message.
            last = script[-1]
            parts = last.parts or [last]
            ids = [part.message["id"] for part in parts]
            index = ids.index(file.failed_on) if file.failed_on in ids else 0
            _log.info("The message in question:%s", _as_text(parts[index].message))
            if len(parts) > 1:
                _log.info("It comes in a batch of %d, one for each game.", len(parts))
            began = time.monotonic()
            answers = _ask(running, last)
            action, checked = _judge(parts[index], answers[index])
            if fault and fault.kind == FaultKind.EJECTED and action == last.message["answer"]:
                raise FaultError(FaultKind.EJECTED, fault.detail)
    except FaultError as error:
        kind = error.kind.value
        detail = error.detail
    except KeyboardInterrupt:
        running.process.interrupt()
        raise
    finally:
        seconds = time.monotonic() - began
        running.stop()
    was_late = fault is not None and fault.wall_ms is not None
    too_slow = was_late and seconds > _allowance(script, file.limits)
    return Reproduction(
        fault=fault,
        kind=kind,
        detail=detail,
        action=action,
        seconds=seconds,
        too_slow=too_slow,
        checked=checked,
        decision=file.decision,
        failed_earlier=on_the_way,
        is_line_bot=is_line_bot,
    )


def _place(file: FaultFile, question: Question) -> str:
    """Where one of the file's messages comes, in words."""
    message = question.message["id"]
    if decision := file.decisions.get(message):
        return f"at move {decision.move}"
    return f"at message {message}"


def _subject(file: FaultFile) -> str:
    """The fault or the move that the file leads to, in words."""
    if file.fault:
        return f"fault {file.fault.id} ({file.fault.kind})"
    decision = file.decisions[file.failed_on]
    return f"move {decision.move}, which was {decision.bot}'s in seat {decision.seat}"


def _as_text(message: Message) -> str:
    """A message as it is shown after a colon: a line bot's on lines of its own."""
    if message["type"] == LINES:
        return f"\n{printable(message['input']).rstrip()}"
    return f" {json.dumps(message, default=repr)}"


def _find_fault(
    setup: Setup, stored: StoredTournament, which: str | None
) -> tuple[Fault, FaultRecord]:
    """The fault whose id is `which`, or the first of the bot so named, or with None the first."""
    faults = stored.faults.read(stored.plan)
    if not faults:
        raise InputError(f"Tournament {stored.number} has no faults to reproduce.")
    for fault, record in faults:
        if which in (None, fault.id):
            return fault, record
    if re.fullmatch(r"[\d.]+", str(which)):
        raise InputError(f"There is no fault {which!r}. `arena faults` lists them.")
    entrant = find_entrant(setup.folder, stored, str(which))
    if its_faults := stored.faults.read(stored.plan, entrant):
        return its_faults[0]
    raise InputError(f"{which} has no faults in tournament {stored.number}.")


def _allowance(script: Sequence[Question], limits: Limits) -> float:
    """The seconds that the bot had for its last answer."""
    if not script:
        return limits.start_time
    messages = [part.message for part in script[-1].parts or [script[-1]]]
    if messages[0]["type"] == LINES:
        return float(messages[0]["move_ms"]) / 1000
    if "bank_ms" not in messages[0]:  # Only an `act` has it.
        return limits.start_time
    move_ms = sum(message["move_ms"] for message in messages)
    return float(move_ms + messages[0]["bank_ms"]) / 1000


def _lead_up(bot: RunningBot, question: Question) -> None:
    """Send a message from before the fault. The recorded game goes on whatever the answer is."""
    answers = []
    with _passing_over_strikes(question):
        answers = _ask(bot, question)
    for part, answer in zip(question.parts or [question], answers, strict=False):
        with _passing_over_strikes(part):
            _judge(part, answer)


@contextmanager
def _passing_over_strikes(question: Question) -> Iterator[None]:
    """Log a fault that is no forfeit, and carry on. A graver one is raised."""
    try:
        yield
    except FaultError as error:
        if not (error.kind.is_strike or error.kind is FaultKind.INVALID):
            raise
        _log.info(
            "On the way, message %d also drew a fault (%s).", question.message["id"], error.kind
        )


def _ask(bot: RunningBot, question: Question) -> list[object]:
    """The answer to each message of a batch, or to the only one."""
    if bot.door:
        bot.door.tab.note_question(question.message["id"], board=0)
    bot.channel.send(question.message)
    received = _receive(bot)
    if question.message["type"] == LINES:
        if isinstance(received, UnreadableError):
            raise FaultError(FaultKind.PROTOCOL, f"It printed {received}.")
        return [list(received["lines"])]
    answer = bot.accept(received, question.message)
    return list(answer["answers"]) if question.parts else [answer]


def _judge(question: Question, received: object) -> tuple[Action, bool]:
    """The bot's action, and whether that is surely legal."""
    if question.message["type"] == LINES:
        return received, False
    answer = check_answer(received, question.message)
    return answer.get("action"), question.judge(answer)


def _receive(bot: RunningBot) -> Received:
    """Wait for the bot's next message, however long that takes."""
    while (received := bot.receive(_CHECK_MEMORY_EVERY_MS)) is None:
        if fault := bot.excess(bot.meter.usage()):
            raise fault
    return received
