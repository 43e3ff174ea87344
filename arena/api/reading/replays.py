"""Stored games, played again for export and display."""

from collections.abc import Collection, Iterator
from typing import Self

from arena.errors import ArenaError, InputError
from arena.games import Game, GameError
from arena.games.stepper import Stepper
from arena.model.match import Played, Scoreline
from arena.model.rows import GameRecord
from arena.referee.rerun import Applied, record_of, rerun
from arena.referee.spectator import Step, show_position, spectate
from arena.store.tournament import StoredTournament
from arena.text import printable
from protocol.codec import as_sent


def load_game(stored: StoredTournament) -> Game:
    try:
        return stored.plan.game.load()
    except GameError as error:
        raise InputError(str(error)) from None


def check_version(stored: StoredTournament, game: Game) -> None:
    """Under other rules the same choices may make another game, even one with the same payoffs."""
    spec = stored.plan.game
    if str(game.version) != spec.version:
        raise ArenaError(
            f"These games were played under version {spec.version} of {spec.name}, but version"
            f" {game.version} is installed. Install that version to replay them."
        )


def export(stored: StoredTournament) -> Iterator[GameRecord]:
    game = load_game(stored)
    for line in stored.scorelines():
        for played in stored.games(line.match):
            yield Replay(stored, game, line, played).row()


class Replay:
    """One stored game, played again. Raises ArenaError if the game has changed since."""

    def __init__(
        self, stored: StoredTournament, game: Game, line: Scoreline, played: Played
    ) -> None:
        check_version(stored, game)
        self._game = game
        self._played = played
        self._place = (line.match + 1, played.leg + 1, played.board + 1)
        names = stored.plan.names(line.table)
        self._names = tuple(names[position] for position in played.positions)
        self._board = stored.plan.chance(line.match, played.board)
        self._opening = 0
        watch = self._count_opening if played.opening else None
        self._state, self._moves = rerun(game, self._board, played, watch)

    def _count_opening(self, applied: Applied, stepper: Stepper) -> None:
        if applied.opening:
            self._opening = stepper.moves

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
        record = as_sent(record_of(self._state, self._moves))
        return GameRecord(*self._place, self._names, self._played.payoffs, record, self._opening)

    def first_position(self) -> str:
        """The position before any move, as text."""
        return show_position(Stepper(self._game, self._board), self._names)

    def steps(self, keep: Collection[int] = ()) -> list[Step]:
        """The game move by move. A long one is cut short: see `spectate` for how, and `keep`."""
        return spectate(self._game, self._board, self._played, self._names, keep)

    def text(self) -> str:
        names = self._names
        moves = [f"{names[seat]}: {action}" for seat, action in self._moves]
        body = self._game.show_game(self._state, names) or "\n".join(
            f"{number:>3}. {move}{'  (opening)' if number <= self._opening else ''}"
            for number, move in enumerate(moves, 1)
        )
        heading = "Match {}, leg {}, board {}".format(*self._place)
        heading += "\nSeats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names))
        if self._opening:
            drawn = ", ".join(moves[: self._opening])
            heading += f"\nOpening, played at random and not by the bots: {drawn}"
        result = ", ".join(f"{n} {p:+g}" for n, p in zip(names, self._played.payoffs, strict=True))
        return printable(f"{heading}\n\n{body}\n\nResult: {result}")
