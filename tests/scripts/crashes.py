import os

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        print("last words")
        os._exit(3)


run(Player)
