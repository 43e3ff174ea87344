"""TextArena's games behind the Game and State interfaces. See docs/textarena.md."""

from arena.games.textarena.game import TextArenaGame, game_class

__all__ = ["TextArenaGame", "game_class"]
