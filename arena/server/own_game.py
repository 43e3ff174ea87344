"""What an author may read of their own seats in one game: their notes, and a file for any move."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from arena.api.reading.fault_file import MOVE_SUFFIX
from arena.api.reading.move_file import move_file
from arena.api.reading.move_notes import MoveNote, OwnSeat, notes_of
from arena.api.reading.replays import find_game, load_game, open_replay
from arena.errors import InputError
from arena.server.server_paths import hide_paths
from arena.store.tournament import StoredTournament


class OwnGame:
    """One stored game, as the author of some of its tournament's entrants may see it."""

    def __init__(
        self,
        stored: StoredTournament,
        entrants: Collection[int],
        numbers: tuple[int, int, int],
        league: Path,
    ) -> None:
        """`numbers` are the game's match, leg and board, from 1. `league`'s path is kept hidden."""
        self._stored = stored
        self._league = league
        self._numbers = numbers
        self._line, self._played = find_game(stored, *numbers)
        self._seats = [
            seat
            for seat, position in enumerate(self._played.positions)
            if self._line.table[position] in entrants
        ]

    def notes(self) -> dict[int, list[MoveNote]]:
        """The notes of each of the author's seats. The game is not played again for them."""
        return {
            seat: [
                replace(note, text=hide_paths(note.text, self._league))
                for note in notes_of(OwnSeat(self._stored, self._line, self._played, seat))
            ]
            for seat in self._seats
        }

    def move_file(self, seat: int, after: int) -> tuple[str, str]:
        """The name and the text of the file for the seat's move after that many actions."""
        if seat not in self._seats:
            raise InputError("Your bot did not have that seat.")
        replay = open_replay(self._stored, load_game(self._stored), self._line, self._played)
        for asked in replay.asked():
            if (asked.seat, asked.step.move) == (seat, after):
                name = "-".join(map(str, (*self._numbers, asked.number))) + MOVE_SUFFIX
                return name, move_file(replay, seat).up_to(asked.number).text()
        raise InputError(
            "Your bot was not asked for that move. It may have had only one legal action, or the"
            " move was part of a random opening. Go back, and choose another."
        )
