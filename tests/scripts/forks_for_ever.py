import os
import time
from contextlib import suppress

from protocol import Bot, run


class Player(Bot):
    def act(self, turn):
        while True:
            with suppress(OSError):
                if os.fork() == 0:
                    os.setsid()
                    time.sleep(3600)


run(Player)
