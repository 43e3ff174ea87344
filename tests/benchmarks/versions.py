"""A rolling tournament of 100 authors with 2,000 versions, against one with 100.

Both have 4,000 stand-in matches, stored and rated by the real runner. Give a folder to keep them.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

from arena.api.folder import LeagueFolder
from arena.model.match import MatchResult, Played
from arena.scheduling.length import Goal, Length
from arena.scheduling.rolling import RollingPlan
from arena.settings.settings import Settings
from arena.store.roster import Roster
from arena.store.tournament import add_tournament
from arena.tournament.rolling.scheduler import RollingScheduler
from arena.tournament.runner import Runner
from tests.benchmarks.leaderboard import REPEATS, seconds
from tests.leagues import InstantPool, make_plan

AUTHORS = 100
MATCHES = 4000


def play(path, versions):
    """Play a tournament. Returns the runner's memory, by the number of versions so far."""
    rng = random.Random(1)
    memory = {}
    folder = LeagueFolder(path)
    folder.create()
    plan = make_plan(RollingPlan, Settings(), entrants=())
    with folder.database() as database:
        entered = played = 0

        def enter():
            """Submit one more version. A stand-in bot's digest is its strength."""
            nonlocal entered
            author = entered if entered < AUTHORS else rng.randrange(AUTHORS)
            with database.transaction():
                Roster(database).enter(f"bot{author}", str(rng.gauss(0, 0.3)), "", {})
            entered += 1
            memory[entered] = psutil.Process().memory_info().rss

        def stand_in(spec):
            nonlocal played
            played += 1
            while entered < AUTHORS + (versions - AUTHORS) * played // MATCHES:
                enter()
            games = []
            for board in range(5):
                luck = [20 * rng.gauss(float(digest), 0.3) for digest in spec.bots]
                payoffs = tuple(own - sum(luck) / 5 for own in luck)
                games.append(Played(0, board, (0, 1, 2, 3, 4), payoffs, ()))
            return MatchResult(
                tuple(games), faults=(), logs=(), move_times=({},) * 5, tallies=({},) * 5
            )

        for _ in range(AUTHORS):
            enter()
        stored = add_tournament(database, plan, Goal())
        length = Length(matches=MATCHES)
        scheduler = RollingScheduler(stored, length, verify=lambda bot: None)
        Runner(stored, scheduler, length, lambda progress: None).run(InstantPool(stand_in, 2))
    return memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        if not (root / "many").exists():
            memory = play(root / "many", 2000)
            early, late = memory[200] / 2**20, memory[2000] / 2**20
            print(
                f"runner: {late:.0f} MB at 2,000 versions, {early:.0f} at 200: {late / early:.2f}"
            )
            play(root / "few", AUTHORS)
        pairs = [(seconds(root / "many"), seconds(root / "few")) for _ in range(REPEATS)]
    many, few = map(statistics.median, zip(*pairs, strict=True))
    print(f"leaderboard: {many:.2f} s against {few:.2f} s, ratio {many / few:.2f}")
