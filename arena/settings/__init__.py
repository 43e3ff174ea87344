"""The organiser's settings: arena.toml and the flags."""
