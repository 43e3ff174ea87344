"""What an author may read of their own seats in one game: their notes, and a file for any move."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.reading.fault_file import MOVE_SUFFIX
from arena.api.reading.move_file import file_up_to
from arena.api.reading.move_notes import MoveNote, OwnSeat, notes_of
from arena.api.reading.replays import find_game, find_replay
from arena.api.reading.results import snapshot
from arena.errors import InputError
from arena.server.contest import Contest
from arena.server.replay_makers import Download, Order
from arena.server.server_paths import hide_paths
from arena.server.site import Site
from arena.store.tournament import StoredTournament


class OwnGame:
    """One stored game, as the author of some of its tournament's entrants may see it."""

    def __init__(
        self,
        site: Site,
        league: LeagueFolder,
        stored: StoredTournament,
        entrants: Collection[int],
        numbers: tuple[int, int, int],
    ) -> None:
        """`numbers` are the game's match, leg and board, from 1. `league` holds `stored`."""
        self._site = site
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
                replace(note, text=hide_paths(note.text, self._site.contest.folder.path))
                for note in notes_of(OwnSeat(self._stored, self._line, self._played, seat))
            ]
            for seat in self._seats
        }

    def order_move_file(self, seat: int, after: int) -> Order[Download]:
        """What to ask the replay makers for, to get the seat's move after that many actions."""
        if seat not in self._seats:
            raise InputError("Your bot did not have that seat.")
        game = self._league.path, self._stored.number, self._numbers
        return Order(_make_move_file, (*game, seat, after))


def _make_move_file(
    _: Contest, league: Path, tournament: int, numbers: tuple[int, int, int], seat: int, after: int
) -> Download:
    with snapshot(LeagueFolder(league), tournament, anonymous=False) as stored:
        replay = find_replay(stored, *numbers)
        for asked in replay.asked:
            if (asked.seat, asked.step.move) == (seat, after):
                name = "-".join(map(str, (*numbers, asked.number))) + MOVE_SUFFIX
                return Download(name, file_up_to(replay, seat, asked.number).text())
    raise InputError(
        "Your bot was not asked for that move. It may have had only one legal action, or the"
        " move was part of a random opening. Go back, and choose another."
    )
