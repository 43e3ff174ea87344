"""A league of stand-in bots whose results have luck in them, played by the real runner.

As a program, it resumes a league's tournament and is killed during a match:

    python -m tests.tournament.noisy_league FOLDER MATCHES_BEFORE_THE_KILL
"""

import os
import random
import signal
import sys
from itertools import count
from unittest.mock import patch

from arena import League
from arena.api import setup
from arena.model.match import LegOutput, MatchResult, Played
from tests.leagues import InstantPool
from tests.scripts import sdk_bot

SEATS = 2


def noisy_match(spec):
    """Each bot scores its parameter `strength`, plus luck that follows from the board's seed."""
    strengths = [params.get("strength", 0) for params in spec.params]
    luck = random.Random(spec.boards[0].chance.fork("luck").below(2**32))
    payoffs = tuple(luck.gauss(strength, 2) for strength in strengths)
    games = (Played(0, 0, tuple(range(SEATS)), payoffs, (luck.randrange(2**16),)),)
    logs = tuple(
        LegOutput(position, 0, b"%d" % strength) for position, strength in enumerate(strengths)
    )
    return MatchResult(games, (), logs, ({},) * SEATS, ({},) * SEATS)


def stand_in_workers(play=noisy_match):
    """While this is open, `play(spec)` gives the result of every match."""
    return patch.object(setup, "LocalPool", lambda *_, **options: InstantPool(play, size=2))


def set_up(arena):
    """Give the folder of `arena` a game for two, and the one script that all the bots share."""
    arena.for_two()
    arena.write("bot.py", sdk_bot("pass"))


def submit(league, name, strength):
    [submission] = league.submit("bot.py", name=name, params={"strength": strength}, check=False)
    assert not submission.error


if __name__ == "__main__":
    begun = count()

    def play_until_killed(spec):
        if next(begun) == int(sys.argv[2]):
            os.kill(os.getpid(), signal.SIGKILL)
        return noisy_match(spec)

    with stand_in_workers(play_until_killed):
        League(sys.argv[1]).resume(duration="1h")
