"""Games whose rules are a program of their own, in a folder with a game.toml."""
