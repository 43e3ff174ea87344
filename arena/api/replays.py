"""Stored games, played again for export and display."""

from collections.abc import Iterator
from typing import Self

from arena.errors import InputError
from arena.games import Game, GameError
from arena.model.match import Played
from arena.model.rows import GameRecord
from arena.referee.rerun import record_of, rerun
from arena.store.packing import Scoreline
from arena.store.tournament import StoredTournament
from arena.text import printable
from protocol.codec import decode, encode


def load_game(stored: StoredTournament) -> Game:
    try:
        return stored.tournament.game.load()
    except GameError as error:
        raise InputError(str(error)) from None


def export(stored: StoredTournament) -> Iterator[GameRecord]:
    game = load_game(stored)
    for line in stored.scorelines():
        for played in stored.games(line.match):
            yield Replay(stored, game, line, played).row()


class Replay:
    def __init__(
        self, stored: StoredTournament, game: Game, line: Scoreline, played: Played
    ) -> None:
        self._game = game
        self._played = played
        self._place = (line.match + 1, played.leg + 1, played.board + 1)
        names = stored.tournament.names(line.table)
        self._names = tuple(names[position] for position in played.positions)
        chance = stored.tournament.chance(line.match, played.board)
        self._state, self._moves = rerun(game, chance, played)

    @classmethod
    def find(cls, stored: StoredTournament, match: int, leg: int, board: int) -> Self:
        """The numbers count from 1."""
        games = stored.games(match - 1) if 0 < match < 2**62 else []
        if not games:
            raise InputError(f"Match {match} is void, or has not been played. See: arena status")
        for played in games:
            if (played.leg + 1, played.board + 1) == (leg, board):
                return cls(stored, load_game(stored), stored.scorelines(match - 1, 1)[0], played)
        raise InputError(
            f"A match has legs 1 to {games[-1].leg + 1} and boards 1 to {games[-1].board + 1}."
        )

    def row(self) -> GameRecord:
        plain = decode(encode({"record": record_of(self._state, self._moves)}))["record"]
        return GameRecord(*self._place, self._names, self._played.payoffs, plain)

    def text(self) -> str:
        names = self._names
        body = self._game.show_game(self._state, names) or "\n".join(
            f"{number:>3}. {names[seat]}: {action}"
            for number, (seat, action) in enumerate(self._moves, 1)
        )
        seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(names))
        result = ", ".join(f"{n} {p:+g}" for n, p in zip(names, self._played.payoffs, strict=True))
        heading = "Match {}, leg {}, board {}".format(*self._place)
        return printable(f"{heading}\nSeats: {seats}\n\n{body}\n\nResult: {result}")
