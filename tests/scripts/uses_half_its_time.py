import time

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        until = time.process_time() + turn.move_ms / 2000
        while time.process_time() < until:
            pass
        return turn.legal[0]


run(Player)
