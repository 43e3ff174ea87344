"""Reads from a stored transcript exactly what one line bot was sent."""

from arena.model.match import Played
from arena.model.transcript import Transcript
from arena.players.lines.channel import lines_message
from arena.referee.questions import Question


def line_questions(played: Played, seat: int, last: int | None) -> list[Question]:
    """The seat's requests, up to the one whose id is `last`, or all. Ids count from 1 in a game.

    Each message also has its limit, as `move_ms`, and the `answer` that the bot gave to it.
    """
    questions = []
    for number, exchange in enumerate(Transcript.unpack(played.transcript).exchanges[:last], 1):
        request = exchange.request
        if request.seat == seat and (request.lines or request.input):
            message = lines_message(request.input, request.lines)
            answer = None if exchange.answer is None else list(exchange.answer)
            message |= {"id": number, "move_ms": request.milliseconds, "answer": answer}
            questions.append(Question(message))
    return questions
