"""Explains, from a game's transcript, why a seat lost by a fault or where the program failed."""

import re

from arena.model.faults import FaultError, FaultKind
from arena.model.transcript import SEAT_MARK, Answer, Transcript, with_names
from arena.players.last_words import WRONG_PROTOCOL
from arena.referee.programs.relay import SeatFault
from arena.text import count, printable

_LONGEST_QUOTE = 200
_MOST_REMARKS_QUOTED = 5


def last_exchange(transcript: Transcript) -> str:
    """What the program was last told, as a paragraph of the error that says how it failed."""
    if not transcript.exchanges:
        return "\nIt had made no request yet."
    last = transcript.exchanges[-1]
    told = "a timeout" if last.answer is None else repr(_quoted(last.answer))
    requests = count(len(transcript.exchanges), "request")
    return f"\nIt had made {requests}. The last answer, from seat {last.request.seat}: {told}."


def ejection(transcript: Transcript, seat: int) -> SeatFault:
    """The fault of a seat that the program threw out, which is put down to its last answer."""
    answers = {
        index: _quoted(exchange.answer)
        for index, exchange in enumerate(transcript.exchanges)
        if exchange.request.seat == seat and exchange.answer
    }
    last = max(answers, default=None)
    answer = "" if last is None else answers[last]
    detail = "It had not been asked to move." if last is None else f"Its answer was {answer!r}."
    if re.search(r'"type": ?"hello"', answer):
        detail += f" {WRONG_PROTOCOL}"
    if remarks := _remarks_on(transcript, seat, since=last or 0):
        detail += f"\nIt sat in seat {seat}. The game said:{remarks}"
    else:
        detail += (
            f" The game gave no reason, only its ejected_score of {transcript.scores[seat]:g}."
        )
    return SeatFault(FaultError(FaultKind.EJECTED, detail, answer=answer), last)


def reaction(transcript: Transcript, seat: int, fault: SeatFault) -> str:
    """What the program said of a seat that failed to answer, as a paragraph. It may be empty."""
    remarks = _remarks_on(transcript, seat, since=fault.exchange or 0)
    heading = f"\nIt sat in seat {seat}. The game was told of a timeout, and said:"
    return heading + remarks if remarks else ""


def _remarks_on(transcript: Transcript, seat: int, since: int) -> str:
    """The first few remarks about the seat from that exchange on, each on an indented line."""
    names = [f"seat {number}" for number in range(len(transcript.scores))]
    said = [
        with_names(text, names)
        for exchange in transcript.exchanges[since:]
        for about, text in exchange.commentary.remarks
        if about == seat or str(seat) in SEAT_MARK.findall(text)
    ]
    quoted = list(dict.fromkeys(said))[:_MOST_REMARKS_QUOTED]
    return "".join(f"\n  {printable(text[: 2 * _LONGEST_QUOTE])}" for text in quoted)


def _quoted(answer: Answer) -> str:
    return printable(" / ".join(answer)[:_LONGEST_QUOTE])
