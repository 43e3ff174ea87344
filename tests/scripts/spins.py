from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        while True:
            pass


run(Player)
