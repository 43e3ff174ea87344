"""Measures the site while many visitors ask for long replays, and a replay that was seen before.

    python -m tests.benchmarks.server_replays [FOLDER]

The replays are of 50 whole boards of halite, which take minutes to make up. With a folder, the
league is kept there for the next time.
"""

import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median

from arena import League
from arena.games import Chance
from arena.games.stepper import Stepper
from arena.model.match import MatchResult, Played
from arena.model.move_times import bucket_counts
from tests.benchmarks.server_page import requests_a_second
from tests.leagues import synthetic_league
from tests.processes import wait_for
from tests.web.servers import SOUND, Server, Visitor

GAME = "kaggle:halite"
VISITORS = 50
PAGES = 200
UPLOADS = 9
REPEATS = 4
PAUSE = 1
"""The seconds between uploads, in which the process that tried the last one ends."""


def random_match(spec):
    """Play each board once at random, and let that game serve for all its legs."""
    game, games = spec.game.load(), []
    for number, board in enumerate(spec.boards):
        stepper, chance = Stepper(game, board.chance), Chance(number)
        while stepper.legal:
            stepper.step(stepper.random_choices(chance))
        for leg in range(spec.legs):
            positions = tuple((seat + leg) % game.players for seat in range(game.players))
            games.append(Played(leg, number, positions, stepper.payoffs(), tuple(stepper.choices)))
    games.sort(key=lambda played: played.leg)
    times = tuple(bucket_counts([0.001]) for _ in spec.bots)
    return MatchResult(
        tuple(games), faults=(), logs=(), move_times=times, tallies=({},) * len(spec.bots)
    )


def replay_path(board):
    return f"/matches/1/{board}?tournament=1"


def time_site(author):
    """The seconds for a leaderboard's page, and until an upload is acknowledged and accepted."""
    pages, acknowledged, accepted = [], [], []
    for _ in range(PAGES):
        began = time.monotonic()
        assert author.get("/?tournament=1").status == 200
        pages.append(time.monotonic() - began)
        time.sleep(0.02)
    for _ in range(UPLOADS):
        time.sleep(PAUSE)
        began = time.monotonic()
        sent = author.send(f"{SOUND}# {began}")
        acknowledged.append(time.monotonic() - began)
        assert author.outcome(sent)["state"] == "accepted"
        accepted.append(time.monotonic() - began)
    return {
        "leaderboard, median": median(pages),
        "leaderboard, mean": fmean(pages),
        "upload acknowledged, median": median(acknowledged),
        "upload accepted, median": median(accepted),
    }


def time_site_in_a_crowd(server, author):
    """As `time_site`, while each visitor asks for a replay until it comes, as the page does."""
    done = threading.Event()

    def visit(board):
        visitor = Visitor(server)
        while (answer := visitor.get(replay_path(board))).status != 200:
            if done.wait(int(answer.headers["Retry-After"])):
                break
        return answer.status

    with ThreadPoolExecutor(VISITORS) as threads:
        statuses = threads.map(visit, range(1, VISITORS + 1))
        try:
            times = time_site(author)
        finally:
            done.set()
    print("the visitors' last statuses:", dict(Counter(statuses)))
    return times


def main(kept, folder):
    if not kept.exists():
        synthetic_league(kept, 4, 1, random_match, game=GAME, boards=VISITORS)
    shutil.copytree(kept, folder)
    server = Server(folder, "--game", GAME, module="tests.benchmarks.server_page")
    try:
        # With one author, the ladder has nothing to play.
        author = Visitor(server, League(folder).invite("Ada")[0].link)
        author.outcome(author.send(SOUND))
        began = time.monotonic()
        wait_for(lambda: author.get(replay_path(1)).status == 200, 300)
        size = len(author.get(replay_path(1)).body)
        print(f"a replay of {size:,} bytes was made in {time.monotonic() - began:.1f} s")
        paths = (replay_path(1), f"/fixed/{size}")
        pairs = [[requests_a_second(server.port, path) for path in paths] for _ in range(REPEATS)]
        seen, fixed = map(fmean, zip(*pairs, strict=True))
        print(f"seen before: {seen:.0f} a second, fixed page {fixed:.0f}, {fixed / seen:.2f} times")
        idle, busy = time_site(author), time_site_in_a_crowd(server, author)
    finally:
        server.stop()
    for name in idle:
        times = f"idle {1000 * idle[name]:.1f} ms, in the crowd {1000 * busy[name]:.1f} ms"
        print(f"{name}: {times}, {busy[name] / idle[name]:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch) / "halite", Path(scratch, "league"))
