"""The real command: its processes, its restarts, and `submit --server`."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

import arena as package
from arena import ArenaError, InputError, League
from arena.server import supervisor, trials
from tests.processes import wait_for
from tests.web.servers import SOUND, Visitor, with_build


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_upload_from_a_terminal_plays_and_nothing_is_lost_to_kills(arena, serve, tmp_path):
    arena.enter("sample:random")
    server = serve()
    ada, bo = [Visitor(server, invitation.link) for invitation in arena.league.invite("Ada", "Bo")]

    (tmp_path / "mine/.git").mkdir(parents=True)
    (tmp_path / "mine/bot.py").write_text(SOUND)
    at_home = {"cwd": tmp_path, "env": arena.environment | {"ARENA_SERVER": ada.link}}
    [row] = json.loads(arena("submit", "mine", "--format", "json", **at_home).stdout)
    assert [row[key] for key in ("author", "bot", "version", "new")] == ["Ada", "Ada", 1, True]
    (tmp_path / "mine/bot.py").write_text("import no_such_module")
    assert "No module named" in arena("submit", "mine/bot.py", status=1, **at_home).stderr
    assert not (tmp_path / ".arena").exists()
    wait_for(lambda: ada.standings().get("Ada", {}).get("matches"))
    assert "already being served" in arena("serve", "--port", 0, status=1).stderr

    server.children("play")[0].kill()
    wait_for(lambda: "Play has stopped" in ada.get("/").words)
    wait_for(lambda: "Play has stopped" not in ada.get("/").words)

    sent = bo.send(SOUND)
    wait_for(lambda: server.children("take_in"))[0].kill()
    descendants = server.process.children(recursive=True)
    server.process.kill()
    wait_for(lambda: all(map(has_ended, descendants)))
    server.start()
    assert [bo.outcome(sent)[key] for key in ("version", "new")] == [1, True]
    wait_for(lambda: ada.standings().get("Bo", {}).get("matches"))
    assert server.stop() == 0
    assert [status.tournament for status in arena.league.tournaments()] == [1]
    assert arena.league.results().faults() == []
    assert ada.link.partition("#")[2] not in server.log() and str(arena.folder) not in server.log()


def test_slow_builds_make_room_and_a_killed_trial_is_run_again(application, monkeypatch):
    monkeypatch.setattr(trials, "_SLOW", 0)
    site, slow = application(), with_build("sleep 500")
    clients = [site.visitor(name) for name in ("Ada", "Bo", "Cy")]
    for client, name, content in zip(
        clients, ["zip", "zip", "py"], (slow, slow, SOUND), strict=True
    ):
        client.post(f"/api/uploads?filename=bot.{name}", data=content, headers=client.bearer)

    def states():
        return [
            client.get(f"/api/uploads/{number}").json["state"]
            for number, client in enumerate(clients, 1)
        ]

    with (watching := supervisor.Supervisor(site.contest)).running():
        wait_for(lambda: len(watching._trials.children()) == 3)
        watching._trials._running[3][1]._process.kill()
        wait_for(lambda: states() == ["trying", "trying", "accepted"])
    assert states()[:2] == ["trying", "trying"]  # For the next start.


def test_behind_a_proxy_with_a_sub_path(arena, serve):
    flags = ("--url", "https://example.org/arena/", "--sign-ins-per-minute", 1)
    server = serve(*flags, "--upload-size", "1MB")
    [invitation], visitor = arena.league.invite("Ada"), Visitor(server)
    assert invitation.link.startswith("https://example.org/arena/join#")
    for path in ("/arena", "/arena/", "/"):  # The proxy may strip the sub-path.
        assert 'href="/arena/assets/site.css"' in visitor.get(path).text, path
    answer = visitor.sign_in(invitation.link, {"Origin": "https://example.org"})
    assert answer.headers["Location"] == "/arena/me"
    assert {"Secure", "Path=/arena"} <= set(answer.headers["Set-Cookie"].split("; "))
    guessers = [{"X-Forwarded-For": f"192.0.2.{n}"} for n in (1, 1, 2)]
    assert [visitor.sign_in("#wrong", headers).status for headers in guessers] == [401, 429, 401]
    unread = visitor.ask("POST", "/arena/me/uploads", headers={"Content-Length": str(10**10)})
    assert unread.status == 413 and "may be 1 MB at most" in unread.text


def test_it_does_not_start_without_the_sandbox_or_its_port(tmp_path, monkeypatch):
    league = League(tmp_path)
    with pytest.raises(InputError, match="without the sandbox"):
        package.serve(league, port=0, sandbox="off")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ArenaError, match="in use"):
        package.serve(league, port=taken.getsockname()[1])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ArenaError, match=r"without the sandbox.*bubblewrap is not installed"):
        package.serve(league, port=0)
    assert list(tmp_path.iterdir()) == []


def test_the_client_follows_no_redirect_and_repeats_no_link(tmp_path):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    league = League(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Redirecting) as mock:
        link = f"http://127.0.0.1:{mock.server_port}/join#5ec2e7"
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        try:
            with pytest.raises(ArenaError, match="redirects elsewhere"):
                league.submit("sample:random", server=link)
        finally:
            mock.shutdown()
    assert asked == ["/api/me"]
    with pytest.raises(InputError, match="takes a whole link") as raised:
        league.submit("sample:random", server=link.replace("#", "/"))
    assert "5ec2e7" not in str(raised.value)
    with pytest.raises(InputError, match="takes one bot"):
        league.submit("sample:random", name="mine", server=link)
