"""Measures the leaderboard page against a fixed page of its size on the same server, during play.

    python -m tests.benchmarks.server_page [BOARDS [FOLDER]]

The default is 100,000 boards. With a folder, the league is kept there for the next time.
"""

import http.client
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from arena import League
from tests.benchmarks.season_league import AUTHORS, BOARDS, make_season
from tests.benchmarks.testers import Testers
from tests.web.servers import Server, Visitor

READERS = 4
SECONDS = 1
"""The two pages take short turns, so that whatever else the machine does falls on both alike."""
REPEATS = 30


def serve_with_a_fixed_page():
    """Run the `arena` command, with one more route in its site."""
    from arena.cli import main
    from arena.web import server

    make_app, pages = server.make_app, {}

    def fixed(size):
        return pages.get(size) or pages.setdefault(size, b"x" * size)

    def with_fixed_page(served):
        app = make_app(served)
        app.add_url_rule("/fixed/<int:size>", view_func=fixed)
        return app

    server.make_app = with_fixed_page
    main()


def requests_a_second(port, path):
    def read(_):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            done = 0
            while time.monotonic() < began + SECONDS:
                connection.request("GET", path)
                response = connection.getresponse()
                assert response.read() and response.status == 200
                done += 1
            return done

    began = time.monotonic()
    with ThreadPoolExecutor(READERS) as threads:
        return sum(threads.map(read, range(READERS))) / (time.monotonic() - began)


def main(boards, folder):
    if not folder.exists():
        make_season(folder, matches=boards // BOARDS, versions=AUTHORS)
    server = Server(folder, module="tests.benchmarks.server_page")
    try:
        began, size = time.monotonic(), len(Visitor(server).get("/").body)
        print(f"the first page, of {size:,} bytes, took {time.monotonic() - began:.2f} s")
        testers = Testers(server)
        testers.fill_queue()
        before = League(folder).results().status().matches_done
        pairs = [
            [requests_a_second(server.port, path) for path in ("/", f"/fixed/{size}")]
            for _ in range(REPEATS)
        ]
        played = League(folder).results().status().matches_done - before
        testers.report()
    finally:
        server.stop()
    page, fixed = map(statistics.fmean, zip(*pairs, strict=True))
    print(f"{before * BOARDS:,} boards, and {played} matches played meanwhile")
    print(f"leaderboard {page:.0f} a second, fixed page {fixed:.0f}, ratio {page / fixed:.2f}")


if __name__ == "__main__":
    if "serve" in sys.argv:
        serve_with_a_fixed_page()
    with tempfile.TemporaryDirectory() as scratch:
        boards = int(sys.argv[1]) if sys.argv[1:] else 100_000
        main(boards, Path(sys.argv[2] if sys.argv[2:] else scratch) / str(boards))
