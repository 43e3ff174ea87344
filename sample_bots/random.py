"""Plays any legal action, in any game."""

from typing import Any

from protocol import Bot, Turn, run


class Random(Bot):
    def act(self, turn: Turn) -> Any:
        # Where actions are open, all but the first of `legal` were drawn at random.
        drawn = turn.legal[1:] if turn.open else None
        return self.rng.choice(drawn or turn.legal)


if __name__ == "__main__":
    run(Random, batch=True)
