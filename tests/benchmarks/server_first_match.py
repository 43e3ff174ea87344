"""Measures the wait from an upload's acceptance to its first match, against a match's length.

python -m tests.benchmarks.server_first_match [UPLOADS]
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from arena import League
from arena.api.folder import LeagueFolder
from tests.benchmarks.testers import Testers
from tests.processes import wait_for
from tests.web.servers import SOUND, Server, Visitor

SAMPLES = ("steady", "random", "bold", "passive")


def main(uploads, folder):
    league, rng = League(folder), random.Random(1)
    for name in SAMPLES * 3:
        league.submit(f"sample:{name}", name=f"{name} {len(league.bots())}", check=False)
    server = Server(folder)
    started = {}  # When each match began.
    waits = []

    def note_starts(stored):
        """Note the time of each new pairing, which is stored just as it goes to a worker."""
        for match in range(len(started), stored.goal().planned):
            started[match] = time.time()

    def first_start(stored, version):
        note_starts(stored)
        stored.reload()
        entrants = [(entrant.name, entrant.version) for entrant in stored.plan.entrants]
        for match, table in zip(started, stored.pairings(), strict=False):
            if ("Ada", version) in [entrants[n] for n in table if n >= 0]:
                return started[match]
        return None

    try:
        testers = Testers(server)
        testers.fill_queue()
        ada = Visitor(server, league.invite("Ada")[0].link)
        with LeagueFolder(folder).tournament(1) as stored:
            for version in range(1, uploads + 1):
                then = time.time() + rng.uniform(0, 5)
                wait_for(lambda then=then: note_starts(stored) or time.time() > then)
                ada.send(f"{SOUND}# {version}")
                start = wait_for(lambda version=version: first_start(stored, version), 300)
                [(accepted,)] = stored.database.query("SELECT max(submitted_at) FROM bots")
                waits.append(start - accepted)
            ends = stored.database.query("SELECT match, finished_at FROM matches")
        testers.report()
    finally:
        server.stop()
    lengths = [end - started[match] for match, end in ends if match in started]
    print(f"a match: median {statistics.median(lengths):.1f} s, longest {max(lengths):.1f} s")
    print(f"the wait: median {statistics.median(waits):.1f} s, longest {max(waits):.1f} s")
    print(f"longest wait over longest match: {max(waits) / max(lengths):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 10, Path(scratch, "league"))
