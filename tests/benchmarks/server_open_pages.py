"""Measures how long an upload takes to be acknowledged while many leaderboards are left open.

    python -m tests.benchmarks.server_open_pages [PAGES]

The default is 2,000 pages. Each keeps its connection if it may, and asks for the whole page two
seconds after its last answer. That is harder on the server than a browser, which asks less often
when answers are slow.
"""

import asyncio
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from arena import League
from tests.web.servers import SOUND, Server, Visitor

UPLOADS = 10


async def keep_open(port, delay, statuses):
    await asyncio.sleep(delay)
    writer = None
    while True:
        try:
            if writer is None:
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            await reader.readexactly(int(head.partition("Content-Length: ")[2].split()[0]))
            statuses[head.split()[1]] += 1
        except (OSError, asyncio.IncompleteReadError):
            statuses["no answer"] += 1
            head = "Connection: close"
        if writer and "Connection: close" in head:
            writer.close()
            writer = None
        await asyncio.sleep(2)


async def measure(server, authors, pages):
    statuses, waits = Counter(), []
    readers = [
        asyncio.create_task(keep_open(server.port, 2 * number / pages, statuses))
        for number in range(pages)
    ]
    await asyncio.sleep(5)
    statuses.clear()
    began = time.monotonic()
    for author in authors:
        asked = time.monotonic()
        assert (await asyncio.to_thread(author.send, SOUND)).status == 202
        waits.append(time.monotonic() - asked)
        await asyncio.sleep(1)
    rate = statuses.total() / (time.monotonic() - began)
    for reader in readers:
        reader.cancel()
    print(f"{pages} pages: {rate:.0f} answers a second, {dict(statuses)}")
    print(f"an upload is acknowledged in: median {median(waits):.2f} s, longest {max(waits):.2f} s")


def main(pages, folder):
    league = League(folder)
    league.submit("sample:steady", "sample:random", "sample:bold", check=False)
    server = Server(folder, "--boards", 2, "--rule", "hands=5")
    # Only now, so that the server has the usual limit.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        invitations = league.invite(*(f"author {number}" for number in range(UPLOADS)))
        authors = [Visitor(server, invitation.link) for invitation in invitations]
        asyncio.run(measure(server, authors, pages))
    finally:
        server.stop()
    print(f"{len(league.results().faults())} faults")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 2000, Path(scratch, "league"))
