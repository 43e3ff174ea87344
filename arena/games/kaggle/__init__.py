"""Kaggle's games behind the Game and State interfaces. See docs/games.md."""

from arena.games.kaggle.game import KaggleGame, game_class

__all__ = ["KaggleGame", "game_class"]
