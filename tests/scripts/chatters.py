import sys

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        print("thinking " * 1000)
        print("hard " * 1000, file=sys.stderr)
        return turn.legal[0]


run(Player)
