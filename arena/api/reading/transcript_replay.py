"""The replay of a game program's game, which is read from its transcript. No program is started."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from arena.api.reading.replay_interface import Replay
from arena.model.match import Played, Scoreline
from arena.model.steps import Asked, Step
from arena.model.transcript import Commentary, Exchange, Transcript, with_names
from arena.store.tournament import StoredTournament

_NO_ANSWER = "(no answer)"


class TranscriptReplay(Replay):
    """A game as its program told it: the bots' answers, its remarks and any pictures."""

    has_default_actions = False

    def __init__(self, stored: StoredTournament, line: Scoreline, played: Played) -> None:
        super().__init__(stored, line, played)
        self.transcript = Transcript.unpack(played.transcript)

    def record(self) -> Any:
        requests = [
            {
                "seat": exchange.request.seat,
                "input": exchange.request.input,
                "lines": exchange.request.lines,
                "milliseconds": exchange.request.milliseconds,
                "answer": None if exchange.answer is None else list(exchange.answer),
                "remarks": [text for _, text in exchange.commentary.remarks],
            }
            for exchange in self.transcript.exchanges
        ]
        return {"requests": requests, "scores": list(self.transcript.scores)}

    def first_step(self) -> Step:
        commentary = self.transcript.first_commentary
        return Step(
            move=0,
            seats=(),
            actions=(),
            opening=False,
            position="",
            picture=self._picture([commentary]),
            remarks=self._remarks([commentary]),
        )

    def walk(self, take: Callable[[Step], None], wants: Callable[[int, bool], bool]) -> None:
        steps = self.transcript.steps()
        picture = self._picture([self.transcript.first_commentary])
        for step in steps:
            moves = [exchange for exchange in step.exchanges.values() if exchange.request.lines]
            commentaries = [exchange.commentary for exchange in step.exchanges.values()]
            picture = self._picture(commentaries) or picture
            if wants(step.move, step is steps[-1]):
                take(
                    Step(
                        move=step.move,
                        seats=tuple(move.request.seat for move in moves),
                        actions=tuple(map(_action, moves)),
                        opening=False,
                        position=self._what_was_sent(moves[-1]),
                        picture=picture,
                        remarks=self._remarks(commentaries),
                    )
                )

    def find_asked(self) -> Sequence[Asked]:
        asked = []
        unanswered = [""] * len(self.names)
        """By seat: the input that it has been sent since its last answer."""
        failed = set()
        for number, step in enumerate(self.transcript.steps(), 1):
            exchanges = step.exchanges.values()
            seats = tuple(exchange.request.seat for exchange in exchanges if exchange.request.lines)
            outline = Step(move=step.move, seats=seats, actions=(), opening=False, position="")
            for exchange in exchanges:
                seat, answer = exchange.request.seat, exchange.answer
                unanswered[seat] += exchange.request.input
                if exchange.request.lines and seat not in failed:
                    asked.append(
                        Asked(
                            number=number,
                            step=outline,
                            seat=seat,
                            view=unanswered[seat],
                            events=[],
                            legal=None,
                            open=True,
                            action=None if answer is None else list(answer),
                        )
                    )
                    unanswered[seat] = ""
                if answer is None:  # The bot is sent nothing more.
                    failed.add(seat)
        return asked

    def _what_was_sent(self, move: Exchange) -> str:
        """The nearest thing to a position that a game program gives in text."""
        return f"{self.names[move.request.seat]} had been sent:\n{move.request.input.rstrip()}"

    def _picture(self, commentaries: Sequence[Commentary]) -> str | None:
        pictures = [commentary.picture for commentary in commentaries if commentary.picture]
        return with_names(pictures[-1], list(map(escape, self.names))) if pictures else None

    def _remarks(self, commentaries: Sequence[Commentary]) -> str:
        remarks = dict.fromkeys(text for one in commentaries for _, text in one.remarks)
        return with_names("\n".join(remarks), self.names)


def _action(move: Exchange) -> str:
    return _NO_ANSWER if move.answer is None else " / ".join(move.answer)
