import time

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        """Now and then it uses half its move time."""
        until = time.process_time() + (self.rng.random() < 0.02) * turn.move_ms / 2000
        while time.process_time() < until:
            pass
        return turn.legal[0]


run(Player)
