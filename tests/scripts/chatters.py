import sys

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        print(" ".join(["thinking"] * 1000))
        print(" ".join(["hard"] * 1000), file=sys.stderr)
        return turn.legal[0]


run(Player)
