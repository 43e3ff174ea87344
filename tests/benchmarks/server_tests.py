"""Measures the workers' time that private tests take, and what a slow bot gets of it.

    python -m tests.benchmarks.server_tests [SECONDS [WORKERS]]

The default is 120 seconds and 2 workers. Of three authors, one tests a bot that thinks for 40 ms.
"""

import sys
import tempfile
import time
from pathlib import Path

from arena import League
from arena.api.folder import LeagueFolder
from tests.benchmarks.testers import FLAGS, OTHER, Testers
from tests.web.servers import Server

SLOW = "import time\n" + OTHER.replace("return", "time.sleep(0.04); return")


def main(seconds, workers, folder):
    league = League(folder)
    league.submit("sample:steady", "sample:random", check=False)
    server = Server(folder, "--boards", 2, "--rule", "hands=3", "--workers", workers, *FLAGS)

    def ladder_matches_in(seconds):
        before = league.results().status().matches_done
        time.sleep(seconds)
        return league.results().status().matches_done - before

    try:
        testers = Testers(server)
        alone = ladder_matches_in(seconds / 3) * 3
        testers.fill_queue([SLOW, OTHER, OTHER])
        beside_tests = ladder_matches_in(seconds)
        testers.report()
    finally:
        server.stop()
    with LeagueFolder(folder).database() as database:
        sql = "SELECT total(seconds) FROM tests GROUP BY author ORDER BY author"
        slow, *quick = (used for (used,) in database.query(sql))
    print(f"tests had {(slow + sum(quick)) / (seconds * workers):.2f} of the workers' time")
    print(f"the ladder kept {beside_tests / alone:.2f} of its pace, in {beside_tests} matches")
    print(f"seconds: the slow bot {slow:.0f}, the others {quick[0]:.0f} and {quick[1]:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        given = [int(argument) for argument in sys.argv[1:]]
        seconds, workers = [*given, *(120, 2)[len(given) :]]
        main(seconds, workers, Path(scratch, "league"))
