"""What a crowd, or a stranger, can take of a real server."""

import socket
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

from arena.units import MB
from arena.web import connections
from tests.processes import wait_for
from tests.web import with_few_files
from tests.web.servers import SOUND, Visitor


def begin_upload(stack, server, header="X: y"):
    """Send 16 MB of a body, which is more than the sockets' buffers hold, but not its last byte."""
    sock = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
    head = f"POST /api/uploads?filename=a.py HTTP/1.1\r\n{header}\r\nContent-Length: {16 * MB + 1}"
    sock.sendall(f"{head}\r\n\r\n".encode() + b"#" * (16 * MB))
    return sock


def finish(sock):
    sock.sendall(b"#")
    return int(sock.recv(4096).split()[1])


def bodies_kept(server):
    """How many temporary files the server has open. They have no name on disk."""
    folder = f"/proc/{server.process.pid}/fd"
    return sum(str(link.resolve()).endswith("(deleted)") for link in Path(folder).iterdir())


def test_a_large_body_is_kept_only_for_a_member_and_only_a_few_at_once(arena, serve):
    server = serve()
    ada, bo = [Visitor(server, invitation.link) for invitation in arena.league.invite("Ada", "Bo")]
    before = bodies_kept(server)
    with ExitStack() as stack:
        claims = ("X: y", "Authorization: Bearer 00", f"Cookie: {ada.cookie}0")
        strangers = [begin_upload(stack, server, claim) for claim in claims]
        assert bodies_kept(server) == before
        assert [finish(sock) for sock in strangers] == [401] * 3

        adas = [begin_upload(stack, server, f"Cookie: {ada.cookie}") for _ in range(5)]
        assert bodies_kept(server) == before + 4
        assert finish(adas[-1]) == 429
        assert bo.send(SOUND.ljust(MB)).status == 202
    wait_for(lambda: bodies_kept(server) == before)


def test_a_strangers_chunked_body_is_cut_off(arena, serve):
    server = serve()
    ada = Visitor(server, arena.league.invite("Ada")[0].link)
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as sock:
        head = b"POST /join HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        sock.sendall(head + b"1" * (64 * 1024 + 1))
        assert b" 413 " in sock.recv(4096)
    bearer = {"Authorization": f"Bearer {ada.link.partition('#')[2]}"}
    chunks = iter([SOUND.encode(), b"#" * MB])
    assert ada.ask("POST", "/api/uploads?filename=a.py", chunks, bearer).status == 202


def test_open_pages_and_silent_connections_leave_room_for_an_upload(arena, serve):
    server = serve(module=with_few_files.__name__)
    ada, bo = [Visitor(server, invitation.link) for invitation in arena.league.invite("Ada", "Bo")]
    more_than_it_holds = with_few_files.OPEN_FILES
    with ExitStack() as stack:
        pages = [stack.enter_context(closing(server.connect())) for _ in range(more_than_it_holds)]
        for page in pages:
            page.request("GET", "/")
            answer = page.getresponse()
            assert answer.status == 200 and answer.read()
        assert sum(page.sock is not None for page in pages) <= connections._MOST_KEPT_OPEN
        assert ada.send(SOUND).status == 202

        slow = begin_upload(stack, server, f"Authorization: Bearer {bo.link.partition('#')[2]}")
        silent = [
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            for _ in range(more_than_it_holds)
        ]
        assert ada.get("/api/me").status == 200
        # It was not the ordinary timeout that made room, for that would have closed this one too.
        assert finish(slow) == 202
        assert silent[0].recv(1) == b""


def test_a_members_requests_do_not_wait_for_readers():
    release, answered = threading.Event(), []

    def asking(path, service, **headers):
        request = SimpleNamespace(error=None, path=path, headers=headers)
        return SimpleNamespace(requests=[request], service=service, cancel=lambda: None)

    queues = connections._Queues("/arena")
    try:
        for _ in range(2 * connections._THREADS):
            for path in ("/", "/arena/matches", "/api/leaderboard"):
                queues.add_task(asking(path, release.wait))
            queues.add_task(asking("/me", release.wait, ARENA_REFRESH="1"))
        needed = ("/arena/me/uploads", "/me", "/api/uploads/1", "/sign-in", "/assets/site.css")
        for path in needed:
            queues.add_task(asking(path, lambda: answered.append(True)))
        wait_for(lambda: len(answered) == len(needed))
    finally:
        release.set()
        queues.shutdown()
