"""Measures the site with many readers and uploads at once, during play, with the default clocks.

    python -m tests.benchmarks.server_crowd [READERS UPLOADS]

The default is 50 readers and 30 uploads.
"""

import itertools
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arena import League
from tests.benchmarks.testers import Testers
from tests.processes import wait_for
from tests.web.servers import SOUND, Server, Visitor

PAGES = ("/", "/api/leaderboard", "/bot?name=steady", "/matches", "/matches/1/1", "/start")
PAUSE = 0.1
MOST_SECONDS = 600


def main(readers, uploads, folder):
    league = League(folder)
    done = threading.Event()
    league.submit("sample:steady", "sample:random", "sample:bold", check=False)
    server = Server(folder, "--boards", 2, "--rule", "hands=5")

    def read(first):
        visitor, answers = Visitor(server), []
        for page in itertools.islice(itertools.cycle(PAGES), first, None):
            asked = time.monotonic()
            answers.append((visitor.get(page).status, time.monotonic() - asked))
            if done.wait(PAUSE) or time.monotonic() > began + MOST_SECONDS:
                break
        return answers

    try:
        testers = Testers(server)
        testers.fill_queue()
        links = league.invite(*(f"author {n}" for n in range(uploads)))
        authors = [Visitor(server, invitation.link) for invitation in links]
        wait_for(lambda: authors[0].get("/matches/1/1").status == 200, 300)
        before, began = league.results().status().matches_done, time.monotonic()
        with ThreadPoolExecutor(readers + uploads) as threads:
            reading = [threads.submit(read, n) for n in range(readers)]
            try:
                sent = list(
                    threads.map(lambda author: author.send(f"{SOUND}# {id(author)}"), authors)
                )
                outcomes = [
                    author.outcome(upload, MOST_SECONDS)
                    for author, upload in zip(authors, sent, strict=True)
                ]
            finally:
                done.set()
        seconds = time.monotonic() - began
        testers.report()
    finally:
        server.stop()
    answers = [answer for reader in reading for answer in reader.result()]
    times, results = sorted(took for _, took in answers), league.results()
    print("readers' statuses:", dict(Counter(status for status, _ in answers)))
    print(f"their times: median {times[len(times) // 2]:.3f} s, longest {times[-1]:.2f} s")
    print(f"uploads: {dict(Counter(outcome['state'] for outcome in outcomes))} in {seconds:.0f} s")
    print(f"{len(league.bots()) - 3 - len(testers.authors)} of {uploads} are in the league")
    played = results.status().matches_done - before
    print(f"{played} matches meanwhile, {len(results.faults())} faults")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        readers, uploads = map(int, sys.argv[1:] or (50, 30))
        main(readers, uploads, Path(scratch, "league"))
