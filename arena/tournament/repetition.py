"""Tells when bots keep playing the same games, so that more boards add no evidence."""

from arena.games import GameError
from arena.games.openings import has_chance
from arena.model.match import GameSpec

_FEWEST_GAMES = 20
"""With fewer games than this, it is too early to say that they repeat."""
_has_chance: dict[str, bool] = {}
"""Whether each game has chance in it, by the `repr` of its spec, which cannot be hashed."""


def repeats(game: GameSpec, games: int, distinct: int) -> bool:
    """Whether fewer than half of the games are distinct, in a game without chance.

    In a game with chance, games that look alike are still separate draws, so they all count.
    Of a game program that cannot be known, so it is taken to have none.
    """
    if games < _FEWEST_GAMES or 2 * distinct >= games:
        return False
    if game.program:
        return True
    key = repr(game)
    if key not in _has_chance:
        try:
            _has_chance[key] = has_chance(game.load())
        except GameError:  # It is no longer installed.
            return False
    return not _has_chance[key]
