"""Plays any legal action, in any game."""

from typing import Any

from protocol import Bot, Turn, run


class Random(Bot):
    def act(self, turn: Turn) -> Any:
        return self.rng.choice(turn.legal)


if __name__ == "__main__":
    run(Random)
