"""Writes and reads a fault file, with which an author can reproduce a fault or a move."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from arena.api.reading.replays import check_version, load_game
from arena.bots.params import check_params
from arena.errors import InputError
from arena.model.faults import FaultRecord
from arena.model.gateway import Call
from arena.model.limits import Limits
from arena.model.rows import Decision, Fault
from arena.players.lines.channel import LINES
from arena.referee.programs.questions import line_questions
from arena.referee.questions import Question, questions
from arena.scheduling.plan import number_house_bots
from arena.store.tournament import StoredTournament
from arena.text import decode_text
from arena.units import MB, show_size
from protocol.codec import BATCH, Message, encode

SUFFIX = ".fault"
MOVE_SUFFIX = ".move"
"""That of a file which leads to a move that need not have been a fault."""
_FORMAT = 1
_FORMAT_FOR_LINES = 2
"""Only a line bot's file has it, so that older arenas can read all the others."""
_FORMAT_FOR_MOVES = 3
_SENT = ("view", "events", "legal")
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
    """A fault or a move, and the messages that led to it. It holds only what that bot was sent."""

    fault: Fault | None
    """None if it leads to a move."""
    limits: Limits
    answer_bytes: int
    script: list[Question]
    """The messages of the leg, up to the one or the batch that it failed on."""
    failed_on: int
    """The id of the message that it failed on, or that asked for the move."""
    line_bot_params: Mapping[str, Any] | None = None
    """None unless it is a line bot. Any other bot's parameters are in its `start` messages."""
    models: tuple[str, ...] = ()
    """Those that the bot could call. Empty if there was no gateway."""
    calls: tuple[Call, ...] = ()
    """Its calls to them, up to that message."""
    description: str = ""
    """The game's, which the bot could ask the gateway for."""
    decisions: Mapping[int, Decision] = field(default_factory=dict)
    """If it leads to a move: that, and the seat's earlier ones in its game, by message id."""

    @property
    def decision(self) -> Decision | None:
        """The move that it leads to. None if it leads to a fault."""
        return self.decisions.get(self.failed_on)

    def up_to(self, move: int) -> "FaultFile":
        """The same file, cut short at one of its `decisions`. Raises InputError for any other."""
        if not self.decisions:
            raise InputError("A fault file stops at its fault, so --move cannot apply.")
        ids = {decision.move: message for message, decision in self.decisions.items()}
        if move not in ids:
            raise InputError(f"The bot did not choose move {move}. {nearest_moves(move, ids)}")
        last = ids[move]
        return replace(
            self,
            script=[question for question in self.script if question.message["id"] <= last],
            failed_on=last,
            calls=tuple(call for call in self.calls if call.message <= last),
            decisions={key: value for key, value in self.decisions.items() if key <= last},
        )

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
        content: dict[str, Any] = {
            "format": _FORMAT,
            "fault": asdict(self.fault) if self.fault else None,
            "limits": asdict(self.limits),
            "answer_bytes": self.answer_bytes,
            "failed_on": self.failed_on,
            "messages": [question.message for question in self.script],
        }
        if self.line_bot_params is not None:
            content |= {"format": _FORMAT_FOR_LINES, "params": dict(self.line_bot_params)}
        if self.decisions:
            # The views are left out, since the messages have them.
            decisions = {
                message: vars(decision) | dict.fromkeys(_SENT)
                for message, decision in self.decisions.items()
            }
            content |= {"format": _FORMAT_FOR_MOVES, "decisions": decisions}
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
            if content["format"] > _FORMAT_FOR_MOVES:
                raise InputError(f"{path} was written by a newer arena. Upgrade this one.")
            is_line_bot = "params" in content
            for message in content["messages"]:
                _check(message)
                if (message["type"] == LINES) != is_line_bot:
                    raise ValueError("a line bot is sent lines, and no other bot is")
            if len({message["type"] == BATCH for message in content["messages"]}) > 1:
                raise ValueError("a leg is batched or it is not")
            fault, decisions = None, {}
            if content["format"] == _FORMAT_FOR_MOVES:
                decisions = _read_decisions(content)
            else:
                known = content["fault"].keys() & {field.name for field in fields(Fault)}
                fault = Fault(**{key: content["fault"][key] for key in known})
            limits = {key: float(value) for key, value in content["limits"].items()}
            return cls(
                fault=fault,
                decisions=decisions,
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
            kind = "move" if path.suffix.lower() == MOVE_SUFFIX else "fault"
            raise InputError(
                f"{path} is not a whole {kind} file. Take it from `arena feedback` again."
            ) from None


def nearest_moves(move: int, moves: Collection[int]) -> str:
    """A sentence that names those of `moves` which come just before and after `move`."""
    before = max((other for other in moves if other < move), default=None)
    after = min((other for other in moves if other > move), default=None)
    nearest = [f"--move {other}" for other in (before, after) if other is not None]
    return f"Try {' or '.join(nearest)}." if nearest else "There is none to stop at in that game."


def _read_decisions(content: dict[str, Any]) -> dict[int, Decision]:
    """Raises one of the built-in errors unless each has its message, and the last is the file's."""
    messages = {message["id"]: message for message in content["messages"]}
    decisions = {}
    for key, written in content["decisions"].items():
        message = messages[int(key)]
        values = {field.name: written[field.name] for field in fields(Decision)}
        values |= {
            "move": int(written["move"]),
            "view": message["input" if message["type"] == LINES else "view"],
            "events": message.get("events", []),
            "legal": message.get("legal"),
        }
        decisions[int(key)] = Decision(**values)
    if max(decisions) != content["failed_on"]:
        raise ValueError("it ends with a decision")
    return decisions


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
