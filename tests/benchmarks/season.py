"""A ladder of 500,000 matches and 20,000 versions, against one with a tenth of each.

    python -m tests.benchmarks.season [FOLDER [reading | freshness]]

With a folder, the leagues are kept there for the next time. Both are served, and play meanwhile.
"""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabulate import tabulate

from arena import League
from arena.api.folder import LeagueFolder
from tests.benchmarks.leaderboard import seconds as command_seconds
from tests.benchmarks.season_league import make_season
from tests.processes import wait_for
from tests.web.servers import SOUND, Server, Visitor

SIZES = {"small": (50_000, 2_000), "large": (500_000, 20_000)}
"""Matches and versions."""
REPEATS = 7
OPEN_PAGES = 8
WATCHED_SECONDS = 100


def seconds_to_get(visitor, path):
    began = time.perf_counter()
    answer = visitor.get(path)
    assert answer.status == 200, answer.words
    return time.perf_counter() - began


def reading_costs(folder):
    """The median time of each page and of the command, and the site's peak memory."""
    server = Server(folder, "--workers", 1)
    try:
        author = Visitor(server, League(folder).invite("author 000")[0].link)
        wait_for(lambda: server.children("play"))
        times = {"leaderboard's page": [], "bot's page": [], "author's page": [], "command": []}
        for repeat in range(REPEATS):
            League(folder).retire(f"author {299 - repeat}")  # No kept page outlives this.
            times["leaderboard's page"].append(seconds_to_get(author, "/"))
            times["bot's page"].append(seconds_to_get(author, f"/bot?name=author+{repeat:03}"))
            times["author's page"].append(seconds_to_get(author, "/me"))
            times["command"].append(command_seconds(folder))
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak_kilobytes = int(status.partition("VmHWM:")[2].split()[0])
        runner_bytes = server.children("play")[0].memory_info().rss
    finally:
        server.stop()
    League(folder).submit(*(folder / "bots").glob("author 29*"), check=False)
    costs = {f"{name}, ms": 1000 * statistics.median(each) for name, each in times.items()}
    return costs | {"site's peak, MB": peak_kilobytes / 2**10, "runner, MB": runner_bytes / 2**20}


def reading(root):
    small, large = (reading_costs(root / size) for size in SIZES)
    rows = [(name, small[name], large[name], large[name] / small[name]) for name in small]
    print(tabulate(rows, ["", "Small", "Large", "Ratio"], "github", ".2f"))


def longest_lag(folder, ending):
    """The longest that any change waited to be in the stored standings, until `ending` is set."""
    first_seen, longest = {}, 0
    with LeagueFolder(folder).database() as database:
        while not ending.wait(0.2):
            [(changes, as_of)] = database.query("SELECT changes, standings_as_of FROM tournaments")
            first_seen.setdefault(changes, time.monotonic())
            waiting = [seen for change, seen in first_seen.items() if change > as_of]
            longest = max(longest, time.monotonic() - min(waiting, default=time.monotonic()))
    return longest


def longest_wait_for_a_page(server, ending):
    visitor, longest = Visitor(server), 0
    while not ending.wait(2):
        longest = max(longest, seconds_to_get(visitor, "/"))
    return longest


def background_seconds(runner):
    """The CPU time of all the runner's threads but its first."""
    threads = [thread for thread in runner.threads() if thread.id != runner.pid]
    return sum(thread.user_time + thread.system_time for thread in threads)


def freshness(root):
    """Watch the large ladder with pages open. Halfway, disqualify a bot and upload another."""
    folder, ending = root / "large", threading.Event()
    arena = [sys.executable, "-m", "arena", "-C", folder]
    server = Server(folder, "--workers", 1)
    try:
        author = Visitor(server, League(folder).invite("author 000")[0].link)
        [runner] = wait_for(lambda: server.children("play"))
        time.sleep(15)  # Its imports and its first standings are no part of the steady state.
        began, cpu_before = time.monotonic(), background_seconds(runner)
        with ThreadPoolExecutor(OPEN_PAGES + 1) as threads:
            try:
                lag = threads.submit(longest_lag, folder, ending)
                pages = [
                    threads.submit(longest_wait_for_a_page, server, ending)
                    for _ in range(OPEN_PAGES)
                ]
                time.sleep(WATCHED_SECONDS * 0.7)
                disqualifying_began = time.monotonic()
                with subprocess.Popen([*arena, "disqualify", "author 001"]):
                    time.sleep(1)
                    upload_began = time.monotonic()
                    assert author.send(f"{SOUND}# {time.time()}").status == 202
                    upload_seconds = time.monotonic() - upload_began
                disqualifying_seconds = time.monotonic() - disqualifying_began
                time.sleep(max(0, began + WATCHED_SECONDS - time.monotonic()))
            finally:
                ending.set()
        share = (background_seconds(runner) - cpu_before) / (time.monotonic() - began)
    finally:
        server.stop()
    subprocess.run([*arena, "disqualify", "author 001", "--undo"], check=True)
    print(f"keeping them fresh took {share:.1%} of a core; at most {lag.result():.0f} s behind")
    print(f"disqualify ended, with new standings, in {disqualifying_seconds:.1f} s")
    slowest_page = max(page.result() for page in pages)
    print(f"the slowest page took {slowest_page:.2f} s, and the upload {upload_seconds:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if sys.argv[1:] else scratch)
        for size, (matches, versions) in SIZES.items():
            if not (root / size).exists():
                make_season(root / size, matches, versions)
        parts = {part.__name__: part for part in (reading, freshness)}
        for name in sys.argv[2:] or parts:
            parts[name](root)
