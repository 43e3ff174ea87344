"""OpenSpiel's games behind the Game and State interfaces. See docs/games.md."""

from arena.games.openspiel.game import OpenSpielGame, game_class

__all__ = ["OpenSpielGame", "game_class"]
