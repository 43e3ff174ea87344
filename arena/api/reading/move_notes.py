"""What only a bot's author may read beside its moves, such as what it printed there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from arena.gateway.reading import prompt_text, reply_text
from arena.gateway.replies import OK
from arena.model.match import Played, Scoreline
from arena.scheduling.plan import number_house_bots
from arena.store.tournament import StoredTournament
from arena.text import printable
from arena.units import show_duration

_LONGEST_PROMPT_OR_REPLY = 20_000
"""In characters. A longer one loses its middle."""


@dataclass(frozen=True)
class MoveNote:
    """Plain text that goes with one move of one seat."""

    after: int
    """How many actions came before the move's step, as in `Step.move`."""
    title: str
    text: str


@dataclass(frozen=True)
class OwnSeat:
    """One seat of one stored game, whose notes are wanted."""

    stored: StoredTournament
    line: Scoreline
    played: Played
    seat: int

    @property
    def entrant(self) -> int:
        return number_house_bots(self.line.table)[self.played.positions[self.seat]]


def _printed(own: OwnSeat) -> Iterator[MoveNote]:
    """What the bot printed between being asked for each move and being sent its next message."""
    output = own.stored.logs.printout(own.entrant, own.line.match, own.played.leg)
    parts = defaultdict(list)
    for start, end, moves in output.spans:
        for board, after, seat in moves:
            if (board, seat) == (own.played.board, own.seat):
                parts[after, len(moves)].append(output.text[start:end])
    for (after, batch), texts in parts.items():
        title = "Printed" if batch == 1 else f"Printed for a batch with {batch} games"
        yield MoveNote(after, title, b"".join(texts).decode(errors="replace").rstrip())


def _calls(own: OwnSeat) -> Iterator[MoveNote]:
    """The prompt and the reply of each call that the bot made to a model at one of its moves."""
    played = own.played
    position = played.positions[own.seat]
    for process in own.stored.calls.read(own.entrant, own.line.match, played.leg):
        if process.position != position or process.seat_in(played.positions) != own.seat:
            continue
        for call in process.calls:
            if call.board != played.board or call.move is None or not call.request:
                continue
            tokens = call.input_tokens + call.output_tokens
            ending = "Reply" if call.status == OK else f"Error {call.status}"
            cost = f"{tokens:,} tokens in all, {show_duration(call.seconds)}"
            yield MoveNote(call.move, f"Prompt to {call.model}", _cut(prompt_text(call.request)))
            yield MoveNote(call.move, f"{ending} ({cost})", _cut(reply_text(call.reply)))


def _cut(text: str) -> str:
    if len(text) <= _LONGEST_PROMPT_OR_REPLY:
        return text.strip()
    half = _LONGEST_PROMPT_OR_REPLY // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


_SOURCES: tuple[Callable[[OwnSeat], Iterable[MoveNote]], ...] = (_calls, _printed)
"""Each gives one kind of note, in the order shown. None may play the game again."""


def notes_of(own: OwnSeat) -> list[MoveNote]:
    """All that is kept of that seat's notes, in order of play, and safe to print."""
    notes = (
        MoveNote(note.after, note.title, printable(note.text))
        for source in _SOURCES
        for note in source(own)
    )
    return sorted(notes, key=lambda note: note.after)
