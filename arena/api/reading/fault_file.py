"""Writes and reads a fault file, with which an author can reproduce one fault of their bot."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from arena.api.reading.replays import check_version, load_game
from arena.bots.params import check_params
from arena.errors import InputError
from arena.model.faults import FaultRecord
from arena.model.gateway import Call
from arena.model.limits import Limits
from arena.model.rows import Fault
from arena.players.lines.channel import LINES
from arena.referee.programs.questions import line_questions
from arena.referee.transcript import Question, questions
from arena.scheduling.plan import number_house_bots
from arena.store.tournament import StoredTournament
from arena.text import decode_text
from arena.units import MB, show_size
from protocol.codec import BATCH, Message, encode

SUFFIX = ".fault"
_FORMAT = 1
_FORMAT_FOR_LINES = 2
"""Only a line bot's file has it, so that older arenas can read all the others."""
_MAX_BYTES = 256 * MB
_KEYS = {
    "start": (),
    "end": (),
    "act": ("view", "legal", "move_ms", "bank_ms"),
    LINES: ("input", "lines", "move_ms", "answer"),
}
"""The keys that each type of message must have, beside `type` and `id`."""


@dataclass(frozen=True)
class FaultFile:
    """A fault, and the messages that led to it. It holds only what that bot was sent."""

    fault: Fault
    limits: Limits
    answer_bytes: int
    script: list[Question]
    """The messages of the leg, up to the one or the batch that it failed on."""
    failed_on: int
    """The id of the message that it failed on."""
    line_bot_params: Mapping[str, Any] | None = None
    """None unless it is a line bot. Any other bot's parameters are in its `start` messages."""
    models: tuple[str, ...] = ()
    """Those that the bot could call. Empty if there was no gateway."""
    calls: tuple[Call, ...] = ()
    """Its calls to them, up to that message."""
    description: str = ""
    """The game's, which the bot could ask the gateway for."""

    @classmethod
    def of(cls, stored: StoredTournament, fault: Fault, record: FaultRecord) -> "FaultFile":
        """Work out, by playing the leg again, what the bot was sent up to a stored fault."""
        plan = stored.plan
        match = fault.match - 1
        game = load_game(stored)
        check_version(stored, game)
        leg = [
            (plan.chance_in(match, played), played)
            for played in stored.games(match)
            if played.leg == record.leg
        ]
        [line] = stored.scorelines(match, 1)
        entrant = plan.entrant(line.table[record.position])
        limits = plan.limits_of(match)
        if plan.game.program:
            _, played = leg[record.board]
            script = line_questions(played, played.positions.index(record.position), record.message)
        else:
            script = questions(game, leg, limits, record, entrant.params)
        return cls(
            fault=fault,
            limits=limits,
            answer_bytes=game.answer_bytes,
            script=script,
            failed_on=record.message,
            line_bot_params=entrant.params if plan.game.program else None,
            models=stored.calls.models(),
            calls=_calls_before(stored, match, line.table, record),
            description=game.description,
        )

    def text(self) -> str:
        content = {
            "format": _FORMAT,
            "fault": asdict(self.fault),
            "limits": asdict(self.limits),
            "answer_bytes": self.answer_bytes,
            "failed_on": self.failed_on,
            "messages": [question.message for question in self.script],
        }
        if self.line_bot_params is not None:
            content |= {"format": _FORMAT_FOR_LINES, "params": dict(self.line_bot_params)}
        if self.models:
            content |= {"models": self.models, "calls": [asdict(call) for call in self.calls]}
            content["description"] = self.description
        return json.dumps(content, separators=(",", ":")) + "\n"

    @classmethod
    def read(cls, path: Path) -> "FaultFile":
        """Read a fault file. Raises InputError if it is missing, too large or damaged."""
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is larger than {show_size(_MAX_BYTES)}.")
        try:
            content = json.loads(decode_text(path.read_bytes()))
            if content["format"] > _FORMAT_FOR_LINES:
                raise InputError(f"{path} was written by a newer arena. Upgrade this one.")
            is_line_bot = content["format"] == _FORMAT_FOR_LINES
            for message in content["messages"]:
                _check(message)
                if (message["type"] == LINES) != is_line_bot:
                    raise ValueError("a line bot is sent lines, and no other bot is")
            if len({message["type"] == BATCH for message in content["messages"]}) > 1:
                raise ValueError("a leg is batched or it is not")
            known = content["fault"].keys() & {field.name for field in fields(Fault)}
            limits = {key: float(value) for key, value in content["limits"].items()}
            return cls(
                fault=Fault(**{key: content["fault"][key] for key in known}),
                limits=Limits(
                    move_time=limits["move_time"],
                    bank=limits["bank"],
                    start_time=limits["start_time"],
                    memory=int(limits["memory"]),
                ),
                answer_bytes=int(content["answer_bytes"]),
                script=[Question.of(message) for message in content["messages"]],
                failed_on=int(content["failed_on"]),
                line_bot_params=check_params(content["params"]) if is_line_bot else None,
                description=str(content.get("description", "")),
                models=tuple(map(str, content.get("models", ()))),
                calls=tuple(map(_read_call, content.get("calls", ()))),
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError(
                f"{path} is not a whole fault file. Take it from `arena feedback` again."
            ) from None


def _calls_before(
    stored: StoredTournament, match: int, table: tuple[int, ...], record: FaultRecord
) -> tuple[Call, ...]:
    """The calls of the process that was at fault, up to the message that it failed on."""
    entrant = number_house_bots(table)[record.position]
    at_fault = (record.position, record.partner or 0, record.first_board)
    return tuple(
        call
        for process in stored.calls.read(entrant, match, record.leg)
        if (process.position, process.partner, process.first_board) == at_fault
        for call in process.calls
        if call.message <= record.message
    )


def _read_call(written: dict[str, Any]) -> Call:
    """Raises one of the built-in errors unless it is a call that can be answered from."""
    call = Call(**{field.name: written[field.name] for field in fields(Call)})
    has_texts = isinstance(call.reply, str) and isinstance(json.loads(call.request or "{}"), dict)
    counts = (call.input_tokens, call.output_tokens)
    if not (has_texts and call.status in range(200, 600) and all(type(n) is int for n in counts)):
        raise ValueError("a call has a request, a reply, a status and counts")
    return call


def _check(message: Message) -> None:
    """Raises one of the built-in errors unless the message has its keys and can be sent."""
    if message["type"] != BATCH:
        for key in ("id", *_KEYS[message["type"]]):
            if key not in message:
                raise KeyError(key)
        if message["type"] == LINES and not (
            isinstance(message["input"], str) and min(message["lines"], message["move_ms"]) >= 0
        ):
            raise TypeError("a request has a text, a number of lines and a time")
        encode(message)
        return
    if not message["messages"] or message["id"] != message["messages"][0]["id"]:
        raise ValueError("a batch has the id of its first message")
    for inner in message["messages"]:
        if inner["type"] == BATCH or type(inner["board"]) is not int:
            raise ValueError("a batch holds plain messages, each with its board")
        _check(inner)
    encode(message)
