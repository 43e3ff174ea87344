import os

from protocol import Bot, run


class Player(Bot):
    def start(self, start):
        if os.fork() == 0:
            while True:
                pass

    def act(self, turn):
        return turn.legal[0]


run(Player)
