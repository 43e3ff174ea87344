import time

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        time.sleep(3600)


run(Player)
