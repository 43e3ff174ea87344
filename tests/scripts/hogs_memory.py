from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        hoard = []
        while True:
            hoard.append(b"x" * 8_000_000)


run(Player)
