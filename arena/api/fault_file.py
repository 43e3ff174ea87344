"""All it takes to reproduce one fault, which is only what that bot was sent."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from arena.api.replays import check_version, load_game
from arena.errors import InputError
from arena.model.faults import FaultRecord
from arena.model.limits import Limits
from arena.model.rows import Fault
from arena.referee.transcript import Question, questions
from arena.store.tournament import StoredTournament
from arena.text import decode_text
from arena.units import MB, show_size
from protocol.codec import encode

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
    """The messages of the leg, up to the one that it failed on."""

    @classmethod
    def of(cls, stored: StoredTournament, fault: Fault, record: FaultRecord) -> "FaultFile":
        plan, match, game = stored.tournament, fault.match - 1, load_game(stored)
        check_version(stored, game)
        leg = [
            (plan.chance(match, played.board), played)
            for played in stored.games(match)
            if played.leg == record.leg
        ]
        entrant = plan.entrant(stored.scorelines(match, 1)[0].table[record.position])
        limits = plan.limits_of(match)
        script = questions(game, leg, limits, record, entrant.params)
        return cls(fault, limits, game.answer_bytes, script)

    def text(self) -> str:
        content = {
            "format": _FORMAT,
            "fault": asdict(self.fault),
            "limits": asdict(self.limits),
            "answer_bytes": self.answer_bytes,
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
                encode({key: message[key] for key in (*message, "id", *_KEYS[message["type"]])})
            known = content["fault"].keys() & {each.name for each in fields(Fault)}
            limits = {key: float(value) for key, value in content["limits"].items()}
            return cls(
                Fault(**{key: content["fault"][key] for key in known}),
                Limits(
                    limits["move_time"], limits["bank"], limits["start_time"], int(limits["memory"])
                ),
                int(content["answer_bytes"]),
                [Question(message) for message in content["messages"]],
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError(
                f"{path} is not a whole fault file. Take it from `arena feedback` again."
            ) from None
