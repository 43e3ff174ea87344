"""Checks that no upload is lost while the server, its runner and its trials are killed at random.

    python -m tests.benchmarks.server_soak [MINUTES]

In the first and the last fifth only trials are killed, so that a leak has time to show. Halfway,
a final begins beside the server. It is killed at random too, and resumed until it has finished.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from arena import League
from tests.benchmarks.testers import FLAGS, Testers
from tests.web.servers import SOUND, Server, Visitor

AUTHORS = 6
SECONDS_A_KILL = 10
PAUSE = 1.0
VICTIMS = ("serve", "play", "take_in", "prepare_test")


class Final:
    """A round robin of the ladder's best, as the organiser would run it."""

    def __init__(self, folder, rounds):
        self.league = League(folder)
        self.rounds = rounds
        self.process = None
        self.is_over = False

    def status(self):
        return next((one for one in self.league.tournaments() if one.title == "Final"), None)

    def keep_going(self):
        """Start it, or resume it if it has been killed. Any other end must be a success."""
        if self.is_over or self.is_running():
            return
        if self.process and self.process.returncode >= 0:
            assert self.process.returncode == 0, "the final failed"
            self.is_over = True
            return
        command = ["run", "--top", 6, "--title", "Final", "--rounds", self.rounds]
        if status := self.status():
            command = ["resume", "--tournament", status.tournament]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "arena", "-C", self.league.folder, *map(str, command)],
            stdout=subprocess.DEVNULL,
        )

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def report(self, visitor):
        status = self.status()
        rows = self.league.results(status.tournament).leaderboard()
        on_site = visitor.get(f"/api/leaderboard?tournament={status.tournament}").json()
        print(
            f"the final is {status.state}: {status.matches_done} of {status.matches_planned}"
            f" matches, {status.matches_void} void, {sum(row.faults for row in rows)} faults."
            f" The site agrees: {[row['bot'] for row in on_site] == [row.bot for row in rows]}"
        )


def megabytes(processes):
    try:
        return round(processes[0].memory_info().rss / 2**20)
    except (IndexError, psutil.Error):
        return None


def main(minutes, folder):
    league, rng = League(folder), random.Random(1)
    server = Server(
        folder,
        "--boards",
        2,
        "--rule",
        "hands=5",
        "--uploads-per-day",
        10**6,
        *FLAGS,
        "--test-time",
        "20s",
    )
    final = Final(folder, rounds=max(1, round(minutes / 4)))
    acknowledged, memory = [], []
    kills, statuses = Counter(), Counter()
    try:
        testers = Testers(server)
        testers.fill_queue()
        links = league.invite(*(f"author {n}" for n in range(AUTHORS)))
        authors = [Visitor(server, invitation.link) for invitation in links]
        began = time.monotonic()
        while (share := (time.monotonic() - began) / (60 * minutes)) < 1:
            author, is_sound = rng.choice(authors), rng.random() < 0.8
            sent = author.send(f"{SOUND if is_sound else '1 / 0'}\n# {len(acknowledged)}")
            if sent.status == 202:
                acknowledged.append((author, sent, is_sound))
            testers.send()
            statuses.update(answer.status for answer in (sent, author.get("/"), author.get("/me")))
            memory.append((share, megabytes([server.process]), megabytes(server.children("play"))))
            if rng.random() < PAUSE / SECONDS_A_KILL:
                victim = rng.choice(VICTIMS) if 0.2 < share < 0.8 else "take_in"
                for process in [server.process] if victim == "serve" else server.children(victim):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                        kills[victim] += 1
                if victim == "serve":
                    server.process.wait()
                    server.start()
                if final.is_running() and share < 0.8 and rng.random() < 1 / len(VICTIMS):
                    final.process.kill()
                    kills["final"] += 1
            if share > 0.5:
                final.keep_going()
            time.sleep(PAUSE)
        while not final.is_over:
            final.keep_going()
            time.sleep(PAUSE)
        outcomes = [(author.outcome(sent, 300), sound) for author, sent, sound in acknowledged]
        testers.report()
        final.report(authors[0])
    finally:
        if final.is_running():
            final.process.kill()
        server.stop()
    wrong = [outcome for outcome, sound in outcomes if outcome["new"] != sound]
    results = league.results(1)
    versions = sum(bot.version for bot in league.bots()) - len(testers.authors)
    print(f"killed: {dict(kills)}; statuses: {dict(statuses)}")
    print(f"{len(outcomes)} uploads acknowledged, {len(wrong)} with the wrong outcome", *wrong[:3])
    print(f"{sum(sound for _, sound in outcomes)} were sound, and made {versions} versions")
    status = results.status()
    print(
        f"{status.matches_done} matches, {status.matches_void} void, {len(results.faults())} faults"
    )
    for share in (0.1, 0.2, 0.9, 1.0):
        _, site, runner = [reading for reading in memory if reading[0] <= share][-1]
        print(f"at {share:.0%}: the site {site} MB, the runner {runner} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float(sys.argv[1]) if sys.argv[1:] else 20, Path(scratch, "league"))
