"""Plays the default action, in any game. In Racehorse it passes and plays its lowest card."""

from typing import Any

from protocol import Bot, Turn, run


class Passive(Bot):
    def act(self, turn: Turn) -> Any:
        return turn.legal[0]


if __name__ == "__main__":
    run(Passive, batch=True)
