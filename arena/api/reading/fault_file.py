"""All it takes to reproduce one fault, which is only what that bot was sent."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from arena.api.reading.replays import check_version, load_game
from arena.errors import InputError
from arena.model.faults import FaultRecord
from arena.model.limits import Limits
from arena.model.rows import Fault
from arena.referee.transcript import Question, questions
from arena.store.tournament import StoredTournament
from arena.text import decode_text
from arena.units import MB, show_size
from protocol.codec import BATCH, Message, encode

SUFFIX = ".fault"
_FORMAT = 1
_MAX_BYTES = 256 * MB
_KEYS = {"start": (), "end": (), "act": ("view", "legal", "move_ms", "bank_ms")}


@dataclass(frozen=True)
class FaultFile:
    fault: Fault
    limits: Limits
    answer_bytes: int
    script: list[Question]
    """The messages of the leg, up to the one or the batch that it failed on."""
    failed_on: int
    """That message's id."""

    @classmethod
    def of(cls, stored: StoredTournament, fault: Fault, record: FaultRecord) -> "FaultFile":
        plan, match, game = stored.plan, fault.match - 1, load_game(stored)
        check_version(stored, game)
        leg = [
            (plan.chance(match, played.board), played)
            for played in stored.games(match)
            if played.leg == record.leg
        ]
        entrant = plan.entrant(stored.scorelines(match, 1)[0].table[record.position])
        limits = plan.limits_of(match)
        script = questions(game, leg, limits, record, entrant.params)
        return cls(fault, limits, game.answer_bytes, script, record.message)

    def text(self) -> str:
        content = {
            "format": _FORMAT,
            "fault": asdict(self.fault),
            "limits": asdict(self.limits),
            "answer_bytes": self.answer_bytes,
            "failed_on": self.failed_on,
            "messages": [question.message for question in self.script],
        }
        return json.dumps(content, separators=(",", ":")) + "\n"

    @classmethod
    def read(cls, path: Path) -> "FaultFile":
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is larger than {show_size(_MAX_BYTES)}.")
        try:
            content = json.loads(decode_text(path.read_bytes()))
            if content["format"] > _FORMAT:
                raise InputError(f"{path} was written by a newer arena. Upgrade this one.")
            for message in content["messages"]:
                _check(message)
            if len({message["type"] == BATCH for message in content["messages"]}) > 1:
                raise ValueError("a leg is batched or it is not")
            known = content["fault"].keys() & {each.name for each in fields(Fault)}
            limits = {key: float(value) for key, value in content["limits"].items()}
            return cls(
                Fault(**{key: content["fault"][key] for key in known}),
                Limits(
                    limits["move_time"], limits["bank"], limits["start_time"], int(limits["memory"])
                ),
                int(content["answer_bytes"]),
                [Question.of(message) for message in content["messages"]],
                int(content["failed_on"]),
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError(
                f"{path} is not a whole fault file. Take it from `arena feedback` again."
            ) from None


def _check(message: Message) -> None:
    """Raises one of the built-in errors unless the message has its keys and can be sent."""
    if message["type"] != BATCH:
        encode({key: message[key] for key in (*message, "id", *_KEYS[message["type"]])})
        return
    if not message["messages"] or message["id"] != message["messages"][0]["id"]:
        raise ValueError("a batch has the id of its first message")
    for each in message["messages"]:
        if each["type"] == BATCH or type(each["board"]) is not int:
            raise ValueError("a batch holds plain messages, each with its board")
        _check(each)
    encode(message)
