"""Plays one game of a game program: take its request, ask the bot, pass on the answer."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.model.faults import FaultError, FaultKind
from arena.model.transcript import SEAT_MARK, Answer, Exchange, Request, Transcript, with_names
from arena.players.last_words import WRONG_PROTOCOL
from arena.players.line_player import LinePlayer
from arena.referee.programs.wire import Wire
from arena.text import count, printable

_LONGEST_QUOTE = 200
_MOST_REMARKS_QUOTED = 5


class SeatFault(NamedTuple):
    """The fault by which a seat lost its game."""

    error: FaultError
    exchange: int | None
    """The index in the transcript of the request that it failed on. None if it never ran."""


class Relay:
    """One game in play. `transcript` and `faults` are filled as it goes."""

    def __init__(self, wire: Wire, players: Sequence[LinePlayer | FaultError]) -> None:
        """`players` is by seat. A bot that could not be started has its fault there instead."""
        self._wire = wire
        self._players = players
        self.transcript = Transcript()
        self.faults = {
            seat: SeatFault(player, exchange=None)
            for seat, player in enumerate(players)
            if isinstance(player, FaultError)
        }

    def play(self, seed: int, rules: Mapping[str, object]) -> None:
        """Play to the scores. Raises ProgramError if the program fails."""
        wire, transcript = self._wire, self.transcript
        wire.begin(seed, rules)
        request = wire.next_request(transcript.first_commentary)
        while isinstance(request, Request):
            answer, seconds = self._ask(request)
            exchange = Exchange(request, answer)
            transcript.exchanges.append(exchange)
            wire.pass_on(answer, seconds)
            request = wire.next_request(exchange.commentary)
        transcript.scores = tuple(request)

    def _ask(self, request: Request) -> tuple[Answer | None, float]:
        """The bot's answer, or None if it has failed, and the seconds that it was charged."""
        player = self._players[request.seat]
        if isinstance(player, LinePlayer) and request.seat not in self.faults:
            try:
                answer = player.answer(request, number=len(self.transcript.exchanges) + 1)
                return answer, player.charged
            except FaultError as fault:
                self.faults[request.seat] = SeatFault(fault, len(self.transcript.exchanges))
        # CodinGame's games make a request for no lines even of a bot that is out, to show a frame.
        return (None if request.lines else ()), 0.0

    def last_exchange(self) -> str:
        """What the program was last told, as a paragraph of the error that says how it failed."""
        if not self.transcript.exchanges:
            return "\nIt had made no request yet."
        last = self.transcript.exchanges[-1]
        told = "a timeout" if last.answer is None else repr(_quoted(last.answer))
        requests = count(len(self.transcript.exchanges), "request")
        return f"\nIt had made {requests}. The last answer, from seat {last.request.seat}: {told}."

    def add_ejections(self, ejected_score: float | None) -> None:
        """Once the game is over: give a fault to each seat that the program threw out.

        A seat that has a fault already keeps it, and gets the program's reason added.
        """
        for seat, score in enumerate(self.transcript.scores):
            if fault := self.faults.get(seat):
                fault.error.detail += self._reason(
                    seat, fault.exchange or 0, "was told of a timeout, and said"
                )
            elif score == ejected_score:
                self.faults[seat] = self._ejection(seat)

    def _ejection(self, seat: int) -> SeatFault:
        answers = {
            index: _quoted(exchange.answer)
            for index, exchange in enumerate(self.transcript.exchanges)
            if exchange.request.seat == seat and exchange.answer
        }
        last = max(answers, default=None)
        answer = "" if last is None else answers[last]
        detail = "It had not been asked to move." if last is None else f"Its answer was {answer!r}."
        if re.search(r'"type": ?"hello"', answer):
            detail += f" {WRONG_PROTOCOL}"
        detail += self._reason(seat, last or 0, "said") or " The game gave no reason."
        return SeatFault(FaultError(FaultKind.EJECTED, detail, answer=answer), last)

    def _reason(self, seat: int, since: int, verb: str) -> str:
        """What the program said of the seat from that exchange on, as a paragraph of a fault.

        `verb` follows "The game".
        """
        said = [
            with_names(text, [f"seat {number}" for number in range(len(self._players))])
            for exchange in self.transcript.exchanges[since:]
            for about, text in exchange.commentary.remarks
            if about == seat or str(seat) in SEAT_MARK.findall(text)
        ]
        quoted = list(dict.fromkeys(said))[:_MOST_REMARKS_QUOTED]
        lines = "".join(f"\n  {printable(text[: 2 * _LONGEST_QUOTE])}" for text in quoted)
        return f"\nIt sat in seat {seat}. The game {verb}:{lines}" if quoted else ""


def _quoted(answer: Answer) -> str:
    return printable(" / ".join(answer)[:_LONGEST_QUOTE])
