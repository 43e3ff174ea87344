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

_TOO_LARGE = 2**62
"""No match has so large a number, and SQLite refuses one that is much larger."""


def load_game(stored: StoredTournament) -> Game:
    """The tournament's game. Raises InputError if it can no longer be loaded."""
    try:
        return stored.plan.game.load()
    except GameError as error:
        raise InputError(str(error)) from None


def check_version(stored: StoredTournament, game: Game) -> None:
    """Raise ArenaError unless `game` has the version that the tournament was played under.

    Under other rules the same choices may make another game, even one with the same payoffs.
    """
    spec = stored.plan.game
    if str(game.version) != spec.version:
        raise ArenaError(
            f"These games were played under version {spec.version} of {spec.name}, but version"
            f" {game.version} is installed. Install that version to replay them."
        )


def games_of(stored: StoredTournament, match: int) -> list[Played]:
    """The games of a match, which counts from 1. Empty if it is void, or has not been played."""
    return stored.games(match - 1) if 0 < match < _TOO_LARGE else []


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
        self._match = line.match + 1
        names = stored.plan.names(line.table)
        self._names = tuple(names[position] for position in played.positions)
        self._chance = stored.plan.chance_in(line.match, played)
        self._opening = 0
        watch = self._count_opening if played.opening else None
        self._state, self._moves = rerun(game, self._chance, played, watch)

    def _count_opening(self, applied: Applied, stepper: Stepper) -> None:
        if applied.opening:
            self._opening = stepper.moves

    @classmethod
    def find(cls, stored: StoredTournament, match: int, leg: int, board: int) -> Self:
        """The game of that match, leg and board, which all count from 1."""
        games = games_of(stored, match)
        if not games:
            raise InputError(f"Match {match} is void, or has not been played. See: arena status")
        for played in games:
            if (played.leg + 1, played.board + 1) == (leg, board):
                [line] = stored.scorelines(match - 1, 1)
                return cls(stored, load_game(stored), line, played)
        raise InputError(
            f"A match has legs 1 to {games[-1].leg + 1} and boards 1 to {games[-1].board + 1}."
        )

    def row(self) -> GameRecord:
        return GameRecord(
            match=self._match,
            leg=self._played.leg + 1,
            board=self._played.board + 1,
            bots=self._names,
            payoffs=self._played.payoffs,
            record=as_sent(record_of(self._state, self._moves)),
            opening=self._opening,
            forfeited=self._played.forfeited,
        )

    def first_position(self) -> str:
        """The position before any move, as text."""
        return show_position(Stepper(self._game, self._chance), self._names)

    def steps(self, keep: Collection[int] = ()) -> list[Step]:
        """The game move by move. A long one is cut short: see `spectate` for how, and `keep`."""
        return spectate(self._game, self._chance, self._played, self._names, keep)

    def text(self) -> str:
        """The whole game as text: who sat where, what was played, and the result."""
        names, played = self._names, self._played
        moves = [f"{names[seat]}: {action}" for seat, action in self._moves]
        body = self._game.show_game(self._state, names) or "\n".join(
            f"{number:>3}. {move}{'  (opening)' if number <= self._opening else ''}"
            for number, move in enumerate(moves, 1)
        )
        heading = f"Match {self._match}, leg {played.leg + 1}, board {played.board + 1}"
        heading += "\nSeats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names))
        if self._opening:
            drawn = ", ".join(moves[: self._opening])
            heading += f"\nOpening, played at random and not by the bots: {drawn}"
        result = ", ".join(
            f"{name} {payoff:+g}" for name, payoff in zip(names, played.payoffs, strict=True)
        )
        for seat in played.forfeited:
            result += f"\n{names[seat]} forfeited this game, and so is last in it."
        return printable(f"{heading}\n\n{body}\n\nResult: {result}")
