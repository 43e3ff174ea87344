"""Finds stored games, and opens each as a Replay."""

from collections.abc import Iterator
from numbers import Real

from arena.api.reading.replay_interface import Replay
from arena.api.reading.stepped_replay import SteppedReplay
from arena.api.reading.transcript_replay import TranscriptReplay
from arena.errors import ArenaError, InputError
from arena.games import Game, GameError
from arena.model.match import Played, Scoreline
from arena.model.rows import GameRecord
from arena.store.tournament import StoredTournament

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
    for line in stored.each_scoreline():
        for played in stored.games(line.match):
            yield open_replay(stored, game, line, played).row()


def open_replay(stored: StoredTournament, game: Game, line: Scoreline, played: Played) -> Replay:
    """The replay of one stored game. Raises ArenaError if the game has changed since."""
    if stored.plan.game.program:
        return TranscriptReplay(stored, line, played)
    check_version(stored, game)
    return SteppedReplay(stored, game, line, played)


def find_replay(stored: StoredTournament, match: int, leg: int, board: int) -> Replay:
    """The replay of the game that `find_game` finds."""
    line, played = find_game(stored, match, leg, board)
    return open_replay(stored, load_game(stored), line, played)


def find_game(
    stored: StoredTournament, match: int, leg: int, board: int
) -> tuple[Scoreline, Played]:
    """The game of that match, leg and board, which all count from 1, after its match's line."""
    for name, number in (("match", match), ("leg", leg), ("board", board)):
        if not isinstance(number, Real):
            raise InputError(f"{name} must be a number, counting from 1, and not {number!r}.")
    games = games_of(stored, match)
    if not games:
        raise InputError(f"Match {match} is void, or has not been played. See: arena status")
    for played in games:
        if (played.leg + 1, played.board + 1) == (leg, board):
            [line] = stored.scorelines(match - 1, 1)
            return line, played
    raise InputError(
        f"A match has legs 1 to {games[-1].leg + 1} and boards 1 to {games[-1].board + 1}."
    )
